/* The entity pool's promises that rest on the processor, the word size or the OS. It runs from the
 * top of the checkout, where it finds the stored snapshots. */
#include <string.h>

#include "../stored_snapshot.h"
#include "fixture.h"

enum { CROWD = 40000, FRAMES = 60, BIRTHS = 200 };

static bool is_packed; /* every test runs both ways */
static item *crowd[CROWD];
static lfpool_handle handles[CROWD];

static void spawn_own_share(size_t worker, void *pool)
{
    rendezvous();
    for (size_t i = worker; i < CROWD; i += WORKERS) {
        crowd[i] = own(lfpool_acquire(pool));
        handles[i] = lfpool_handle_of(pool, crowd[i]);
        REQUIRE(lfpool_resolve(pool, handles[i]) == crowd[i]);
    }
}

static lfpool *create_entities(lfpool_config config)
{
    static const lfpool_column column = {.size = sizeof(uint64_t)};
    config.entities = true;
    config.packed = is_packed;
    config.columns = is_packed ? &column : NULL;
    config.column_count = is_packed;
    return create_pool(config);
}

/* The workers race to grow the pool, which the crowd fills exactly if it is capped. */
static lfpool *create_crowd(size_t cap)
{
    lfpool *pool = create_entities((lfpool_config){.max_objects = cap});
    run_threads(WORKERS, spawn_own_share, pool);
    REQUIRE_EQ(lfpool_advance(pool, 0), 0);
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE((crowd[i] = lfpool_resolve(pool, handles[i])));
    return pool;
}

static void racing_workers_fill_a_cap_exactly(void)
{
    lfpool *pool = create_crowd(CROWD);
    REQUIRE(lfpool_acquire(pool) == NULL);
    REQUIRE_EQ(lfpool_get_stats(pool).peak_in_use, CROWD);
    REQUIRE_EQ(lfpool_destroy(pool), CROWD);
}

static void retire_everyone(size_t worker, void *pool)
{
    (void)worker;
    rendezvous();
    for (size_t i = 0; i < CROWD; i++)
        if (lfpool_retire(pool, handles[i]) == LFPOOL_OK)
            atomic_fetch_add(&crowd[i]->visits, 1);
}

static void one_of_many_racing_retires_wins(void)
{
    lfpool *pool = create_crowd(0);
    run_threads(WORKERS, retire_everyone, pool);
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE(crowd[i]->visits == 1 && !lfpool_resolve(pool, handles[i]));
    REQUIRE_EQ(lfpool_advance(pool, 0), CROWD);
    destroy_balanced(pool, CROWD);
}

/* Beyond 32 bits, which a clock the size of a word would lose. */
static const uint64_t AGE = UINT64_C(1) << 33;

static void time_own_share(size_t worker, void *pool)
{
    rendezvous();
    for (size_t i = worker; i < CROWD; i += WORKERS)
        REQUIRE_EQ(lfpool_release_after(pool, handles[i], (worker + 1) * AGE), LFPOOL_OK);
}

static void timers_set_on_many_threads_expire_on_their_tick(void)
{
    lfpool *pool = create_crowd(0);
    run_threads(WORKERS, time_own_share, pool);
    for (size_t worker = 0; worker < WORKERS; worker++) {
        lfpool_handle due = handles[worker];
        REQUIRE(lfpool_advance(pool, AGE - 1) == 0 && lfpool_time_left(pool, due) == 1);
        REQUIRE(lfpool_advance(pool, 1) == CROWD / WORKERS && !lfpool_resolve(pool, due));
    }
    destroy_balanced(pool, CROWD);
}

static void visit_own_part_and_spawn(size_t worker, void *pool)
{
    lfpool_cursor cursor = lfpool_iterate(pool, worker, WORKERS);
    for (item *live; (live = lfpool_next(&cursor));) {
        REQUIRE(live->owners == 1);
        atomic_fetch_add(&live->visits, 1);
        REQUIRE(lfpool_acquire(pool));
    }
}

static void parallel_parts_give_each_live_object_once_and_no_new_one(void)
{
    lfpool *pool = create_crowd(0);
    for (size_t i = 0; i < CROWD; i += 4)
        REQUIRE_EQ(lfpool_retire(pool, handles[i]), LFPOOL_OK);
    run_threads(WORKERS, visit_own_part_and_spawn, pool);
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE_EQ(crowd[i]->visits, i % 4 != 0);
    lfpool_destroy(pool);
}

