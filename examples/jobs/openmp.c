/* OpenMP tasks build a quadtree in a plain pool, and other tasks add it up and release it. Then
 * parallel loops play the frames of a packed pool, which shares its own work through parallel_for.
 *
 * Each task uses the cache of whichever thread runs it, so there is nothing to set up, even for
 * untied tasks, which may change threads at a taskwait. */
#include "../../tests/support/require.h"
#include "verdict.h"

enum { THREADS = 4, FRAMES = 10, CHILDREN = 4, LEAVES = 4096, NODES = (4 * LEAVES - 1) / 3 };
enum { PARTS = 8, DROPS_PER_PART = 5000, LIFETIME = 3 };

typedef struct node {
    struct node *children[CHILDREN];
    long mass;
} node;

LFPOOL_TYPED(node, node);

/* The leaves weigh `first`, `first` + 1, and so on. */
static node *build(node_pool *nodes, long first, long leaves) // NOLINT(misc-no-recursion)
{
    node *tree = node_pool_acquire(nodes);
    if (!tree)
        return NULL;
    *tree = (node){.mass = leaves == 1 ? first : 0};
    long share = leaves / CHILDREN;
    for (int i = 0; share > 0 && i < CHILDREN; i++) {
#pragma omp task untied
        tree->children[i] = build(nodes, first + i * share, share);
    }
#pragma omp taskwait
    return tree;
}

static long weigh_and_release(node_pool *nodes, node *tree) // NOLINT(misc-no-recursion)
{
    if (!tree)
        return 0;
    for (int i = 0; i < CHILDREN; i++) {
        if (!tree->children[i])
            continue;
#pragma omp task untied
        {
            long mass = weigh_and_release(nodes, tree->children[i]);
#pragma omp atomic
            tree->mass += mass;
        }
    }
#pragma omp taskwait
    long total = tree->mass;
    node_pool_release(nodes, tree);
    return total;
}

static int weigh_trees(void)
{
    node_pool *nodes;
    REQUIRE(node_pool_create(&(lfpool_config){.name = "quadtree nodes"}, &nodes) == LFPOOL_OK);

    long mass = 0;
#pragma omp parallel num_threads(THREADS)
#pragma omp single
    for (int frame = 0; frame < FRAMES; frame++)
        mass += weigh_and_release(nodes, build(nodes, 1, LEAVES));

    printf("OpenMP: %d trees weigh %ld\n", FRAMES, mass);
    bool right = mass == (long)FRAMES * LEAVES * (LEAVES + 1) / 2;
    int status = verdict(node_pool_untyped(nodes), right, (uint64_t)FRAMES * NODES);
    /* OpenMP's threads live on, idle. The pool does not mind. */
    node_pool_destroy(nodes);
    return status;
}

static void parallel_for(void (*job)(void *work, size_t index), void *work, size_t count,
                         void *context)
{
#pragma omp parallel for schedule(static) num_threads(THREADS)
    for (size_t i = 0; i < count; i++)
        job(work, i);
    ++*(unsigned *)context;
}

/* Ages one part of the drops, adds new ones to it, and returns the sum of the ages. */
static long rain_on(lfpool *drops, size_t part, size_t new_drops)
{
    long sum = 0;
    size_t count;
    lfpool_cursor cursor = lfpool_iterate(drops, part, PARTS);
    for (int *age; (age = lfpool_next_run(&cursor, &count));)
        for (size_t i = 0; i < count; i++)
            sum += ++age[i];
    for (; new_drops > 0; new_drops -= count)
        REQUIRE(lfpool_acquire_run(&cursor, new_drops, &count));
    return sum;
}

static int rain(void)
{
    unsigned shared_loops = 0;
    lfpool_config config = {.name = "raindrops",
                            .object_size = sizeof(int),
                            .packed = true,
                            .lifetime = LIFETIME,
                            .parallel_for = parallel_for,
                            .context = &shared_loops};
    lfpool *drops;
    REQUIRE(lfpool_create(&config, &drops) == LFPOOL_OK);

    long ages = 0;
    for (int frame = 0; frame < FRAMES + LIFETIME; frame++) {
#pragma omp parallel for schedule(static) num_threads(THREADS) reduction(+ : ages)
        for (size_t part = 0; part < PARTS; part++)
            ages += rain_on(drops, part, frame < FRAMES ? DROPS_PER_PART : 0);
        lfpool_advance(drops, 1);
    }

    printf("OpenMP: lfpool_advance shared %u loops\n", shared_loops);
    long total = (long)FRAMES * PARTS * DROPS_PER_PART;
    bool right = shared_loops > 0 && ages == total * LIFETIME * (LIFETIME - 1) / 2;
    int status = verdict(drops, right, (uint64_t)total);
    lfpool_destroy(drops);
    return status;
}

int main(void)
{
    return weigh_trees() == EXIT_SUCCESS ? rain() : EXIT_FAILURE;
}
