/* Every row of the benchmark, with its peers. */
#include "suites.h"

#include "../support.h"

enum { BULLET_SIZE = 32, LARGE_BULLET_SIZE = 88, PAIR_SIZE = 64, FRAME_WORKERS = 2 };

static const char *const games[] = {"noiz2sa", "rrootage"};

static struct job job_of(const char *workload, size_t size, size_t live, size_t threads)
{
    struct job job = {.size = size, .threads = threads, .live = live / threads};
    set_text(job.workload, sizeof job.workload, workload);
    return job;
}

static struct job solo(const char *workload, size_t live)
{
    return job_of(workload, PAIR_SIZE, live, 1);
}

static struct job with_variant(struct job job, const char *variant)
{
    set_text(job.variant, sizeof job.variant, variant);
    return job;
}

static struct job with_file(struct job job, const char *name)
{
    set_text(job.path, sizeof job.path, text("%s/%s", options.home, name));
    return job;
}

static struct job with_trace(struct job job, const char *game)
{
    return with_file(job, text("%s.trace", game));
}

static struct job with_occupancy(struct job job, size_t percent)
{
    job.occupancy = percent;
    return job;
}

static struct job cold(struct job job)
{
    job.cold = true;
    return job;
}

/* 10,000 as "10k", and 1,000,000 as "1M". */
static const char *count_text(size_t count)
{
    if (count % 1000000 == 0)
        return text("%zuM", count / 1000000);
    return count % 1000 == 0 ? text("%zuk", count / 1000) : text("%zu", count);
}

/* The three live counts of the entity pool's rows: by default 10,000, 100,000 and 1,000,000. */
enum scale { SMALL, MEDIUM, LARGE, SCALES };

static size_t live_at(enum scale scale)
{
    static const size_t divisors[SCALES] = {100, 10, 1};
    return options.many / divisors[scale];
}

/* Whole frames. */

static struct job frames_of(const char *workload, enum scale scale)
{
    return job_of(workload, BULLET_SIZE, live_at(scale), FRAME_WORKERS);
}

static void add_frames_of(size_t size)
{
    static const char *const workloads[] = {"steady", "waves"};
    for (enum scale scale = SMALL; scale < SCALES; scale++)
        for (size_t i = 0; i < COUNT_OF(workloads); i++)
            add_row(job_of(workloads[i], size, live_at(scale), FRAME_WORKERS),
                    text("%s %s", count_text(live_at(scale)), workloads[i]));
}

static void add_frames(void)
{
    add_frames_of(BULLET_SIZE);
}

static void add_large_frames(void)
{
    add_frames_of(LARGE_BULLET_SIZE);
}

static void add_frame_shapes(void)
{
    struct job job = frames_of("pools", SMALL);
    job.kinds = 100;
    add_row(job, text("%s in %zu pools", count_text(live_at(SMALL)), job.kinds));
    add_row(frames_of("emitter", MEDIUM), text("%s from one emitter", count_text(live_at(MEDIUM))));
}

static void add_occupancy(void)
{
    static const size_t percents[] = {100, 90, 50, 25, 10};
    for (size_t i = 0; i < COUNT_OF(percents); i++)
        add_row(with_occupancy(frames_of("survivors", MEDIUM), percents[i]),
                text("%zu%% full", percents[i]));
}

static void add_homing(void)
{
    for (enum scale scale = SMALL; scale <= MEDIUM; scale++)
        add_row(frames_of("homing", scale), text("%s missiles", count_text(live_at(scale))));
}

/* A --many below the default thins the traces too. */
static void add_frame_traces(void)
{
    struct job job =
        with_occupancy(job_of("trace", BULLET_SIZE, 0, FRAME_WORKERS), options.many / 10000);
    for (size_t i = 0; i < COUNT_OF(games); i++)
        add_row(with_trace(job, games[i]), games[i]);
}

static void add_demo(void)
{
    for (enum scale scale = SMALL; scale < SCALES; scale++)
        if (live_at(scale) >= FEW) /* the demo's least */
            add_slow_row(cold(with_file(frames_of("demo", scale), "../examples/demo/demo")),
                         text("%s bullets", count_text(live_at(scale))));
}

