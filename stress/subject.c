/* Creates the pool under test, and holds its hooks. */
#include "subject.h"

#include <string.h>

enum { ATTEMPTS_PER_FAILURE = 499, MAX_SMALL_OBJECT = 6 * sizeof(token), HELPERS = 3 };

static const char column_prototype[] = "what a column's element starts as";

/* Relaxed: the counts are read after a barrier, and must not hide a race from TSan. */
static uint64_t count(atomic_uint_fast64_t *counter)
{
    return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed) + 1;
}

static bool construct(void *object, void *context)
{
    subject *tested = context;
    if (tested->flaky && tested->pool && count(&tested->attempts) % ATTEMPTS_PER_FAILURE == 0)
        return false;
    REQUIRE_EQ(((token *)object)->payload, 0);
    token_pass(object, MARK_FREE, MARK_FREE);
    count(&tested->constructed);
    return true;
}

static void activate(void *object, void *context)
{
    /* Only construct leaves a payload. */
    REQUIRE((((token *)object)->payload == 0) == ((subject *)context)->config.packed);
    token_pass(object, MARK_FREE, MARK_ACTIVATED);
}

static void reset(void *object, void *context)
{
    (void)context;
    token_pass(object, MARK_DISCARDED, MARK_FREE);
}

static void destruct(void *object, void *context)
{
    token_pass(object, MARK_FREE, MARK_DISCARDED);
    count(&((subject *)context)->destructed);
}

static void on_misuse(lfpool_result why, const void *object, void *context)
{
    subject *tested = context;
    if (!tested || !tested->may_overlap)
        FAIL("the pool reports misuse of %p: %s", object, lfpool_result_string(why));
    tested->is_spoiled = true;
}

static void use_hooks(subject *tested)
{
    tested->config.construct = tested->config.packed ? NULL : construct;
    tested->config.activate = activate;
    tested->config.reset = reset;
    tested->config.destruct = tested->config.packed ? NULL : destruct;
    tested->arrival = MARK_ACTIVATED;
    tested->departure = MARK_DISCARDED;
}

typedef struct batch {
    void (*job)(void *work, size_t index);
    void *work;
    size_t count;
} batch;

/* Neighbouring jobs go to different threads, as those share the most. */
static void help(size_t helper, void *argument)
{
    const batch *jobs = argument;
    for (size_t index = helper; index < jobs->count; index += HELPERS)
        jobs->job(jobs->work, index);
}

static void parallel_for(void (*job)(void *, size_t), void *work, size_t jobs, void *context)
{
    subject *tested = context;
    if (!tested->helpers)
        tested->helpers = crew_create(HELPERS);
    crew_run(tested->helpers, help, &(batch){job, work, jobs});
}

static void use_packing(subject *tested, dice *die)
{
    tested->config.packed = true;
    tested->config.column_count = roll_between(die, 0, MAX_COLUMNS);
    tested->config.columns = tested->config.column_count ? tested->columns : NULL;
    for (size_t i = 0; i < MAX_COLUMNS; i++)
        tested->columns[i] = (lfpool_column){NULL, roll_scale(die, 1, sizeof column_prototype),
                                             one_in(die, 2) ? column_prototype : NULL};
}

static void use_own_buffer(lfpool_config *config)
{
    config->memory_size = lfpool_memory_size(config);
    config->memory = malloc(config->memory_size);
    REQUIRE(config->memory);
}

static lfpool *create_alone(const subject *tested)
{
    lfpool *pool;
    REQUIRE_EQ(lfpool_create(&tested->config, &pool), LFPOOL_OK);
    return pool;
}

static lfpool *create_among_prefabs(subject *tested)
{
    const lfpool_config other = {.object_size = sizeof(token), .on_misuse = on_misuse};
    const lfpool_config configs[] = {other, [TESTED_PREFAB] = tested->config, other};
    REQUIRE_EQ(lfpool_prefabs_create(configs, sizeof configs / sizeof *configs, &tested->set),
               LFPOOL_OK);
    return lfpool_prefabs_at(tested->set, TESTED_PREFAB);
}

void subject_create(subject *tested, dice *die)
{
    static const token blank[MAX_SMALL_OBJECT / sizeof(token)];
    lfpool_config *config = &tested->config;
    config->context = tested;
    config->on_misuse = on_misuse;
    if (!config->object_size)
        config->object_size = 8 * roll_between(die, sizeof(token) / 8, MAX_SMALL_OBJECT / 8);
    if (config->packed || (config->entities && !tested->flaky && one_in(die, 2)))
        use_packing(tested, die);
    if (config->entities && one_in(die, 2))
        config->parallel_for = parallel_for;
    if (tested->flaky || (!tested->may_overlap && one_in(die, 4)))
        use_hooks(tested);
    else if (config->object_size <= sizeof blank && one_in(die, 6))
        config->prototype = blank;
    if (config->max_objects && one_in(die, 4))
        use_own_buffer(config);

    tested->pool = one_in(die, 4) ? create_among_prefabs(tested) : create_alone(tested);
}

void subject_destroy(subject *tested)
{
    size_t live = tested->set ? lfpool_prefabs_destroy(tested->set) : lfpool_destroy(tested->pool);
    REQUIRE(live == 0 || tested->is_spoiled);
    REQUIRE_EQ(tested->destructed, tested->constructed);
    free(tested->config.memory);
    if (tested->helpers)
        crew_finish(tested->helpers);
}

static unsigned char stamp_of(lfpool_handle handle, size_t column)
{
    return (unsigned char)scramble(handle + column);
}

void subject_stamp(const subject *tested, void *object)
{
    static const char zeros[sizeof column_prototype];
    for (size_t i = 0; i < tested->config.column_count; i++) {
        const lfpool_column *column = &tested->columns[i];
        void *element = lfpool_field(tested->pool, object, i);
        REQUIRE(memcmp(element, column->prototype ? column->prototype : zeros, column->size) == 0);
        memset(element, stamp_of(lfpool_handle_of(tested->pool, object), i), column->size);
    }
}

void subject_check_stamp(const subject *tested, void *object)
{
    lfpool_handle handle = lfpool_handle_of(tested->pool, object);
    REQUIRE(lfpool_resolve(tested->pool, handle) == object);
    for (size_t i = 0; i < tested->config.column_count; i++) {
        const unsigned char *element = lfpool_field(tested->pool, object, i);
        REQUIRE_EQ(element[0], stamp_of(handle, i));
        REQUIRE_EQ(element[tested->columns[i].size - 1], stamp_of(handle, i));
    }
}
