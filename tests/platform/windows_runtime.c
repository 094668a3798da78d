/* A program on the Universal C Runtime, with a DLL that was built on msvcrt. Neither runtime can
 * use the other's streams. */
#include <string.h>
#include <windows.h>

#include "fixture.h"

static void reports_reach_a_stream_of_another_c_runtime(void)
{
    REQUIRE(GetModuleHandleA("ucrtbase.dll") && GetModuleHandleA("msvcrt.dll"));
    lfpool *pool = create_pool((lfpool_config){.name = "bullets"});
    own(lfpool_acquire(pool));
    FILE *file = tmpfile();
    REQUIRE(file && lfpool_write_table(file, &pool, 1) && lfpool_write_json(file, &pool, 1));
    REQUIRE_EQ(lfpool_write_leaks(file, pool), 1);

    rewind(file);
    size_t names = 0;
    for (char line[1000]; fgets(line, sizeof line, file);)
        names += strstr(line, "bullets") != NULL;
    REQUIRE_EQ(names, 3);
    fclose(file);
    lfpool_destroy(pool);
}

int main(void)
{
    RUN(reports_reach_a_stream_of_another_c_runtime);
    return 0;
}