/* Snapshots. */

static const char *const pasts[] = {"fresh", "aged"};

static struct job snapshot_job(const char *workload, enum scale scale, size_t past)
{
    struct job job = job_of(workload, BULLET_SIZE, live_at(scale), 1);
    return with_variant(with_occupancy(job, past ? 50 : 100), "packed");
}

static void add_snapshots(void)
{
    static const char *const calls[] = {"snapshot", "rewind", "load"};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        for (size_t past = 0; past < COUNT_OF(pasts); past++)
            for (enum scale scale = SMALL; scale < SCALES; scale++)
                add_row(snapshot_job(calls[i], scale, past),
                        text("%s %s %s", calls[i], count_text(live_at(scale)), pasts[past]));
}

static void add_snapshot_size(void)
{
    for (size_t past = 0; past < COUNT_OF(pasts); past++)
        add_row(cold(snapshot_job("snapshot-bytes", MEDIUM, past)), pasts[past]);
}

static void add_rollback(void)
{
    add_row(frames_of("rollback", MEDIUM), text("%s bullets", count_text(live_at(MEDIUM))));
}

/* The pair. */

static const struct job seven[] = {
    {"temp", .size = 16, .threads = 1, .live = 1},
    {"burst", .size = PAIR_SIZE, .threads = 2, .live = 1000},
    {"churn", .size = PAIR_SIZE, .threads = 2, .live = 4096},
    {"bulk", .size = PAIR_SIZE, .threads = 2, .live = 32},
    {"frame", .size = PAIR_SIZE, .threads = 2, .live = 4096},
    {"handoff", .size = PAIR_SIZE, .threads = 2, .live = 2176},
    {"aged", .size = PAIR_SIZE, .threads = 2, .live = 4096},
};

static const size_t pair_sizes[] = {16, 64, 256, 4096};

static void add_core(void)
{
    for (size_t i = 0; i < COUNT_OF(seven); i++)
        add_row(seven[i], seven[i].workload);
}

static void add_other(void)
{
    if (options.has_other_build)
        add_core();
}

static void add_sizes(void)
{
    for (size_t i = 0; i < COUNT_OF(seven); i++)
        for (size_t k = 0; k < COUNT_OF(pair_sizes); k++) {
            struct job job = seven[i];
            job.size = pair_sizes[k];
            if (job.size != seven[i].size)
                add_row(job, text("%s %zu B", job.workload, job.size));
        }
}

static void add_live(void)
{
    const size_t counts[] = {FEW, options.many};
    for (size_t i = 0; i < COUNT_OF(seven); i++)
        for (size_t k = 0; k < COUNT_OF(counts); k++) {
            struct job job = seven[i];
            job.live = counts[k] / job.threads;
            if (!is_listed("temp,bulk", job.workload))
                add_row(job, text("%s %s", job.workload, count_text(counts[k])));
        }
}

/* 1, 2, 8 and 64, with every power of two up to the cores, and the cores themselves. */
static size_t next_thread_count(size_t count)
{
    size_t cores = count_cores();
    while (++count <= cores || count <= 64) {
        bool is_power = (count & (count - 1)) == 0;
        if (count <= 2 || count == 8 || count == 64 || count == cores ||
            (is_power && count < cores))
            return count;
    }
    return 0;
}

static const char *with_threads(const char *name, size_t threads)
{
    return text("%s on %zu thread%s", name, threads, threads == 1 ? "" : "s");
}

static void add_threads(void)
{
    for (size_t i = 0; i < COUNT_OF(seven); i++) {
        struct job job = seven[i];
        bool needs_pairs = is_same(job.workload, "handoff");
        for (job.threads = 1; job.threads; job.threads = next_thread_count(job.threads))
            if (job.threads != seven[i].threads && !(needs_pairs && job.threads % 2))
                add_row(job, with_threads(job.workload, job.threads));
    }
}

