/* The game as one would write it for malloc. Each part keeps an array of pointers to its bullets,
 * and always runs on the same worker, so no array needs a lock and no bullet is freed on another
 * thread. One pass moves the bullets, tests for expiry and closes the gaps in the array. */
#include "malloc_store.h"

#include "bullets.h"

enum { FIRST_CAPACITY = 1024, PREFETCH_DISTANCE = 16 };

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* A pellet or a spark, and the start of the other two. */
struct node {
    uint64_t last_tick;
    struct motion motion;
};

struct spinner {
    struct node node;
    struct vec2 turn;
    uint32_t fuse;
};

struct missile {
    struct node node;
    drone_handle target;
};

/* In order of birth. */
struct list {
    struct node **nodes;
    size_t count, capacity;
    size_t dropped; /* this many at the front are gone, and the next pass frees them */
};

struct lists {
    _Alignas(CACHE_LINE) struct list of[KINDS];
};

/* A handle is generation * DRONES + slot, and generations start at 1. */
struct drone_slot {
    struct drone *drone;
    uint64_t generation;
};

struct malloc_store {
    struct store store;
    uint64_t clock;
    size_t most_sparks;
    struct drone_slot drones[DRONES];
    struct lists parts[PARTS];
};

static struct malloc_store *self(struct store *store)
{
    return (struct malloc_store *)store;
}

static void attach(struct store *store, size_t worker)
{
    (void)store, (void)worker;
}

/* The spare entries at the end let fly_kind() prefetch without checking its index. */
static void grow(struct list *list)
{
    list->capacity = list->capacity ? 2 * list->capacity : FIRST_CAPACITY;
    size_t size = (list->capacity + PREFETCH_DISTANCE) * sizeof(struct node *);
    list->nodes = or_exit(realloc(list->nodes, size));
}

ALWAYS_INLINE void *spawn(struct malloc_store *store, size_t part, enum kind kind,
                          struct motion motion)
{
    struct list *list = &store->parts[part].of[kind];
    if (list->count == list->capacity)
        grow(list);
    struct node *node = or_exit(malloc(kind == SPINNER   ? sizeof(struct spinner)
                                       : kind == MISSILE ? sizeof(struct missile)
                                                         : sizeof(struct node)));
    uint64_t lifetime = kind == SPARK ? SPARK_LIFETIME : BULLET_LIFETIME;
    *node = (struct node){store->clock + lifetime - 1, motion};
    return list->nodes[list->count++] = node;
}

static void fire(struct store *store, size_t part, enum kind kind, struct fan fan)
{
    for (size_t i = 0; i < fan.shots; i++) {
        void *bullet = spawn(self(store), part, kind, (struct motion){fan.muzzle, fan_next(&fan)});
        if (kind == SPINNER) {
            ((struct spinner *)bullet)->turn = spinner_turn;
            ((struct spinner *)bullet)->fuse = SPINNER_FUSE;
        } else if (kind == MISSILE) {
            ((struct missile *)bullet)->target = fan.target;
        }
    }
}

static struct drone *resolve_drone(struct store *store, drone_handle handle)
{
    const struct drone_slot *slot = &self(store)->drones[handle % DRONES];
    return slot->generation == handle / DRONES ? slot->drone : NULL;
}

ALWAYS_INLINE void curve(struct spinner *spinner, struct part *part)
{
    struct motion *motion = &spinner->node.motion;
    motion->velocity = vec2_turn(motion->velocity, spinner->turn);
    if (spinner->fuse && --spinner->fuse == 0) {
        struct spinner *twin = spawn(self(part->store), part->index, SPINNER, *motion);
        twin->turn = twin_turn(spinner->turn);
        twin->fuse = 0;
        part->splits++;
    }
}

static bool strike(enum kind kind, const struct motion *bullet, struct part *part)
{
    if (!bullet_strike(kind, *bullet, part))
        return false;
    spawn(self(part->store), part->index, SPARK,
          (struct motion){bullet->position, spark_velocity(bullet->velocity)});
    return true;
}

/* Returns whether it lives on. */
ALWAYS_INLINE bool fly_one(enum kind kind, struct node *node, const struct grid *grid,
                           struct part *part)
{
    struct motion *motion = &node->motion;
    if (kind == SPINNER)
        curve((struct spinner *)node, part);
    if (kind == MISSILE)
        motion->velocity =
            missile_steer(*motion, resolve_drone(part->store, ((struct missile *)node)->target));
    struct vec2 position = vec2_add(motion->position, motion->velocity);
    motion->position = position;
    return kind == SPARK || !grid->cells[grid_cell(position.x, position.y)] ||
           !strike(kind, motion, part);
}

