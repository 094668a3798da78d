/* Finds the job's experiment, and repeats its step for as long as each sample should last. */
#include "lab.h"

#include <string.h>

enum { DISTANT_DEADLINE = 10000 };

void start_clock(struct lab *lab)
{
    lab->began = now_ns();
}

void stop_clock(struct lab *lab, size_t operations)
{
    uint64_t ns = now_ns() - lab->began;
    lab->ns += ns;
    lab->operations += operations;
    if (ns > lab->worst_ns)
        lab->worst_ns = ns;
}

static void advance_entities(struct lab *lab)
{
    if (lab->config.entities)
        lfpool_advance(lab->pool, 0);
}

void acquire_all(struct lab *lab)
{
    for (size_t i = 0; i < lab->count; i++) {
        lab->objects[i] = written(lfpool_acquire(lab->pool));
        if (lab->config.entities)
            lab->handles[i] = lfpool_handle_of(lab->pool, lab->objects[i]);
    }
    advance_entities(lab);
}

void release_one(struct lab *lab, size_t index)
{
    require_ok(lab->config.entities ? lfpool_retire(lab->pool, lab->handles[index])
                                    : lfpool_release(lab->pool, lab->objects[index]));
}

void release_all(struct lab *lab)
{
    for (size_t i = 0; i < lab->count; i++)
        release_one(lab, i);
    advance_entities(lab);
}

static const struct experiment *find_experiment(const struct job *job)
{
    const struct experiment *tables[] = {call_experiments,     demo_experiments,
                                         turn_experiments,     memory_experiments,
                                         snapshot_experiments, spike_experiments};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct experiment *each = tables[i]; each->workload; each++)
            if (is_same(each->workload, job->workload) && is_same(each->adapter, job->adapter))
                return each;
    die("%s has no workload called %s", job->adapter, job->workload);
}

static struct sample take_sample(struct lab *lab, const struct experiment *experiment,
                                 const struct job *job)
{
    lab->ns = lab->worst_ns = lab->operations = 0;
    uint64_t began = now_ns();
    do
        experiment->step(lab);
    while (!job->cold && (double)(now_ns() - began) < job->sample_ns);
    struct sample sample = lab->sample;
    if (lab->operations) {
        sample.values[METRIC_NS] = (double)lab->ns / (double)lab->operations;
        sample.values[METRIC_WORST] = (double)lab->worst_ns;
    }
    return sample;
}

int main(void)
{
    struct job job = receive_job();
    const struct experiment *experiment = find_experiment(&job);
    struct lab lab = {.count = job.live,
                      .job = &job,
                      .config = {.object_size = job.size,
                                 .entities = job.variant[0] != '\0',
                                 .packed = strstr(job.variant, "packed") != NULL,
                                 .lifetime = strstr(job.variant, "timers") ? DISTANT_DEADLINE : 0},
                      .objects = map_array(job.live, sizeof(void *)),
                      .handles = map_array(job.live, sizeof(lfpool_handle)),
                      .order = map_array(job.live, sizeof(uint32_t)),
                      .sample = blank_sample()};
    lab.pool = create_pool(lab.config);
    shuffle(lab.order, lab.count);
    if (experiment->prepare)
        experiment->prepare(&lab);
    send_sample(blank_sample());
    for (enum request request; receive_request(&request);) {
        struct sample sample = take_sample(&lab, experiment, &job);
        send_sample(request == REQUEST_WARM_UP ? blank_sample() : sample);
    }
    return 0;
}
