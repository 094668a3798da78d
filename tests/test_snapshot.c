/* Snapshots of one pool. test_set_snapshot.c has sets, and test_versions.c older saves. */
#define _DEFAULT_SOURCE
#include <sys/mman.h>

#include "fixtures.h"
#include "system.h"

enum { COUNT = 3000, CLOCK = 1000 };

struct unit {
    size_t number;
    lfpool_handle target;
};

static const lfpool_config units = {.object_size = sizeof(struct unit), .entities = true};

/* A scene has units in every state, with and without timers. A unit's number decides which. */
enum state { FREED, LIVE, RETIRED, NEW, NEW_AND_RETIRED, STATES };

struct scene {
    size_t count;
    lfpool_handle handles[COUNT];
};

static enum state state_of(size_t number)
{
    return (enum state)(number < 200 ? LIVE : scramble(number) % STATES);
}

static uint64_t timer_of(size_t number)
{
    return number % 3 ? 1 + number % 50 : LFPOOL_NEVER;
}

static void add_unit(lfpool *pool, struct scene *scene, size_t number)
{
    struct unit *unit = take_one(pool);
    *unit = (struct unit){number, number ? scene->handles[number % 200 / 2] : 0};
    scene->handles[number] = lfpool_handle_of(pool, unit);
    REQUIRE_EQ(lfpool_release_after(pool, scene->handles[number], timer_of(number)), LFPOOL_OK);
}

static void retire_units(lfpool *pool, const struct scene *scene, enum state state)
{
    for (size_t number = 0; number < scene->count; number++)
        if (state_of(number) == state)
            REQUIRE_EQ(lfpool_retire(pool, scene->handles[number]), LFPOOL_OK);
}

static const struct scene *set_scene(lfpool *pool, size_t count)
{
    struct scene *scene = scratch(1, sizeof *scene);
    scene->count = count;
    lfpool_advance(pool, CLOCK);
    for (size_t number = 0; number < count; number++)
        if (state_of(number) < NEW)
            add_unit(pool, scene, number);
    retire_units(pool, scene, FREED);
    lfpool_advance(pool, 0);
    for (size_t number = 0; number < count; number++)
        if (state_of(number) >= NEW && (number % 2 || state_of(number) != NEW))
            add_unit(pool, scene, number);
    retire_units(pool, scene, RETIRED);
    retire_units(pool, scene, NEW_AND_RETIRED);
    return scene;
}

static void require_scene(lfpool *pool, const struct scene *scene)
{
    void **iterated = scratch(COUNT, sizeof *iterated);
    size_t tally[STATES] = {0};
    for (size_t number = 0; number < scene->count; number++) {
        lfpool_handle handle = scene->handles[number];
        enum state state = handle ? state_of(number) : FREED;
        struct unit *unit = lfpool_resolve(pool, handle);
        REQUIRE_EQ(unit != NULL, state == LIVE || state == NEW);
        if (state == LIVE)
            iterated[tally[LIVE]] = unit;
        tally[state]++;
        if (!unit)
            continue;
        REQUIRE_EQ(unit->number, number);
        REQUIRE_EQ(lfpool_time_left(pool, handle), timer_of(number));
        const struct unit *target = lfpool_resolve(pool, unit->target);
        REQUIRE(number == 0 || (target && target->number == number % 200 / 2));
    }
    require_iterated(pool, 2, iterated, tally[LIVE]);
    REQUIRE_EQ(stats_of(pool).retired, tally[RETIRED] + tally[NEW_AND_RETIRED]);
    REQUIRE_EQ(stats_of(pool).in_use, scene->count - tally[FREED]);
    REQUIRE_EQ(lfpool_now(pool), CLOCK);
}

static void play_on(lfpool *pool)
{
    for (int frame = 0; frame < 3; frame++) {
        void **objects = take(pool, COUNT);
        for (size_t i = 0; i < COUNT; i++)
            memset(objects[i], 0xee, sizeof(struct unit));
        give(pool, objects, COUNT / 2);
        lfpool_advance(pool, 20);
    }
    give(pool, take(pool, 100), 50);
}