/* The loop goes by index, because a bullet that splits may move the array. */
ALWAYS_INLINE void fly_kind(struct malloc_store *store, enum kind kind, struct part *part)
{
    struct list *list = &store->parts[part->index].of[kind];
    const struct grid *grid = part->grid;
    uint64_t now = store->clock;
    size_t old = list->count, kept = 0, i = 0;
    for (; i < list->dropped; i++)
        free(list->nodes[i]);
    for (; i < old; i++) {
        struct node *node = list->nodes[i];
        __builtin_prefetch(list->nodes[i + PREFETCH_DISTANCE]);
        if (fly_one(kind, node, grid, part) && node->last_tick != now)
            list->nodes[kept++] = node;
        else
            free(node);
    }
    for (; i < list->count; i++)
        list->nodes[kept++] = list->nodes[i];
    list->count = kept;
    list->dropped = 0;
}

/* Sparks come first, so that this tick's stay where they are born. */
static void fly(struct store *store, struct part *part)
{
    fly_kind(self(store), SPARK, part);
    fly_kind(self(store), PELLET, part);
    fly_kind(self(store), SPINNER, part);
    fly_kind(self(store), MISSILE, part);
}

static drone_handle spawn_drone(struct store *store)
{
    for (size_t i = 0; i < DRONES; i++) {
        struct drone_slot *slot = &self(store)->drones[i];
        if (!slot->drone) {
            slot->drone = or_exit(calloc(1, sizeof *slot->drone));
            return ++slot->generation * DRONES + i;
        }
    }
    errx(EXIT_FAILURE, "more than %d drones", DRONES);
}

static void free_drone(struct drone_slot *slot)
{
    free(slot->drone);
    slot->drone = NULL;
}

static void retire_drone(struct store *store, drone_handle handle)
{
    free_drone(&self(store)->drones[handle % DRONES]);
}

static struct impact *acquire_impact(struct store *store, size_t worker)
{
    (void)store, (void)worker;
    return or_exit(malloc(sizeof(struct impact)));
}

static void release_impact(struct store *store, size_t worker, struct impact *impact)
{
    (void)store, (void)worker;
    free(impact);
}

static struct job *acquire_job(struct store *store)
{
    (void)store;
    return or_exit(malloc(sizeof(struct job)));
}

static void release_job(struct store *store, struct job *job)
{
    (void)store;
    free(job);
}

/* Drops up to `most` of a part's oldest sparks, if they end by `last_tick`. Returns how many. */
static size_t drop_sparks(struct list *sparks, uint64_t last_tick, size_t most)
{
    size_t count = 0;
    for (; count < most && sparks->dropped < sparks->count; count++, sparks->dropped++)
        if (sparks->nodes[sparks->dropped]->last_tick > last_tick)
            break;
    return count;
}

static void advance(struct store *base)
{
    struct malloc_store *store = self(base);
    size_t sparks = 0;
    for (size_t part = 0; part < PARTS; part++)
        sparks += store->parts[part].of[SPARK].count;
    for (uint64_t tick = ++store->clock; sparks > store->most_sparks; tick++)
        for (size_t part = 0; part < PARTS; part++)
            sparks -= drop_sparks(&store->parts[part].of[SPARK], tick, sparks - store->most_sparks);
}

static struct digest digest_part(struct store *store, size_t part)
{
    struct digest digest = {0};
    for (enum kind kind = PELLET; kind <= SPARK; kind++) {
        const struct list *list = &self(store)->parts[part].of[kind];
        for (size_t i = list->dropped; i < list->count; i++)
            digest_add(&digest, kind, list->nodes[i]->motion.position, 0); /* it has no handle */
    }
    return digest;
}

static void clear(struct store *store)
{
    for (size_t part = 0; part < PARTS; part++)
        for (size_t kind = 0; kind < KINDS; kind++) {
            struct list *list = &self(store)->parts[part].of[kind];
            while (list->count)
                free(list->nodes[--list->count]);
            list->dropped = 0;
        }
    for (size_t i = 0; i < DRONES; i++)
        free_drone(&self(store)->drones[i]);
}

static void destroy(struct store *store)
{
    for (size_t part = 0; part < PARTS; part++)
        for (size_t kind = 0; kind < KINDS; kind++)
            free(self(store)->parts[part].of[kind].nodes);
    free(store);
}

struct store *malloc_store_create(const struct world *world)
{
    struct malloc_store *store = allocate_lines(sizeof *store);
    store->most_sparks = world_most_sparks(world);
    store->store = (struct store){
        .attach = attach,
        .fly = fly,
        .fire = fire,
        .spawn_drone = spawn_drone,
        .retire_drone = retire_drone,
        .resolve_drone = resolve_drone,
        .acquire_impact = acquire_impact,
        .release_impact = release_impact,
        .acquire_job = acquire_job,
        .release_job = release_job,
        .advance = advance,
        .digest = digest_part,
        .clear = clear,
        .destroy = destroy,
    };
    return &store->store;
}
