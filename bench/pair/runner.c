/* Runs one workload on one peer, a sample at a time, as the driver asks. Every thread runs the same
 * code; thread 0 also talks to the driver, and alone writes `run` between barriers. */
#include "peer.h"

#include <math.h>

enum {
    MARK_BITS = 40,         /* a thread's marks start at its index, shifted by this */
    LATENCY_PAIRS = 1 << 16 /* the same for every peer, so that their worst calls compare */
};

struct tally {
    _Alignas(128) struct worker worker;
    uint64_t pairs; /* of the last sample */
    struct latency latency;
};

static struct {
    const struct scene *scene;
    const struct workload *workload;
    struct tally *tallies;
    size_t rounds, latency_rounds;
    double last_ns; /* how long the last sample took */
    double bytes_before;
} run;

static const struct workload *find_workload(const char *name)
{
    for (const struct workload *workload = workloads; workload->name; workload++)
        if (is_same(workload->name, name))
            return workload;
    die("this peer has no workload called %s", name);
}

static struct sample time_rounds(struct tally *tally, size_t rounds)
{
    struct worker *worker = &tally->worker;
    uint64_t mark = worker->mark;
    workers_start_clock(worker->index);
    run.workload->run(worker, rounds);
    tally->pairs = worker->mark - mark;
    return workers_stop_clock(worker->index);
}

/* Turns the sample's time into the time that a pair takes of one core. */
static void sum_up_time(struct sample *sample)
{
    uint64_t pairs = 0;
    for (size_t i = 0; i < run.scene->job.threads; i++)
        pairs += run.tallies[i].pairs;
    run.last_ns = sample->values[METRIC_NS];
    run.latency_rounds = (size_t)ceil(LATENCY_PAIRS * (double)run.rounds / (double)pairs);
    sample->values[METRIC_NS] = run.last_ns * (double)workers_cores() / (double)pairs;
}

static void sum_up_latency(struct sample *sample)
{
    struct latency all = {0};
    for (size_t i = 0; i < run.scene->job.threads; i++)
        latency_absorb(&all, &run.tallies[i].latency);
    sample->values[METRIC_NS] = NAN;
    sample->values[METRIC_P999] = latency_quantile(&all, 0.999);
    sample->values[METRIC_WORST] = (double)all.worst;
}

/* Aims the next sample at the length that the job asks for. */
static void adjust_rounds(void)
{
    double factor = fmin(run.scene->job.sample_ns / run.last_ns, 16);
    run.rounds = (size_t)ceil((double)run.rounds * factor);
}

/* Only thread 0's result is complete. */
static struct sample take_sample(struct tally *tally, bool times_calls)
{
    struct worker *worker = &tally->worker;
    /* Another peer has just had the processor's caches. That matters little if a single round fills
     * the sample. */
    if (run.rounds > 1)
        run.workload->run(worker, (run.rounds + 7) / 8);
    worker->latency = times_calls ? &tally->latency : NULL;
    struct sample sample = time_rounds(tally, times_calls ? run.latency_rounds : run.rounds);
    worker->latency = NULL;
    if (worker->index == 0 && times_calls) {
        sum_up_latency(&sample);
    } else if (worker->index == 0) {
        sum_up_time(&sample);
        adjust_rounds();
    }
    workers_meet();
    return sample;
}

/* Brings the peer to its steady state, and answers with its memory there. */
static struct sample warm_up(struct tally *tally)
{
    struct sample sample = blank_sample();
    if (run.scene->job.cold)
        return sample;
    if (run.workload->begin)
        run.workload->begin(&tally->worker);
    do
        take_sample(tally, false);
    while (run.last_ns < run.scene->job.sample_ns / 2);
    if (tally->worker.index == 0)
        sample.values[METRIC_BYTES] =
            (resident_bytes() - run.bytes_before) / (double)run.scene->most_live;
    return sample;
}

static void serve(size_t index)
{
    struct tally *tally = &run.tallies[index];
    tally->worker = (struct worker){.scene = run.scene,
                                    .index = index,
                                    .objects = run.scene->objects + index * run.scene->job.live,
                                    .mark = (uint64_t)index << MARK_BITS};
    worker_attach(&tally->worker);
    struct sample answer = blank_sample();
    for (enum request request; workers_await(index, answer, &request);)
        answer = request == REQUEST_WARM_UP ? warm_up(tally)
                                            : take_sample(tally, request == REQUEST_LATENCY);
    worker_release_all(&tally->worker);
}

/* The sum of 1 to n, modulo 2^64. */
static uint64_t triangle(uint64_t n)
{
    return n % 2 ? (n + 1) / 2 * n : n / 2 * (n + 1);
}

/* An object that was handed out twice, lost or overwritten unbalances the sums. */
static void check_marks(void)
{
    uint64_t written = 0, read = 0;
    for (uint64_t i = 0; i < run.scene->job.threads; i++) {
        written += triangle(run.tallies[i].worker.mark) - triangle(i << MARK_BITS);
        read += run.tallies[i].worker.marks_read;
    }
    if (written != read)
        die("what was read from the objects is not what was written to them");
}

int main(void)
{
    struct job job = receive_job();
    workers_init(job.threads);
    run.rounds = run.latency_rounds = 1;
    run.workload = find_workload(job.workload);
    run.scene = scene_create(&job);
    run.tallies = map_array(job.threads, sizeof *run.tallies);
    peer_load(run.scene);
    run.bytes_before = resident_bytes();
    peer_open(run.scene);
    workers_run(serve);
    check_marks();
    peer_close();
    return 0;
}
