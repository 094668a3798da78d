/* A render thread that lags the simulation, kept safe with ConcurrencyKit's epochs.
 *
 * A pointer to an entity is good only until the next sync point, and this renderer reads for
 * longer. So the simulation publishes each frame's scene from a plain pool, and has ck_epoch
 * release the one before when no reader can still hold it. Neither thread ever waits for the other
 * to keep an object safe. */
#define _POSIX_C_SOURCE 200809L

#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include <ck_epoch.h>

#include "../../tests/support/crew.h"
#include "../../tests/support/require.h"
#include "verdict.h"

enum { SPRITES = 256, LAG = 3, SCENES_TO_DRAW = 100 };

typedef struct scene {
    ck_epoch_entry_t entry; /* first, so that an entry's address is its scene's */
    unsigned frame;
    unsigned sprites[SPRITES];
} scene;

LFPOOL_TYPED(scene, scene);

static scene_pool *scenes;
static ck_epoch_t epoch;
static ck_epoch_record_t simulation, renderer;
static _Atomic(scene *) latest;
static atomic_uint simulated, drawn;
static unsigned torn;

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

/* The reset hook: a scene that went back too soon shows as torn, even before its slot is reused. */
static void wipe(void *object, void *context)
{
    (void)context;
    memset(object, 0, sizeof(scene));
}

/* Takes so long that the simulation gets LAG frames ahead. */
static void draw(const scene *shown)
{
    unsigned frame = shown->frame;
    while (simulated < frame + LAG)
        pause_briefly();
    for (unsigned i = 0; i < SPRITES; i++)
        torn += shown->sprites[i] != frame + i;
    drawn++;
}

static void render(size_t thread, void *context)
{
    (void)thread, (void)context;
    while (drawn < SCENES_TO_DRAW) {
        ck_epoch_begin(&renderer, NULL);
        /* Acquire: pairs with the release in simulate(), so the sprites are visible. */
        draw(atomic_load_explicit(&latest, memory_order_acquire));
        ck_epoch_end(&renderer, NULL);
    }
}

static void release_scene(ck_epoch_entry_t *entry)
{
    /* Acquire: pairs with the increment in draw(). The epoch already gives this ordering, but TSan
     * cannot see that. */
    (void)atomic_load_explicit(&drawn, memory_order_acquire);
    scene_pool_release(scenes, (scene *)entry);
}

static void simulate(void)
{
    scene *next = scene_pool_acquire(scenes);
    REQUIRE(next);
    next->frame = ++simulated;
    for (unsigned i = 0; i < SPRITES; i++)
        next->sprites[i] = next->frame + i;

    /* Release: pairs with the acquire in render(). */
    scene *old = atomic_exchange_explicit(&latest, next, memory_order_release);
    if (old)
        ck_epoch_call(&simulation, &old->entry, release_scene);
    ck_epoch_poll(&simulation);
}

int main(void)
{
    lfpool_config config = {.name = "scenes", .reset = wipe};
    REQUIRE(scene_pool_create(&config, &scenes) == LFPOOL_OK);
    ck_epoch_init(&epoch);
    ck_epoch_register(&epoch, &simulation, NULL);
    ck_epoch_register(&epoch, &renderer, NULL);

    simulate();
    struct crew *render_thread = crew_create(1);
    crew_begin(render_thread, render, NULL);
    while (drawn < SCENES_TO_DRAW) {
        simulate();
        pause_briefly();
    }

    /* The readers stop, then the deferred releases run, and only then does the pool go. */
    crew_finish(render_thread);
    ck_epoch_barrier(&simulation);
    scene_pool_release(scenes, latest);
    printf("ck_epoch: drew %u of %u frames, each %d or more late, with %u torn sprites\n", drawn,
           simulated, LAG, torn);
    int status = verdict(scene_pool_untyped(scenes), torn == 0, simulated);
    scene_pool_destroy(scenes);
    return status;
}