static void handles_stay_stale_after_a_trim_and_regrowth(void)
{
    lfpool *pool = create_crowd(0);
    lfpool_handle old = handles[CROWD - 1];
    for (size_t i = 0; i < CROWD; i++)
        disown(crowd[i]);
    REQUIRE_EQ(lfpool_clear(pool), CROWD);
    lfpool_trim(pool);
    run_threads(WORKERS, spawn_own_share, pool);
    REQUIRE(lfpool_resolve(pool, old) == NULL);
    REQUIRE_EQ(lfpool_destroy(pool), CROWD);
}

typedef struct game {
    lfpool *pool;
    size_t workers;
} game;

/* Each object's bytes and life depend on its handle, so any other choice of slot shows. */
static void spawn_in_own_parts(size_t worker, void *shared)
{
    game *g = shared;
    for (size_t part = worker; part < WORKERS; part += g->workers) {
        lfpool_cursor cursor = lfpool_iterate(g->pool, part, WORKERS);
        for (size_t i = 0; i < BIRTHS; i++) {
            item *born = lfpool_acquire_in(&cursor);
            REQUIRE(born);
            memset(born, 0, sizeof *born);
            born->value = lfpool_handle_of(g->pool, born);
            if (is_packed)
                *(uint64_t *)lfpool_field(g->pool, born, 0) = ~born->value;
            REQUIRE_EQ(lfpool_release_after(g->pool, born->value, 1 + born->value % 19), LFPOOL_OK);
        }
    }
}

typedef struct snapshot {
    void *bytes;
    size_t size;
} snapshot;

static snapshot take_snapshot(lfpool *pool)
{
    size_t size = lfpool_snapshot_size(pool);
    void *bytes = malloc(size);
    REQUIRE(bytes && lfpool_snapshot(pool, bytes, size) == LFPOOL_OK);
    return (snapshot){bytes, size};
}

typedef struct jobs {
    void (*job)(void *work, size_t index);
    void *work;
    size_t count;
} jobs;

static void run_own_jobs(size_t worker, void *shared)
{
    const jobs *all = shared;
    for (size_t i = worker; i < all->count; i += WORKERS)
        all->job(all->work, i);
}

static void run_on_crew(void (*job)(void *, size_t), void *work, size_t count, void *crew)
{
    crew_run(crew, run_own_jobs, &(jobs){job, work, count});
}

static snapshot play_from(snapshot start, size_t workers)
{
    struct crew *crew = crew_create(workers);
    lfpool_config config = {.parallel_for = workers > 1 ? run_on_crew : NULL, .context = crew};
    game g = {create_entities(config), workers};
    REQUIRE_EQ(lfpool_restore(g.pool, start.bytes, start.size), LFPOOL_OK);
    for (size_t frame = 0; frame < FRAMES; frame++) {
        crew_run(crew, spawn_in_own_parts, &g);
        lfpool_advance(g.pool, 1);
    }
    snapshot end = take_snapshot(g.pool);
    crew_finish(crew);
    REQUIRE(lfpool_destroy(g.pool) > BIRTHS);
    return end;
}

static void a_replay_ends_in_the_same_bytes_on_any_number_of_threads(void)
{
    lfpool *pool = create_entities((lfpool_config){0});
    snapshot start = take_snapshot(pool);
    lfpool_destroy(pool);
    snapshot alone = play_from(start, 1), together = play_from(start, WORKERS);
    REQUIRE(alone.size == together.size && memcmp(alone.bytes, together.bytes, alone.size) == 0);
    free(start.bytes);
    free(alone.bytes);
    free(together.bytes);
}

static void the_stored_snapshots_restore(void)
{
    require_version1_restores(is_packed);
    require_version2_restores(is_packed);
}

int main(void)
{
    for (int kind = 0; kind < 2; kind++) {
        is_packed = kind;
        puts(is_packed ? "packed:" : "not packed:");
        RUN(racing_workers_fill_a_cap_exactly);
        RUN(one_of_many_racing_retires_wins);
        RUN(timers_set_on_many_threads_expire_on_their_tick);
        RUN(parallel_parts_give_each_live_object_once_and_no_new_one);
        RUN(handles_stay_stale_after_a_trim_and_regrowth);
        RUN(a_replay_ends_in_the_same_bytes_on_any_number_of_threads);
        RUN(the_stored_snapshots_restore);
    }
    return 0;
}
