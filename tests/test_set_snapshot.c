/* Snapshots of prefab sets. */
#include "fixtures.h"

enum { EACH = 50, MOST = 8 };

/* A letter for each pool: its name, or '_' for an entity pool with none, or '.' for a plain one.
 * Pools a, c and so on are packed. */
static lfpool_prefabs *make_set_with(const char *letters, lfpool_config last)
{
    lfpool_config configs[MOST];
    char names[MOST][2] = {{0}};
    size_t count = strlen(letters);
    for (size_t i = 0; i < count; i++) {
        names[i][0] = letters[i];
        configs[i] = i + 1 == count ? last : CONFIG(.object_size = sizeof(lfpool_handle));
        configs[i].name = letters[i] >= 'a' ? names[i] : NULL;
        configs[i].entities = letters[i] != '.';
        configs[i].packed = letters[i] >= 'a' && letters[i] % 2;
    }
    return make_prefabs(configs, count);
}

static lfpool_prefabs *make_set(const char *letters)
{
    return make_set_with(letters, CONFIG(.object_size = sizeof(lfpool_handle)));
}

/* Each object holds its own handle. */
static lfpool_handle *populate(lfpool_prefabs *set, size_t prefab)
{
    lfpool *pool = lfpool_prefabs_at(set, prefab);
    lfpool_handle *handles = spawn_in(pool, 0, 1, EACH);
    for (size_t i = 0; i < EACH; i++)
        *(lfpool_handle *)lfpool_resolve(pool, handles[i]) = handles[i];
    return handles;
}

/* The handles resolve in this pool of the set, and in no other. */
static void require_in(lfpool_prefabs *set, const char *letters, size_t prefab,
                       const lfpool_handle *handles)
{
    for (size_t i = 0; i < EACH; i++) {
        const lfpool_handle *object = lfpool_prefabs_resolve(set, handles[i]);
        REQUIRE(object && *object == handles[i]);
        for (size_t other = 0; letters[other]; other++)
            if (letters[other] != '.')
                REQUIRE(lfpool_resolve(lfpool_prefabs_at(set, other), handles[i]) ==
                        (other == prefab ? object : NULL));
    }
}

TEST(set_is_restored_whole_and_its_plain_pools_are_left_alone)
{
    lfpool_prefabs *set = make_set("a._b");
    lfpool_handle *handles[] = {populate(set, 0), NULL, populate(set, 2), populate(set, 3)};
    lfpool_prefabs_advance(set, 5);
    struct snapshot saved = snapshot_of_set(set);
    REQUIRE(lfpool_snapshot_checksum(saved.bytes, saved.size));
    lfpool_clear(lfpool_prefabs_at(set, 0));
    lfpool_handle later = populate(set, 3)[0];
    void *plain = lfpool_spawn(set, 1);
    lfpool_prefabs_advance(set, 5);

    REQUIRE_EQ(try_restore_set(set, saved), LFPOOL_OK);
    REQUIRE(are_equal(snapshot_of_set(set), saved) && !lfpool_prefabs_resolve(set, later));
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        if (handles[i])
            require_in(set, "a._b", i, handles[i]);
    REQUIRE_EQ(lfpool_now(lfpool_prefabs_at(set, 3)), 5);
    REQUIRE_EQ(lfpool_despawn(set, plain), LFPOOL_OK);
    REQUIRE_EQ(lfpool_prefabs_destroy(set), 3 * (size_t)EACH);
}

/* Patches of the set "a_bc", which reorder it, and add pools until a handle needs another bit. */
static const char *const patches[] = {"c_ab", "b_c.a", "d_eabcfg", "a_bcd"};

