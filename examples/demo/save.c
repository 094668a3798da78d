/* A saved game is a header and then a body, in the machine's byte order. The snapshot in the body
 * has its own checksum, so the header's CRC covers only the world. */
#define _XOPEN_SOURCE 700
#include "save.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define MAGIC "lfpool demo save"

/* A transfer as text changes or moves some of these bytes. */
#define TEXT_PROBE "\r\n\032\n\211\r\0"

/* Raise it when the file or the world changes. An entity's layout has its own, in layouts.c. */
enum { VERSION = 2 };

struct header {
    char magic[sizeof MAGIC - 1];
    uint32_t version;
    uint32_t crc;
    uint64_t size; /* of the body */
};

struct save {
    struct header header;
    unsigned char body[]; /* TEXT_PROBE, and then a struct state */
};

/* The body in version 1. Its snapshots have no checksum, so there the CRC covers all of it. */
struct body_1 {
    struct world world;
    uint64_t unused[DRONE + 1];
    uint64_t sizes[DRONE + 1];
    unsigned char snapshots[]; /* one of each pool up to the drones', end to end */
};

static uint32_t crc_of(const void *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, bytes, size);
}

/* The permissions of the file that is being replaced, or else those of a new file. */
static mode_t permissions_for(const char *path)
{
    struct stat old;
    if (stat(path, &old) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return 0666 & ~mask;
    }
    if (!S_ISREG(old.st_mode))
        errx(EXIT_FAILURE, "cannot save %s: it is not a regular file", path);
    if (access(path, W_OK) != 0)
        err(EXIT_FAILURE, "cannot save %s", path);
    return old.st_mode & 0777;
}

static bool write_and_close(int descriptor, const struct state_buffer *buffer)
{
    struct header header = {.version = VERSION,
                            .crc = crc_of(&buffer->state->world, sizeof(struct world)),
                            .size = sizeof TEXT_PROBE + buffer->size};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    FILE *file = or_exit(fdopen(descriptor, "wb"));
    bool is_written = fwrite(&header, sizeof header, 1, file) == 1 &&
                      fwrite(TEXT_PROBE, sizeof TEXT_PROBE, 1, file) == 1 &&
                      fwrite(buffer->state, buffer->size, 1, file) == 1 && fflush(file) == 0 &&
                      fsync(descriptor) == 0;
    return fclose(file) == 0 && is_written;
}

/* Writes a new file beside the old one, and renames it only once it is whole and on the disk. */
static bool replace_file(const char *path, mode_t permissions, const struct state_buffer *buffer)
{
    size_t size = strlen(path) + sizeof ".XXXXXX";
    char *temporary = or_exit(malloc(size));
    snprintf(temporary, size, "%s.XXXXXX", path);
    int descriptor = mkstemp(temporary);
    bool is_replaced = descriptor >= 0 && write_and_close(descriptor, buffer) &&
                       chmod(temporary, permissions) == 0 && rename(temporary, path) == 0;
    int cause = errno;
    if (descriptor >= 0 && !is_replaced)
        unlink(temporary);
    free(temporary);
    errno = cause;
    return is_replaced;
}

void save_write(const char *path, struct game *game)
{
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error that can be reported */
    mode_t permissions = permissions_for(path);
    struct state_buffer buffer = {0};
    state_capture(&buffer, game);
    char *target = realpath(path, NULL); /* a symbolic link stays, and its target is replaced */
    bool is_saved = replace_file(target ? target : path, permissions, &buffer);
    int cause = errno;
    free(target);
    free(buffer.state);
    if (!is_saved)
        errx(EXIT_FAILURE, "cannot save %s: %s", path, strerror(cause));
}

#define REFUSE(path, cause, ...) errx(EXIT_FAILURE, "cannot load %s: " cause, path, __VA_ARGS__)

static _Noreturn void refuse(const char *path, const char *cause)
{
    REFUSE(path, "%s", cause);
}

