/* The main thread's side of a trial: set-up, the rounds and the audits. */
#include "trial.h"

#include "audit.h"
#include "footprint.h"
#include "observer.h"

enum { MAX_ROUNDS = 6, STEPS_PER_ROUND = 16384 };

typedef struct trial {
    const scenario *script;
    stage scene;
    size_t rounds;
    double seconds;
    atomic_size_t playing; /* workers still in this round; relaxed, as the crew orders the rest */
    worker workers[MAX_THREADS + 1]; /* the one after the threads' is the main thread's */
    pthread_t threads[MAX_THREADS];
} trial;

static trial current;

static void introduce(size_t index, void *unused)
{
    (void)unused;
    current.threads[index] = pthread_self();
}

static void play_round(size_t index, void *unused)
{
    (void)unused;
    current.script->play(&current.scene, &current.workers[index]);
    atomic_fetch_sub_explicit(&current.playing, 1, memory_order_relaxed);
}

static void finish_work(size_t index, void *unused)
{
    (void)unused;
    worker_finish(&current.workers[index]);
}

static uint64_t audit(void)
{
    if (current.scene.tested.is_spoiled)
        return 0;
    /* An entity pool frees what was released, and shows what was acquired, only now. */
    if (current.scene.tested.config.entities)
        workers_advance(current.workers, current.scene.threads + 1, 0);
    return audit_counts(&current.scene.tested, current.workers, current.scene.threads + 1);
}

static void clear_pool(void)
{
    size_t held = 0;
    for (worker *each = current.workers; each < current.workers + current.scene.threads; each++) {
        held += each->held;
        each->counts.releases += each->held;
        while (each->held)
            worker_give(each, current.scene.tested.departure);
    }
    REQUIRE_EQ(lfpool_clear(current.scene.tested.pool), held);
}

/* The workers are alive meanwhile, and keep their caches. */
static void pass_sync_point(void)
{
    if (one_in(&current.scene.die, 4))
        clear_pool();
    if (one_in(&current.scene.die, 4))
        lfpool_trim(current.scene.tested.pool);
    audit();
}

/* What the main thread does while the workers play a round. */
static void work_beside_round(void)
{
    stage *scene = &current.scene;
    while (scene->is_trimmed && atomic_load_explicit(&current.playing, memory_order_relaxed)) {
        if (one_in(&scene->die, 4))
            lfpool_trim(scene->tested.pool);
        if (one_in(&scene->die, 8))
            nap();
    }
}

/* No clear or trim follows the last round, as it might put back a slot that was lost. */
static void direct_rounds(struct crew *crew)
{
    footprint memory = footprint_begin(current.seconds);
    for (size_t round = 0; !current.scene.tested.is_spoiled &&
                           (round < current.rounds || now() < memory.start + current.seconds);
         round++) {
        pass_sync_point();
        current.playing = current.scene.threads;
        crew_begin(crew, play_round, NULL);
        work_beside_round();
        crew_wait(crew);
        audit();
        if (current.seconds > 0)
            footprint_sample(&memory);
    }
    footprint_require_steady(&memory);
}

static void run_workers(void)
{
    stage *scene = &current.scene;
    struct crew *crew = crew_start(scene->threads, introduce, NULL);
    observer watcher = {.tested = &scene->tested,
                        .targets = current.threads,
                        .target_count = scene->threads,
                        .die = {roll(&scene->die)}};
    observer_start(&watcher);
    direct_rounds(crew);
    crew_run(crew, finish_work, NULL);
    crew_dismiss(crew);
    observer_stop(&watcher);
    crew_finish(crew);
}

static void set_up(const scenario *script, thread_range threads, uint64_t seed)
{
    stage *scene = &current.scene;
    *scene = (stage){
        .tested.config.name = script->name, .workers = current.workers, .die = {scramble(seed)}};
    /* Twice, to favour few threads: a crowd spends its time in the scheduler. */
    size_t most = roll_scale(&scene->die, threads.least, threads.most);
    scene->threads = roll_scale(&scene->die, threads.least, most);
    scene->steps = STEPS_PER_ROUND / scene->threads;
    scene->together = barrier_create(scene->threads);
    current.script = script;
    current.rounds = roll_between(&scene->die, 1, MAX_ROUNDS);
    script->prepare(scene);
    /* At the cap, an acquire may fail for want of the slots that trim is working on. */
    scene->is_trimmed =
        (!scene->tested.config.max_objects || script->expects_failures) && one_in(&scene->die, 2);
    subject_create(&scene->tested, &scene->die);
    for (size_t i = 0; i <= scene->threads; i++)
        worker_init(&current.workers[i], &scene->tested, i, &scene->die);
}

static void tear_down(void)
{
    subject_destroy(&current.scene.tested);
    if (current.script->finish)
        current.script->finish(&current.scene);
    free(current.scene.together);
}

static void audit_whole_pool(void)
{
    worker *auditor = &current.workers[current.scene.threads];
    audit();
    audit_slots(auditor);
    /* An advance would take objects out of the auditor's hand. */
    if (!current.scene.tested.config.keep_newest)
        audit();
    worker_finish(auditor);
}

uint64_t trial_run(const scenario *script, thread_range threads, double seconds, uint64_t seed)
{
    current.seconds = seconds;
    set_up(script, threads, seed);
    run_workers();
    if (!current.scene.tested.is_spoiled)
        audit_whole_pool();
    uint64_t operations = audit();
    tear_down();
    return operations;
}