TEST_EACH(pools_are_matched_by_name_or_position_and_the_others_are_emptied, COUNT_OF(patches))
{
    const char *before = "a_bc", *letters = patches[_i];
    lfpool_prefabs *old = make_set(before), *set = make_set(letters);
    lfpool_handle *handles[MOST];
    for (size_t i = 0; before[i]; i++)
        handles[i] = populate(old, i);
    for (size_t i = 0; letters[i]; i++)
        if (letters[i] != '.')
            populate(set, i);
    REQUIRE_EQ(try_restore_set(set, snapshot_of_set(old)), LFPOOL_OK);
    REQUIRE_EQ(lfpool_prefabs_get_stats(set).in_use, 4 * (size_t)EACH);

    /* What is spawned afterwards has handles of its own too, through the next save. */
    for (int round = 0; round < 3; round++) {
        lfpool_handle *later[MOST];
        for (size_t i = 0; letters[i]; i++)
            later[i] = letters[i] == '.' ? NULL : populate(set, i);
        for (size_t i = 0; letters[i]; i++)
            if (later[i])
                require_in(set, letters, i, later[i]);
        for (size_t i = 0; before[i]; i++)
            require_in(set, letters, (size_t)(strchr(letters, before[i]) - letters), handles[i]);
        lfpool_prefabs_advance(set, 1);
        REQUIRE_EQ(try_restore_set(set, snapshot_of_set(set)), LFPOOL_OK);
    }
    lfpool_prefabs_destroy(old);
    lfpool_prefabs_destroy(set);
}

TEST_EACH(stored_pool_that_the_set_lacks_is_refused_unless_it_is_empty, 2)
{
    lfpool_prefabs *old = make_set(_i ? "ab" : "a_"), *set = make_set("ac");
    lfpool_handle *handles = populate(old, 0);
    populate(set, 1);
    populate(old, 1);
    REQUIRE_EQ(try_restore_set(set, snapshot_of_set(old)), LFPOOL_SNAPSHOT_UNKNOWN_POOL);
    lfpool_clear(lfpool_prefabs_at(old, 1));
    REQUIRE_EQ(try_restore_set(set, snapshot_of_set(old)), LFPOOL_OK);
    require_in(set, "ac", 0, handles);
    lfpool_prefabs_destroy(old);
    REQUIRE_EQ(lfpool_prefabs_destroy(set), EACH);
}

static const struct {
    lfpool_result why;
    lfpool_config last;
} obstacles[] = {
    {LFPOOL_SNAPSHOT_OTHER_LAYOUT, {.object_size = 16, .version = 1}},
    {LFPOOL_EXHAUSTED, {.object_size = 8, .version = 1, .max_objects = EACH}},
    {LFPOOL_SNAPSHOT_TOO_NEW, {.object_size = 8}},
};

TEST_EACH(refusal_of_the_seventh_pool_leaves_the_other_six_as_they_were, COUNT_OF(obstacles))
{
    lfpool_prefabs *old = make_set_with("abcdefg", CONFIG(.object_size = 8, .version = 1));
    lfpool_prefabs *set = make_set_with("abcdefg", obstacles[_i].last);
    for (size_t i = 0; i < 7; i++) {
        populate(set, i);
        populate(old, i);
        populate(old, i);
    }
    REQUIRE_EQ(try_restore_set(set, snapshot_of_set(old)), obstacles[_i].why);
    lfpool_prefabs_destroy(old);
    REQUIRE_EQ(lfpool_prefabs_destroy(set), 7 * (size_t)EACH);
}

TEST(restore_that_would_share_handles_between_two_pools_of_a_set_is_refused)
{
    lfpool_prefabs *set = make_set("ab");
    lfpool *one = lfpool_prefabs_at(set, 0), *other = lfpool_prefabs_at(set, 1);
    for (int round = 0; round < 2; round++) {
        struct snapshot saved = snapshot_of(one);
        REQUIRE_EQ(lfpool_restore(other, saved.bytes, saved.size), LFPOOL_SNAPSHOT_SHARES_HANDLES);
        require_in(set, "ab", 0, populate(set, 0));
        require_in(set, "ab", 1, populate(set, 1));
    }
    lfpool_prefabs_destroy(set);
}