/* A frame is too short to share among more threads than cores. */
static void add_traces(void)
{
    for (size_t i = 0; i < COUNT_OF(games); i++)
        for (struct job job = with_trace(solo("replay", 0), games[i]);
             job.threads && job.threads <= count_cores();
             job.threads = next_thread_count(job.threads))
            add_row(job, with_threads(games[i], job.threads));
}

static void add_variants(void)
{
    for (size_t i = 0; i < COUNT_OF(seven); i++) {
        struct job job = seven[i];
        job.size = PAIR_SIZE;
        add_row(job, seven[i].workload);
    }
}

static void add_growth(void)
{
    add_row(cold(solo("grow", FEW)), text("first %s", count_text(FEW)));
    add_row(cold(solo("grow", options.many)), text("first %s", count_text(options.many)));
}

static void add_pools(void)
{
    add_row(solo("turns", FEW), "burst");
}

static void add_prefabs(void)
{
    static const size_t counts[] = {3, 1000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        struct job job = solo("spawn", 4096);
        job.kinds = counts[i];
        add_row(job, text("%zu prefabs", job.kinds));
    }
}

static void add_server(void)
{
    add_row(job_of("server", 1000, 10000, 2), "8 to 1000 B");
}

static void add_cap(void)
{
    static const size_t caps[] = {32, 1000};
    for (size_t i = 0; i < COUNT_OF(caps); i++) {
        struct job job = solo("starve", caps[i]);
        job.threads = 2;
        job.max_objects = caps[i];
        add_row(job, text("cap of %zu", caps[i]));
    }
}

static void add_containers(void)
{
    static const char *const workloads[] = {"list", "map", "shared_ptr", "coroutine"};
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        add_row(job_of(workloads[i], sizeof(uint64_t), 2000, 2), workloads[i]);
}

/* Programs that use their objects. */

static void add_reuse(void)
{
    /* The counts are the powers of ten from `least` to `most` thousandths of twice --many. The size
     * of a standard container's node is the library's. */
    static const struct {
        const char *workload;
        size_t size, threads, least, most;
    } series[] = {
        {"linked", 48, 1, 1, 1000},   {"linked", 16, 1, 10, 10},    {"linked", 256, 1, 10, 10},
        {"linked", 48, 2, 1, 100},    {"tree", 64, 1, 1, 100},      {"tree", 64, 2, 10, 10},
        {"std::list", 32, 1, 1, 100}, {"std::list", 32, 2, 10, 10}, {"std::map", 48, 1, 1, 100},
        {"std::map", 48, 2, 10, 10},  {"vectors", 12, 1, 1, 1000},  {"vectors", 256, 1, 10, 10},
        {"vectors", 12, 2, 10, 100},
    };
    for (size_t i = 0; i < COUNT_OF(series); i++)
        for (size_t share = series[i].least; share <= series[i].most; share *= 10) {
            size_t live = 2 * options.many * share / 1000;
            struct job job = job_of(series[i].workload, series[i].size, live, series[i].threads);
            const char *label = text("%s, %s of %zu B%s", job.workload, count_text(live), job.size,
                                     job.threads > 1 ? ", 2 threads" : "");
            (share >= 100 ? add_slow_row : add_row)(job, label);
        }
}