static const size_t scene_sizes[] = {0, 1, 64, 65, COUNT};

TEST_EACH(restore_puts_back_objects_handles_timers_states_and_the_clock,
          COUNT_OF(scene_sizes) * ENTITY_VARIANTS)
{
    lfpool *pool = make_entities(_i % ENTITY_VARIANTS, units);
    const struct scene *scene = set_scene(pool, scene_sizes[_i / ENTITY_VARIANTS]);
    struct snapshot saved = snapshot_of(pool);
    require_scene(pool, scene);
    for (int round = 0; round < 3; round++) {
        play_on(pool);
        if (round == 1) {
            lfpool_clear(pool);
            lfpool_trim(pool);
        }
        restore(pool, saved);
        require_scene(pool, scene);
        REQUIRE(are_equal(snapshot_of(pool), saved));
    }
    audit_and_empty(pool);
    lfpool_destroy(pool);
}

TEST_EACH(snapshot_restores_into_any_pool_of_its_layout_and_equal_pools_give_equal_bytes,
          (2 * ENTITY_VARIANTS))
{
    lfpool *source = make_pool(units);
    const struct scene *scene = set_scene(source, COUNT);
    struct snapshot saved = snapshot_of(source);
    lfpool_destroy(source);

    lfpool *pool =
        make_entities(_i / 2, CONFIG(.name = "another", .object_size = sizeof(struct unit),
                                     .initial_objects = LFPOOL_NONE, .lifetime = 9));
    if (_i % 2)
        play_on(pool);
    restore(pool, saved);
    require_scene(pool, scene);
    REQUIRE(are_equal(snapshot_of(pool), saved));
    audit_and_empty(pool);
    lfpool_destroy(pool);
}

TEST(handle_that_was_stale_stays_stale_when_a_restored_pool_reuses_its_slot)
{
    lfpool *source = make_pool(units), *pool = make_pool(units);
    lfpool_handle *old = handles_of(source, take(source, 100), 100);
    lfpool_clear(source);
    restore(pool, snapshot_of(source));
    for (int frame = 0; frame < 5; frame++) {
        void **objects = take(pool, 100);
        for (size_t i = 0; i < 100; i++)
            REQUIRE(!lfpool_resolve(pool, old[i]));
        recycle(pool, objects, 100);
    }
    lfpool_destroy(source);
    lfpool_destroy(pool);
}

TEST(restored_new_object_whose_timer_is_due_is_freed_by_the_next_advance)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 8, .lifetime = 1));
    take_one(pool);
    restore(pool, snapshot_of(pool));
    REQUIRE_EQ(lfpool_advance(pool, 1), 1);
    lfpool_destroy(pool);
}