/* As a game of 0.3.0 does, in which the pools may have changed places since. */
TEST_EACH(set_routes_the_handles_of_pools_that_are_restored_one_by_one, 2)
{
    lfpool_prefabs *old = make_set("___"), *set = make_set("___");
    lfpool_handle *handles[3];
    for (size_t i = 0; i < 3; i++) {
        handles[i] = populate(old, i);
        restore(lfpool_prefabs_at(set, (i + (size_t)_i) % 3),
                snapshot_of(lfpool_prefabs_at(old, i)));
    }
    for (size_t i = 0; i < 3; i++) {
        require_in(set, "___", (i + (size_t)_i) % 3, handles[i]);
        require_in(set, "___", i, populate(set, i));
    }
    lfpool_prefabs_destroy(old);
    lfpool_prefabs_destroy(set);
}

TEST(snapshot_of_a_pool_is_not_that_of_a_set)
{
    lfpool_prefabs *set = make_set("a");
    lfpool *pool = lfpool_prefabs_at(set, 0);
    struct snapshot whole = snapshot_of_set(set);
    REQUIRE_EQ(try_restore_set(set, snapshot_of(pool)), LFPOOL_SNAPSHOT_OF_POOL);
    REQUIRE_EQ(lfpool_restore(pool, whole.bytes, whole.size), LFPOOL_SNAPSHOT_OF_SET);
    lfpool_prefabs_destroy(set);
}

TEST(damaged_or_short_snapshot_of_a_set_is_refused)
{
    lfpool_prefabs *set = make_set("a._");
    populate(set, 2);
    struct snapshot saved = snapshot_of_set(set);
    for (size_t bit = 0; bit < 8 * saved.size; bit++) {
        saved.bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
        REQUIRE(lfpool_prefabs_restore(set, saved.bytes, saved.size) != LFPOOL_OK);
        saved.bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
    }
    REQUIRE(are_equal(snapshot_of_set(set), saved));
    REQUIRE_EQ(lfpool_prefabs_snapshot(set, saved.bytes, saved.size - 1), LFPOOL_BUFFER_TOO_SMALL);
    REQUIRE_EQ(lfpool_prefabs_snapshot(set, NULL, saved.size), LFPOOL_NULL_ARGUMENT);
    REQUIRE_EQ(lfpool_prefabs_restore(set, NULL, saved.size), LFPOOL_NULL_ARGUMENT);
    while (saved.size-- > 0)
        REQUIRE_EQ(try_restore_set(set, saved), LFPOOL_SNAPSHOT_CUT_SHORT);
    lfpool_prefabs_destroy(set);
}

TEST(set_with_an_entity_pool_that_has_construct_has_no_snapshot)
{
    struct hook_counts counts = {0};
    lfpool_config built = counting_hooks(CONFIG(.object_size = 8), &counts);
    lfpool_prefabs *with_plain = make_set_with("a.", built), *set = make_set_with("ab", built);
    struct snapshot saved = snapshot_of_set(with_plain);
    REQUIRE_EQ(lfpool_prefabs_snapshot_size(set), 0);
    REQUIRE_EQ(lfpool_prefabs_restore(set, saved.bytes, saved.size),
               LFPOOL_SNAPSHOT_WITH_CONSTRUCT);
    REQUIRE_EQ(lfpool_prefabs_snapshot(set, saved.bytes, saved.size),
               LFPOOL_SNAPSHOT_WITH_CONSTRUCT);
    lfpool_prefabs_destroy(with_plain);
    lfpool_prefabs_destroy(set);
}

TEST_EACH(set_without_entity_pools_has_a_snapshot_too, 2)
{
    lfpool_prefabs *set = make_set(_i ? "." : "");
    REQUIRE_EQ(try_restore_set(set, snapshot_of_set(set)), LFPOOL_OK);
    lfpool_prefabs_destroy(set);
}
