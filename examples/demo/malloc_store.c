/* The game as one would write it for malloc. Each part keeps an array of pointers to its bullets,
 * and always runs on the same worker, so no array needs a lock and no bullet is freed on another
 * thread. One pass moves the bullets, tests for expiry and closes the gaps in the array. */
#include "malloc_store.h"

#include "bullets.h"

enum { FIRST_CAPACITY = 1024, PREFETCH_DISTANCE = 16 };

/* One allocation: a bullet of any kind, and when it expires. */
struct node {
    uint64_t last_tick;
    struct bullet bullet[]; /* the start of the kind's own struct */
};

struct list {
    _Alignas(CACHE_LINE) struct node **nodes;
    size_t count, capacity;
};

/* A handle is generation * DRONES + slot, and generations start at 1. */
struct drone_slot {
    struct drone *drone;
    uint64_t generation;
};

struct malloc_store {
    struct store store;
    uint64_t clocks[KINDS];
    struct drone_slot drones[DRONES];
    struct list lists[PARTS][BULLET_KINDS];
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

static struct bullet *spawn(struct store *store, enum kind kind, size_t part)
{
    const struct blueprint *blueprint = &blueprints[kind];
    struct list *list = &self(store)->lists[part][kind];
    if (list->count == list->capacity)
        grow(list);
    struct node *node = or_exit(malloc(sizeof *node + blueprint->size));
    node->last_tick = self(store)->clocks[kind] + blueprint->lifetime - 1;
    list->nodes[list->count++] = node;
    return memcpy(node->bullet, blueprint->prototype, blueprint->size);
}

/* The loop goes by index, because a bullet that splits may move the array. */
ALWAYS_INLINE void fly_kind(struct malloc_store *store, enum kind kind, struct part *part)
{
    struct list *list = &store->lists[part->index][kind];
    const struct grid *grid = part->grid;
    uint64_t now = store->clocks[kind];
    size_t old = list->count, kept = 0;
    for (size_t i = 0; i < old; i++) {
        struct node *node = list->nodes[i];
        __builtin_prefetch(list->nodes[i + PREFETCH_DISTANCE]);
        if (bullet_fly(kind, node->bullet, grid, part) && node->last_tick != now)
            list->nodes[kept++] = node;
        else
            free(node);
    }
    for (size_t born = old; born < list->count; born++)
        list->nodes[kept++] = list->nodes[born];
    list->count = kept;
}

static void fly(struct store *store, struct part *part)
{
    fly_kind(self(store), PELLET, part);
    fly_kind(self(store), SPINNER, part);
    fly_kind(self(store), MISSILE, part);
}

static drone_handle spawn_drone(struct store *store)
{
    for (size_t i = 0; i < DRONES; i++) {
        struct drone_slot *slot = &self(store)->drones[i];
        if (!slot->drone) {
            slot->drone = or_exit(malloc(sizeof *slot->drone));
            memcpy(slot->drone, blueprints[DRONE].prototype, sizeof *slot->drone);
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

static struct drone *resolve_drone(struct store *store, drone_handle handle)
{
    const struct drone_slot *slot = &self(store)->drones[handle % DRONES];
    return slot->generation == handle / DRONES ? slot->drone : NULL;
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

static void advance(struct store *store, enum kind kind)
{
    self(store)->clocks[kind]++;
}

static struct digest digest_part(struct store *store, size_t part)
{
    struct digest digest = {0};
    for (enum kind kind = PELLET; kind != DRONE; kind++) {
        const struct list *list = &self(store)->lists[part][kind];
        for (size_t i = 0; i < list->count; i++)
            digest_add(&digest, kind, list->nodes[i]->bullet, 0); /* bullets have no handles */
    }
    return digest;
}

static void clear(struct store *store)
{
    for (size_t part = 0; part < PARTS; part++)
        for (size_t kind = 0; kind < BULLET_KINDS; kind++)
            for (struct list *list = &self(store)->lists[part][kind]; list->count;)
                free(list->nodes[--list->count]);
    for (size_t i = 0; i < DRONES; i++)
        free_drone(&self(store)->drones[i]);
}

static void destroy(struct store *store)
{
    clear(store);
    for (size_t part = 0; part < PARTS; part++)
        for (size_t kind = 0; kind < BULLET_KINDS; kind++)
            free(self(store)->lists[part][kind].nodes);
    free(store);
}

struct store *malloc_store_create(void)
{
    struct malloc_store *store = allocate_lines(sizeof *store);
    store->store = (struct store){
        .attach = attach,
        .fly = fly,
        .spawn = spawn,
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