TEST_EACH(snapshot_holds_no_byte_of_a_free_slot_or_of_padding_or_of_its_buffer, ENTITY_KINDS)
{
    enum { SIZE = 20, SECRET = 0xc7, RUN = 8 };
    lfpool *pool = make_pool(CONFIG(.object_size = SIZE, .alignment = 32, KIND(ENTITY + _i)));
    void **objects = take(pool, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        memset(objects[i], i % 3 == 2 ? 1 : SECRET, SIZE);
    size_t kept = thin_out(pool, objects, COUNT, 3);
    struct snapshot saved = snapshot_of(pool);
    for (size_t i = 0; i + RUN <= saved.size; i++)
        REQUIRE(!is_filled_with(saved.bytes + i, RUN, SECRET));
    ck_assert_uint_le(saved.size, kept * (SIZE + 18) + 256);

    unsigned char *dirty = memset(scratch(1, saved.size + 1), SECRET, saved.size + 1);
    REQUIRE_EQ(lfpool_snapshot(pool, dirty, saved.size + 1), LFPOOL_OK);
    REQUIRE(are_equal((struct snapshot){dirty, saved.size}, saved) && dirty[saved.size] == SECRET);
    lfpool_destroy(pool);
}

TEST(any_difference_between_two_pools_shows_in_their_checksums)
{
    lfpool *pool = make_pool(units);
    lfpool_handle handle = set_scene(pool, 100)->handles[7];
    struct snapshot saved = snapshot_of(pool);
    for (int change = 0; change < 5; change++) {
        restore(pool, saved);
        if (change == 0)
            ((struct unit *)lfpool_resolve(pool, handle))->number++;
        else if (change == 1)
            lfpool_release_after(pool, handle, 99);
        else if (change == 2)
            lfpool_retire(pool, handle);
        else if (change == 3)
            take_one(pool);
        else
            lfpool_advance(pool, 1);
        struct snapshot changed = snapshot_of(pool);
        REQUIRE(lfpool_snapshot_checksum(changed.bytes, changed.size) !=
                lfpool_snapshot_checksum(saved.bytes, saved.size));
    }
    lfpool_destroy(pool);
}

TEST(checksum_is_0_for_what_is_not_a_whole_snapshot)
{
    lfpool *pool = make_pool(units);
    set_scene(pool, 100);
    struct snapshot saved = snapshot_of(pool);
    REQUIRE(lfpool_snapshot_checksum(saved.bytes, saved.size) != 0);
    REQUIRE_EQ(lfpool_snapshot_checksum(NULL, saved.size), 0);
    REQUIRE_EQ(lfpool_snapshot_checksum(saved.bytes + 1, saved.size - 1), 0);
    while (saved.size-- > 0)
        REQUIRE_EQ(lfpool_snapshot_checksum(saved.bytes, saved.size), 0);
    lfpool_destroy(pool);
}

TEST_EACH(snapshot_takes_18_bytes_more_for_each_object_at_most_whatever_the_past, ENTITY_KINDS)
{
    enum { SPIKE = SCALED(200000), PERIOD = 200 };
    lfpool *pool = make_pool(CONFIG(.object_size = 32, .lifetime = 99, KIND(ENTITY + _i)));
    size_t kept = thin_out(pool, take(pool, SPIKE), SPIKE, PERIOD);
    ck_assert_uint_le(lfpool_snapshot_size(pool), kept * (32 + 18) + 256);
    lfpool_destroy(pool);
}

TEST(neither_call_runs_a_hook)
{
    struct hook_counts counts = {0};
    lfpool_config config = counting_hooks(units, &counts);
    config.construct = NULL;
    config.destruct = NULL;
    config.expire = config.reset;
    lfpool *pool = make_pool(config);
    set_scene(pool, COUNT);
    struct snapshot saved = snapshot_of(pool);
    play_on(pool);
    counts.activates = counts.resets = 0;
    snapshot_of(pool);
    restore(pool, saved);
    REQUIRE(counts.activates == 0 && counts.resets == 0 && counts.misuses == 0);
    lfpool_destroy(pool);
}

/* Refusals */

static struct snapshot some_snapshot(lfpool_config config, size_t count)
{
    lfpool *pool = make_pool(config);
    set_scene(pool, count);
    struct snapshot saved = snapshot_of(pool);
    lfpool_destroy(pool);
    return saved;
}

TEST_EACH(both_calls_refuse_a_plain_pool_and_one_with_construct_or_destruct, 3)
{
    struct hook_counts counts = {0};
    lfpool_config config = of_kind(_i ? ENTITY : PLAIN, counting_hooks(units, &counts));
    if (_i != 1)
        config.construct = NULL;
    if (_i != 2)
        config.destruct = NULL;
    lfpool_result why = _i ? LFPOOL_SNAPSHOT_WITH_CONSTRUCT : LFPOOL_NOT_ENTITIES;
    lfpool *pool = make_pool(config);
    take_one(pool);
    struct snapshot saved = some_snapshot(units, 10);
    REQUIRE_EQ(lfpool_snapshot_size(pool), 0);
    REQUIRE_EQ(lfpool_restore(pool, saved.bytes, saved.size), why);
    REQUIRE_EQ(lfpool_snapshot(pool, saved.bytes, saved.size), why);
    REQUIRE_EQ(lfpool_destroy(pool), 1);
}

TEST(buffer_that_is_too_small_is_refused_and_left_alone)
{
    lfpool *pool = make_pool(units);
    set_scene(pool, 300);
    size_t size = lfpool_snapshot_size(pool);
    unsigned char *buffer = scratch(1, size);
    REQUIRE_EQ(lfpool_snapshot(pool, buffer, size - 1), LFPOOL_BUFFER_TOO_SMALL);
    REQUIRE_EQ(lfpool_snapshot(pool, buffer, 0), LFPOOL_BUFFER_TOO_SMALL);
    REQUIRE(is_filled_with(buffer, size, 0));
    REQUIRE_EQ(lfpool_snapshot(pool, NULL, size), LFPOOL_NULL_ARGUMENT);
    REQUIRE_EQ(lfpool_restore(pool, NULL, size), LFPOOL_NULL_ARGUMENT);
    lfpool_destroy(pool);
}

/* Restores from the end of readable memory, so that any read too far crashes. A refusal must leave
 * the pool as it was. */
static lfpool_result try_restore(lfpool *pool, struct snapshot snapshot)
{
    static unsigned char *end;
    if (!end) {
        end = mmap(NULL, 2 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(end != MAP_FAILED && mprotect(end += MIB, MIB, PROT_NONE) == 0);
    }
    struct snapshot before = snapshot_of(pool);
    const void *bytes = memcpy(end - snapshot.size, snapshot.bytes, snapshot.size);
    lfpool_result result = lfpool_restore(pool, bytes, snapshot.size);
    REQUIRE(result == LFPOOL_OK || are_equal(snapshot_of(pool), before));
    return result;
}

static lfpool *make_busy_pool(lfpool_config config)
{
    lfpool *pool = make_pool(config);
    set_scene(pool, 20);
    return pool;
}

TEST(snapshot_that_is_cut_short_anywhere_is_refused)
{
    lfpool *pool = make_busy_pool(units);
    struct snapshot saved = some_snapshot(units, 300);
    while (saved.size-- > 0)
        REQUIRE_EQ(try_restore(pool, saved), LFPOOL_SNAPSHOT_CUT_SHORT);
    lfpool_destroy(pool);
}

TEST(buffer_may_be_longer_than_its_snapshot)
{
    lfpool *pool = make_busy_pool(units);
    struct snapshot saved = some_snapshot(units, 300);
    struct snapshot padded = {scratch(1, saved.size + 100), saved.size + 100};
    memcpy(padded.bytes, saved.bytes, saved.size);
    restore(pool, padded);
    REQUIRE(are_equal(snapshot_of(pool), saved));
    lfpool_destroy(pool);
}

TEST_EACH(alignment_does_not_matter_to_a_restore, ENTITY_KINDS)
{
    lfpool_config aligned = of_kind(ENTITY + _i, units);
    aligned.alignment = 64;
    lfpool *pool = make_busy_pool(units), *other = make_pool(aligned);
    const struct scene *scene = set_scene(other, COUNT);
    restore(pool, snapshot_of(other));
    require_scene(pool, scene);
    play_on(other);
    restore(other, snapshot_of(pool));
    require_scene(other, scene);
    lfpool_destroy(pool);
    lfpool_destroy(other);
}

/* Trim may run at any time. If it is in the way, restore says so, and may be called again. */
static void trim_or_restore(size_t index, void *pool)
{
    static atomic_bool is_done;
    rendezvous();
    while (index > 0 && !is_done) {
        lfpool_trim(pool);
        yield_core();
    }
    if (index > 0)
        return;
    const struct scene *scene = set_scene(pool, COUNT);
    struct snapshot saved = snapshot_of(pool);
    for (int round = 0; round < SCALED(30); round++) {
        play_on(pool);
        restore(pool, saved);
        require_scene(pool, scene);
    }
    is_done = true;
}

TEST_EACH(restore_beside_a_background_trim_is_whole, ENTITY_KINDS)
{
    lfpool *pool = make_pool(of_kind(ENTITY + _i, units));
    run_threads(2, trim_or_restore, pool);
    audit_and_empty(pool);
    lfpool_destroy(pool);
}

TEST_EACH(snapshot_fits_a_cap_exactly_and_is_refused_by_a_smaller_one, 2 * ENTITY_KINDS)
{
    lfpool_config config = units;
    config.max_objects = 150;
    struct snapshot fits = some_snapshot(units, 150), too_large = some_snapshot(units, 151);
    lfpool *pool = make_busy_pool(of_entities(CAPPED + _i % 2 + _i / 2 * STORAGES, config));
    REQUIRE_EQ(try_restore(pool, too_large), LFPOOL_EXHAUSTED);
    REQUIRE_EQ(try_restore(pool, fits), LFPOOL_OK);
    REQUIRE(!lfpool_acquire(pool));
    REQUIRE_EQ(lfpool_destroy(pool), 150);
}

#ifndef SANITIZED /* which needs address space of its own */
TEST_EACH(snapshot_that_needs_more_memory_than_there_is_is_refused, ENTITY_KINDS)
{
    lfpool_config config = of_kind(ENTITY + _i, units);
    config.object_size = 64 * KIB;
    struct snapshot large = some_snapshot(config, 200);
    lfpool *pool = make_busy_pool(config);
    struct snapshot before = snapshot_of(pool);
    limit_address_space(MIB);
    REQUIRE_EQ(lfpool_restore(pool, large.bytes, large.size), LFPOOL_NO_MEMORY);
    limit_address_space(GIB);
    REQUIRE(are_equal(snapshot_of(pool), before));
    restore(pool, large);
    audit_and_empty(pool);
    lfpool_destroy(pool);
}

#endif

TEST(snapshot_with_any_bit_flipped_is_refused)
{
    lfpool_config config = {.object_size = sizeof(struct unit), WITH_COLUMNS({"heat", 3, NULL})};
    lfpool *pool = make_busy_pool(config);
    struct snapshot saved = some_snapshot(config, 210), before = snapshot_of(pool);
    for (size_t bit = 0; bit < 8 * saved.size; bit++) {
        saved.bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
        lfpool_result result = lfpool_restore(pool, saved.bytes, saved.size);
        saved.bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
        /* The header's version and length are read before the checksum can be. */
        REQUIRE(result == LFPOOL_SNAPSHOT_MALFORMED || (bit / 8 < 64 && result != LFPOOL_OK));
    }
    REQUIRE(are_equal(snapshot_of(pool), before));
    lfpool_destroy(pool);
}

/* A sum of words would miss some of these. */
TEST(snapshot_with_words_swapped_or_two_bits_flipped_is_refused)
{
    lfpool *pool = make_pool(CONFIG(.object_size = 64, .packed = true));
    uint64_t seed = 1;
    for (size_t i = 0; i < 200; i++)
        for (uint64_t *word = take_one(pool), *end = word + 8; word < end; word++)
            *word = i % 2 ? random_bits(&seed) : 0;
    struct snapshot saved = snapshot_of(pool), damaged = snapshot_of(pool);
    for (size_t round = 0; round < SCALED(20000); round++) {
        size_t gap = (size_t)8 << round % 10, at = random_below(&seed, saved.size - gap - 8);
        memcpy(damaged.bytes, saved.bytes, saved.size);
        if (random_below(&seed, 2)) {
            memcpy(damaged.bytes + at, saved.bytes + at + gap, 8);
            memcpy(damaged.bytes + at + gap, saved.bytes + at, 8);
        } else {
            damaged.bytes[at] ^= 0x80;
            damaged.bytes[at + gap] ^= 0x80;
        }
        REQUIRE(are_equal(damaged, saved) ||
                lfpool_restore(pool, damaged.bytes, damaged.size) != LFPOOL_OK);
    }
    lfpool_destroy(pool);
}