static void add_lua(void)
{
    static const char *const scripts[] = {"tables", "strings", "closures", "coroutines"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        add_slow_row(
            cold(with_file(job_of(scripts[i], 0, live_at(MEDIUM), 1), "lua/workloads.lua")),
            scripts[i]);
}

/* Memory, and single calls. */

static void add_memory(void)
{
    for (size_t i = 0; i < COUNT_OF(pair_sizes); i++) {
        size_t size = pair_sizes[i], live = options.many / (size > 256 ? 20 : 1);
        add_row(job_of("churn", size, live, 1), text("%s of %zu B", count_text(live), size));
    }
}

static void add_bookkeeping(void)
{
    add_row(cold(solo("live-bytes", options.many)), "a live object, beyond its 64 B");
    add_row(cold(solo("free-bytes", options.many)), "a free slot, beyond its 64 B");
    add_row(cold(solo("idle-bytes", 0)), "a pool that was never used");
    add_row(cold(solo("idle-bytes", 1)), "an idle pool, once used");
}

static void add_engine(void)
{
    add_row(cold(job_of("engine", 256, 1, 1)), "32 workers, 200 pools");
}

static void add_spikes(void)
{
    size_t live = options.many;
    add_row(cold(solo("worst-acquire", live)), "acquire, while the pool grows");
    add_row(cold(solo("worst-next", live)), "iterate or next, after 99% have ended");
    add_row(cold(solo("second-trim", live)), "a second trim, after 99% have ended");
    add_row_for("entity,packed", cold(solo("worst-advance", live)),
                "advance, with a timer on each");
    add_row_for("entity,packed", cold(solo("birth-advance", live)), "advance, when all are new");
    add_row_for("entity,packed", cold(solo("mass-advance", live)), "advance, when 99% end at once");
}

static void add_call(const char *call, const char *variant)
{
    const size_t counts[] = {FEW, options.many};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        add_row(with_variant(solo(call, counts[i]), variant),
                text("%s, %s", call, count_text(counts[i])));
}

static void add_calls(void)
{
    static const char *const plain[] = {"reserve", "clear", "trim", "get_stats"};
    static const char *const entity[] = {"handle_of", "resolve", "retire", "release_after",
                                         "advance"};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        add_call(plain[i], "");
    for (size_t i = 0; i < COUNT_OF(entity); i++)
        add_call(entity[i], "packed");
}

#define US "lfpool,control,"
#define STORES "by-hand,stores,mimalloc,mimalloc3"
#define HEAPS "c++-pools,mallocs"

/* Each of these is a runner, its peers and its rivals. */
#define FRAME_CONTEST FRAME_RUNNERS, US "timers,unpacked,other," STORES, STORES
#define PAIR_CONTEST(rivals) PAIR_RUNNERS, US "lfpool-cache,floor," rivals, rivals
#define MALLOC_CONTEST PAIR_RUNNERS, US "mallocs", "mallocs"

const struct suite suites[] = {
    {"frames", add_frames, FRAME_RUNNERS,
     US "timers,serial,acquire,runs,next,unpacked,other," STORES, STORES,
     .views = {{"A whole frame: µs", METRIC_NS, 1e3}}, .is_thorough = true},
    {"frames-88", add_large_frames, FRAME_RUNNERS, US "timers,runs,by-hand,entt-columns,mimalloc",
     STORES, .views = {{"A whole frame, with bullets of 88 B: µs", METRIC_NS, 1e3}}},
    {"frame-shapes", add_frame_shapes, FRAME_CONTEST,
     .views = {{"A steady frame of many small pools, or of one emitter: µs", METRIC_NS, 1e3}}},
    {"occupancy", add_occupancy, FRAME_CONTEST,
     .views = {{"A frame of the same bullets, with holes among them: µs", METRIC_NS, 1e3}}},
    {"homing", add_homing, FRAME_CONTEST,
     .views = {{"A frame in which each bullet resolves a handle: µs", METRIC_NS, 1e3}}},
    {"frame-traces", add_frame_traces, FRAME_CONTEST,
     .views = {{"A frame of a BulletML trace: µs", METRIC_NS, 1e3}}},
    {"demo", add_demo, LAB, "lfpool", "glibc", .views = {{"The demo's frame: µs", METRIC_NS, 1e3}}},
    {"snapshots", add_snapshots, LAB, US "memcpy", "memcpy",
     .views = {{"Snapshot and restore: µs", METRIC_NS, 1e3}}},
    {"snapshot-size", add_snapshot_size, LAB, "lfpool", NULL,
     .views = {{"A snapshot's bytes for each object, beyond the object's own", METRIC_BYTES, 1}}},
    {"rollback", add_rollback, FRAME_RUNNERS, US "array", "array",
     .views = {{"One restore, then 8 frames and 8 snapshots: µs", METRIC_NS, 1e3}},
     .is_thorough = true},

    {"core", add_core, PAIR_CONTEST("mallocs,pools"),
     .views = {{"The seven workloads: ns per pair", METRIC_NS, 1},
               {"The same, one call at the 99.9th percentile: ns", METRIC_P999, 1}},
     .is_thorough = true},
    {"last-release", add_other, PAIR_RUNNERS, US "lfpool-cache,other,other-cache",
     "other,other-cache", .views = {{"This build and another: ns per pair", METRIC_NS, 1}},
     .is_thorough = true},
    {"sizes", add_sizes, PAIR_CONTEST("mallocs,dpdk"),
     .views = {{"Other object sizes: ns per pair", METRIC_NS, 1}}},
    {"live", add_live, PAIR_CONTEST("mallocs,dpdk"),
     .views = {{"Other live counts: ns per pair", METRIC_NS, 1}}},
    {"threads", add_threads, PAIR_CONTEST("mallocs,dpdk,mutex"),
     .views = {{"Other thread counts: ns of a core per pair", METRIC_NS, 1}}},
    {"traces", add_traces, PAIR_CONTEST("mallocs,dpdk"),
     .views = {{"BulletML traces: ns per pair", METRIC_NS, 1}}},
    {"variants", add_variants, PAIR_RUNNERS, US "variants", NULL,
     .views = {{"Other ways to use a plain pool, with 64 B objects: ns per pair", METRIC_NS, 1}},
     .is_thorough = true},
    {"growth", add_growth, MALLOC_CONTEST,
     .views = {{"The first objects of a process: ns per object", METRIC_NS, 1}},
     .is_thorough = true},
    {"pools", add_pools, LAB, US "100-pools", NULL,
     .views = {{"One pool, or a hundred in turn: ns per pair", METRIC_NS, 1}}, .is_thorough = true},
    {"prefabs", add_prefabs, MALLOC_CONTEST,
     .views = {{"Spawn and despawn, or malloc, copy and free: ns per pair", METRIC_NS, 1}},
     .is_thorough = true},
    {"server", add_server, MALLOC_CONTEST,
     .views = {{"A server's mixed sizes: ns per pair", METRIC_NS, 1},
               {"The same: resident bytes per live object", METRIC_BYTES, 1}},
     .is_thorough = true},
    {"cap", add_cap, PAIR_RUNNERS, US "mutex", "mutex",
     .views = {{"A pool held at its cap by 2 threads: ns per pair", METRIC_NS, 1}},
     .is_thorough = true},
    {"containers", add_containers, CONTAINERS, US "lfpool-pmr," HEAPS, HEAPS,
     .views = {{"C++ on 2 threads: ns per node, object or coroutine", METRIC_NS, 1}},
     .is_thorough = true},
    {"reuse", add_reuse, CONTAINERS, US "mallocs", "mallocs",
     .views = {{"Objects that are built, walked and freed on an aged heap: ns each", METRIC_NS,
                1}}},
    {"lua", add_lua, "lua/lua", US "mallocs", "mallocs",
     .views = {{"Lua, as a whole process: ms", METRIC_NS, 1e6}}},

    {"memory", add_memory, PAIR_RUNNERS, "lfpool,lfpool-cache,mallocs,dpdk", "mallocs,dpdk",
     .views = {{"Resident bytes per live object of a plain pool", METRIC_BYTES, 1}}},
    {"bookkeeping", add_bookkeeping, LAB, "kinds", NULL,
     .views = {{"Resident bytes of each kind of pool", METRIC_BYTES, 1}}},
    {"engine", add_engine, LAB, "lfpool,glibc", "glibc",
     .views = {{"Each worker uses one 256 B object of each pool: resident MiB", METRIC_BYTES,
                1 << 20}}},
    {"spikes", add_spikes, LAB, "plain,entity,packed", NULL,
     .views = {{"The worst single call in a large pool: µs", METRIC_WORST, 1e3}}},
    {"calls", add_calls, LAB, "lfpool,control", NULL,
     .views = {{"Other calls: ns per object (get_stats: per call)", METRIC_NS, 1}}},
    {.name = NULL},
};