static struct header read_header(const char *path, FILE *file)
{
    struct header header;
    size_t got = fread(&header, 1, sizeof header, file);
    if (ferror(file))
        refuse(path, strerror(errno));
    if (got == 0)
        refuse(path, "it is empty");
    if (memcmp(header.magic, MAGIC, got < sizeof header.magic ? got : sizeof header.magic) != 0)
        refuse(path, "it is not a game that this demo saved");
    if (got < sizeof header)
        refuse(path, "it is cut short, within its header");
    if (header.version < 1 || header.version > VERSION)
        REFUSE(path, "it has version %" PRIu32 " of the format, and this demo reads 1 to %d",
               header.version, VERSION);
    return header;
}

/* Version 1 has no probe, but its first snapshot's signature does much the same. */
static bool was_sent_as_text(const struct save *save, size_t size)
{
    bool is_1 = save->header.version == 1;
    const char *expected = is_1 ? "lfpool\r\n" : TEXT_PROBE;
    size_t at = is_1 ? sizeof(struct body_1) : 0;
    return size >= at + sizeof TEXT_PROBE &&
           memcmp(save->body + at, expected, sizeof TEXT_PROBE) != 0;
}

static bool sizes_agree_1(const struct body_1 *body, size_t size)
{
    uint64_t left = size - sizeof *body;
    for (size_t kind = 0; kind <= DRONE; left -= body->sizes[kind++])
        if (body->sizes[kind] > left)
            return false;
    return left == 0;
}

static void check_body(const char *path, const struct save *save, size_t size)
{
    const struct header *header = &save->header;
    if (was_sent_as_text(save, size))
        refuse(path, "it is damaged, as by a transfer as text; copy it as binary");
    if (size < header->size)
        REFUSE(path, "it is cut short: %" PRIu64 " bytes are missing", header->size - size);
    if (size > header->size)
        REFUSE(path, "it is %" PRIu64 " bytes too long: it was added to, or sent as text",
               size - header->size);

    bool is_1 = header->version == 1;
    if (size < (is_1 ? sizeof(struct body_1) : sizeof TEXT_PROBE + sizeof(struct state)))
        refuse(path, "it is damaged: the sizes in it are impossible");
    const struct world *world = save_world(save);
    if (crc_of(world, is_1 ? size : sizeof *world) != header->crc)
        refuse(path, "it is damaged: its contents do not match their CRC");
    if (world->bullets < FEWEST_BULLETS || world->bullets > MOST_BULLETS ||
        (is_1 && !sizes_agree_1((const struct body_1 *)save->body, size)))
        refuse(path, "it is damaged: the sizes in it are impossible");
}

struct save *save_read(const char *path)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        refuse(path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        refuse(path, "it is not a regular file");
    struct header header = read_header(path, file);

    /* By the file's size and not the header's, which may be damaged. */
    struct save *save = or_exit(malloc(sizeof *save + (size_t)status.st_size));
    save->header = header;
    size_t size = fread(save->body, 1, (size_t)status.st_size, file);
    if (ferror(file))
        refuse(path, strerror(errno));
    fclose(file);
    check_body(path, save, size);
    return save;
}

const struct world *save_world(const struct save *save)
{
    return (const struct world *)(save->body + (save->header.version == 1 ? 0 : sizeof TEXT_PROBE));
}

/* Each snapshot restores as version 0 of its pool's layout, so the pool migrates its objects. */
static lfpool_result restore_1(const struct body_1 *body, lfpool *const *pools)
{
    lfpool_result result = LFPOOL_OK;
    const unsigned char *snapshot = body->snapshots;
    for (size_t kind = 0; kind <= DRONE && result == LFPOOL_OK; snapshot += body->sizes[kind++])
        result = lfpool_restore(pools[kind], snapshot, (size_t)body->sizes[kind]);
    return result;
}

void save_restore(const char *path, const struct save *save, struct game *game)
{
    lfpool_result result =
        save->header.version == 1
            ? restore_1((const struct body_1 *)save->body, pool_store_pools(game->store)->at)
            : state_restore((const struct state *)(save->body + sizeof TEXT_PROBE),
                            (size_t)save->header.size - sizeof TEXT_PROBE, game);
    if (result != LFPOOL_OK)
        refuse(path, lfpool_result_string(result));
}
