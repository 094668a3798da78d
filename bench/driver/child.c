/* Starts a runner, and talks to it over a socket pair. */
#define _GNU_SOURCE
#include "child.h"

#include "../support.h"

#include <err.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROOM_TO_SPARE = 8 }; /* a capped peer's cap, over what is live */

static struct job job_for(const struct row *row, const struct peer *peer)
{
    struct job job = row->job;
    set_text(job.adapter, sizeof job.adapter, peer->adapter);
    if (peer->variant)
        set_text(job.variant, sizeof job.variant, peer->variant);
    set_text(job.library, sizeof job.library, peer->library ? peer->library : "");
    job.sample_ns = 1e3 * (double)options.sample_us;
    /* Long enough for every thread to have its turns. */
    if (job.threads > count_cores())
        job.sample_ns *= 3;
    if (is_same(job.variant, "capped"))
        job.max_objects = ROOM_TO_SPARE * job.threads * (job.live > FEW ? job.live : FEW);
    return job;
}

static const char *runner_for(const struct row *row, const struct peer *peer)
{
    const char *runner = row->suite->runner;
    bool is_directory = runner[strlen(runner) - 1] == '/';
    return text("%s/%s%s", options.home, runner, is_directory ? peer->adapter : "");
}

static void become_runner(const struct child *child, const char *library, int socket)
{
    const char *path = runner_for(child->row, child->peer);
    /* The stores of the frame suite all take their memory from mimalloc, and are faster on huge
     * pages, which lfpool has too. */
    if (is_same(child->row->suite->runner, FRAME_RUNNERS))
        setenv("MIMALLOC_LARGE_OS_PAGES", "1", 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_THP_DISABLE, (unsigned long)options.bars_huge_pages, 0UL, 0UL, 0UL);
    if (dup2(socket, STDIN_FILENO) >= 0 && dup2(socket, STDOUT_FILENO) >= 0 &&
        setenv("LD_PRELOAD", library, 1) == 0)
        execl(path, path, (char *)NULL);
    warn("%s", path);
    _exit(EXIT_FAILURE);
}

/* A runner that has died is noticed when its answer is due. */
static void tell(struct child *child, const void *message, size_t size)
{
    send(child->socket, message, size, MSG_NOSIGNAL);
}

struct child child_start(const struct row *row, const struct peer *peer)
{
    struct job job = job_for(row, peer);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        err(EXIT_FAILURE, "socketpair");
    struct child child = {row, peer, fork(), ends[0]};
    if (child.pid < 0)
        err(EXIT_FAILURE, "fork");
    if (child.pid == 0)
        become_runner(&child, job.library, ends[1]);
    close(ends[1]);
    tell(&child, &job, sizeof job);
    return child;
}

void child_stop(struct child *child)
{
    int status;
    close(child->socket);
    if (waitpid(child->pid, &status, 0) < 0)
        err(EXIT_FAILURE, "waitpid");
    if (status != 0)
        die("%s, on %s: %s: %s", child->peer->name, child->row->suite->name, child->row->label,
            WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failed");
}

struct sample child_answer(struct child *child)
{
    struct sample sample;
    if (recv(child->socket, &sample, sizeof sample, MSG_WAITALL) == (ssize_t)sizeof sample)
        return sample;
    child_stop(child);
    die("%s exited without an answer", child->peer->name);
}

struct sample child_ask(struct child *child, enum request request)
{
    tell(child, &request, sizeof request);
    return child_answer(child);
}
