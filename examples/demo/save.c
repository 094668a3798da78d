/* A saved game is a header and then a state, in the machine's byte order. lfpool_restore checks the
 * structure of a snapshot but not the objects' own bytes, so the header has a CRC of them all. */
#define _XOPEN_SOURCE 700
#include "save.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define MAGIC "lfpool demo save"

/* Raise it whenever the header, the state or an entity changes its layout or its meaning. */
enum { VERSION = 1 };

struct header {
    char magic[sizeof MAGIC - 1];
    uint32_t version;
    uint32_t crc;  /* of the state */
    uint64_t size; /* of the state */
};

static uint32_t crc_of(const struct state *state, size_t size)
{
    return (uint32_t)crc32_z(0, (const unsigned char *)state, size);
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
    struct header header = {
        .version = VERSION, .crc = crc_of(buffer->state, buffer->size), .size = buffer->size};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    FILE *file = or_exit(fdopen(descriptor, "wb"));
    bool is_written = fwrite(&header, sizeof header, 1, file) == 1 &&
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

/* Checks the size in the header against the file's, before any memory is taken for it. */
static struct header read_header(const char *path, FILE *file)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0)
        refuse(path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        refuse(path, "it is not a regular file");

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
    if (header.version != VERSION)
        REFUSE(path, "it has version %" PRIu32 " of the format, and this demo reads version %d",
               header.version, VERSION);

    uint64_t present = (uint64_t)status.st_size - sizeof header;
    if (present < header.size)
        REFUSE(path, "it is cut short: %" PRIu64 " bytes are missing", header.size - present);
    if (present > header.size)
        REFUSE(path, "it is damaged: %" PRIu64 " bytes follow its end", present - header.size);
    return header;
}

static bool is_consistent(const struct state *state, size_t size)
{
    if (size < sizeof *state)
        return false;
    uint64_t left = size - sizeof *state;
    for (size_t kind = 0; kind < KINDS; left -= state->sizes[kind++])
        if (state->sizes[kind] > left)
            return false;
    return left == 0 && state->world.bullets >= FEWEST_BULLETS &&
           state->world.bullets <= MOST_BULLETS;
}

struct state *save_read(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        refuse(path, strerror(errno));
    struct header header = read_header(path, file);
    size_t size = (size_t)header.size;
    struct state *state = or_exit(malloc(size));
    if (fread(state, 1, size, file) != size)
        refuse(path, ferror(file) ? strerror(errno) : "it is cut short");
    fclose(file);

    if (crc_of(state, size) != header.crc)
        refuse(path, "it is damaged: its contents do not match their CRC");
    if (!is_consistent(state, size))
        refuse(path, "it is damaged: the sizes in it are impossible");
    return state;
}
