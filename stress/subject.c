/* Creates the pool under test, and holds its hooks. */
#include "subject.h"

enum { ATTEMPTS_PER_FAILURE = 499, MAX_SMALL_OBJECT = 6 * sizeof(token) };

/* Relaxed: the counts are read after a barrier, and must not hide a race from TSan. */
static uint64_t count(atomic_uint_fast64_t *counter)
{
    return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed) + 1;
}

static bool construct(void *object, void *context)
{
    subject *tested = context;
    if (tested->flaky && tested->pool && count(&tested->attempts) % ATTEMPTS_PER_FAILURE == 0)
        return false;
    REQUIRE_EQ(((token *)object)->payload, 0);
    token_pass(object, MARK_FREE, MARK_FREE);
    count(&tested->constructed);
    return true;
}

static void activate(void *object, void *context)
{
    (void)context;
    REQUIRE(((token *)object)->payload != 0); /* so it was constructed */
    token_pass(object, MARK_FREE, MARK_ACTIVATED);
}

static void reset(void *object, void *context)
{
    (void)context;
    token_pass(object, MARK_DISCARDED, MARK_FREE);
}

static void destruct(void *object, void *context)
{
    token_pass(object, MARK_FREE, MARK_DISCARDED);
    count(&((subject *)context)->destructed);
}

static void on_misuse(lfpool_result why, const void *object, void *context)
{
    (void)context;
    FAIL("the pool reports misuse of %p: %s", object, lfpool_result_string(why));
}

static void use_hooks(subject *tested)
{
    tested->config.construct = construct;
    tested->config.activate = activate;
    tested->config.reset = reset;
    tested->config.destruct = destruct;
    tested->arrival = MARK_ACTIVATED;
    tested->departure = MARK_DISCARDED;
}

static void use_own_buffer(lfpool_config *config)
{
    config->memory_size = lfpool_memory_size(config);
    config->memory = malloc(config->memory_size);
    REQUIRE(config->memory);
}

static lfpool *create_alone(const subject *tested)
{
    lfpool *pool;
    REQUIRE_EQ(lfpool_create(&tested->config, &pool), LFPOOL_OK);
    return pool;
}

static lfpool *create_among_prefabs(subject *tested)
{
    const lfpool_config other = {.object_size = sizeof(token), .on_misuse = on_misuse};
    const lfpool_config configs[] = {other, [TESTED_PREFAB] = tested->config, other};
    REQUIRE_EQ(lfpool_prefabs_create(configs, sizeof configs / sizeof *configs, &tested->set),
               LFPOOL_OK);
    return lfpool_prefabs_at(tested->set, TESTED_PREFAB);
}

void subject_create(subject *tested, dice *die)
{
    static const token blank[MAX_SMALL_OBJECT / sizeof(token)];
    lfpool_config *config = &tested->config;
    config->context = tested;
    config->on_misuse = on_misuse;
    if (!config->object_size)
        config->object_size = 8 * roll_between(die, sizeof(token) / 8, MAX_SMALL_OBJECT / 8);
    if (tested->flaky || one_in(die, 4))
        use_hooks(tested);
    else if (config->object_size <= sizeof blank && one_in(die, 6))
        config->prototype = blank;
    if (config->max_objects && one_in(die, 4))
        use_own_buffer(config);

    tested->pool = one_in(die, 4) ? create_among_prefabs(tested) : create_alone(tested);
}

void subject_destroy(subject *tested)
{
    REQUIRE_EQ(tested->set ? lfpool_prefabs_destroy(tested->set) : lfpool_destroy(tested->pool), 0);
    REQUIRE_EQ(tested->destructed, tested->constructed);
    free(tested->config.memory);
}
