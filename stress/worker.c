/* A worker's calls on the pool, each made in a randomly chosen way. */
#include "worker.h"

enum { MAX_PARTS = 4 };

static uint64_t mark_of(const worker *self)
{
    return MARK_FIRST_WORKER + self->index;
}

void worker_init(worker *self, subject *tested, size_t index, dice *die)
{
    *self = (worker){.tested = tested, .index = index, .die = {roll(die)}};
    self->fickleness = roll_scale(die, 2, 1 << 16);
    self->takes_in_parts = tested->config.entities && one_in(die, 2);
}

void worker_finish(worker *self)
{
    worker_drop(self, self->held);
    lfpool_cache_destroy(self->cache);
    free(self->hand);
}

static void **make_room(worker *self, size_t count)
{
    if (self->held + count > self->room) {
        self->room = 2 * (self->held + count);
        self->hand = realloc(self->hand, self->room * sizeof *self->hand);
        REQUIRE(self->hand);
    }
    return self->hand + self->held;
}

/* NULL stands for the thread's own cache. */
static lfpool_cache *choose_cache(worker *self)
{
    if (one_in(&self->die, self->fickleness) || (self->shuns_thread_cache && !self->cache)) {
        self->uses_cache = self->shuns_thread_cache || !self->uses_cache;
        if (!self->cache || one_in(&self->die, 16)) {
            lfpool_cache_destroy(self->cache);
            self->cache = lfpool_cache_create(self->tested->pool);
            REQUIRE(self->cache);
        }
    }
    return self->uses_cache ? self->cache : NULL;
}

static void note_acquired(worker *self, token *object)
{
    self->counts.acquires++;
    subject_stamp(self->tested, object);
    worker_receive(self, object, self->tested->arrival);
}

static bool take_each(worker *self, lfpool_cache *cache, size_t count)
{
    while (count--) {
        token *object = cache ? lfpool_cache_acquire(cache) : subject_acquire(self->tested);
        if (!object)
            return false;
        note_acquired(self, object);
    }
    return true;
}

static bool take_in_bulk(worker *self, lfpool_cache *cache, size_t count)
{
    void **batch = make_room(self, count);
    lfpool_result result = cache ? lfpool_cache_acquire_n(cache, batch, count)
                                 : lfpool_acquire_n(self->tested->pool, batch, count);
    if (result != LFPOOL_OK) {
        REQUIRE(result == LFPOOL_EXHAUSTED || self->tested->flaky);
        return false;
    }
    for (size_t i = 0; i < count; i++)
        note_acquired(self, batch[i]);
    return true;
}

size_t worker_take_in(worker *self, lfpool_cursor *cursor, size_t count)
{
    size_t taken = 0;
    while (taken < count) {
        size_t length = 1;
        char *run = one_in(&self->die, 2) ? lfpool_acquire_run(cursor, count - taken, &length)
                                          : lfpool_acquire_in(cursor);
        if (!run) {
            self->counts.failed_acquires++;
            break;
        }
        REQUIRE(length >= 1 && length <= count - taken);
        for (size_t i = 0; i < length; i++, taken++)
            note_acquired(self, (token *)(void *)(run + i * self->tested->config.object_size));
    }
    return taken;
}

/* Workers choose their parts freely, so several may fight over one part. */
static size_t take_in_any_part(worker *self, size_t count)
{
    size_t parts = roll_between(&self->die, 1, MAX_PARTS);
    lfpool_cursor cursor =
        lfpool_iterate(self->tested->pool, roll_between(&self->die, 0, parts - 1), parts);
    return worker_take_in(self, &cursor, count);
}

bool worker_take(worker *self, size_t count)
{
    /* Past its part's share of a cap, it goes on with ordinary acquires. */
    if (self->takes_in_parts && one_in(&self->die, 4))
        count -= take_in_any_part(self, count);
    lfpool_cache *cache = choose_cache(self);
    bool in_bulk = count > 0 && one_in(&self->die, 4);
    bool taken = in_bulk ? take_in_bulk(self, cache, count) : take_each(self, cache, count);
    self->counts.failed_acquires += !taken;
    return taken;
}

static void drop_each(worker *self, lfpool_cache *cache, size_t count)
{
    while (count--) {
        token *object = worker_give(self, self->tested->departure);
        REQUIRE_EQ(cache ? lfpool_cache_release(cache, object)
                         : subject_release(self->tested, object),
                   LFPOOL_OK);
    }
}

static void drop_in_bulk(worker *self, lfpool_cache *cache, size_t count)
{
    for (size_t i = 0; i < count; i++)
        worker_give(self, self->tested->departure);
    void **batch = self->hand + self->held;
    REQUIRE_EQ(cache ? lfpool_cache_release_n(cache, batch, count)
                     : lfpool_release_n(self->tested->pool, batch, count),
               LFPOOL_OK);
}

void worker_drop(worker *self, size_t count)
{
    lfpool_cache *cache = choose_cache(self);
    if (count > 0 && one_in(&self->die, 4))
        drop_in_bulk(self, cache, count);
    else
        drop_each(self, cache, count);
    self->counts.releases += count;
}

static size_t roll_batch(worker *self, size_t most)
{
    return roll_between(&self->die, 1, most < BULK_LIMIT ? most : BULK_LIMIT);
}

bool worker_churn(worker *self, size_t limit)
{
    if (self->held < limit && (self->held == 0 || one_in(&self->die, 2)))
        return worker_take(self, roll_batch(self, limit - self->held));
    if (self->held > 0)
        worker_drop(self, roll_batch(self, self->held));
    return true;
}

size_t workers_advance(worker *workers, size_t count, uint64_t ticks)
{
    const subject *tested = workers->tested;
    size_t held = 0;
    for (const worker *each = workers; each < workers + count; each++)
        held += each->held;
    lfpool_handle *handles = calloc(held + 1, sizeof *handles), *next = handles;
    REQUIRE(handles);
    for (const worker *each = workers; each < workers + count; each++)
        for (size_t i = 0; i < each->held; i++)
            *next++ = lfpool_handle_of(tested->pool, each->hand[i]);

    size_t freed = lfpool_advance(tested->pool, ticks);
    next = handles;
    for (worker *each = workers; each < workers + count; each++) {
        for (size_t i = 0; i < each->held; i++) {
            void *object = lfpool_resolve(tested->pool, *next++);
            REQUIRE(object && (tested->config.packed || object == each->hand[i]));
            token_check(object, mark_of(each));
            each->hand[i] = object;
        }
    }
    free(handles);
    return freed;
}

/* Leaves the pointer just past the hand's end, where a bulk release finds it. */
token *worker_give(worker *self, enum mark to)
{
    size_t last = --self->held, chosen = roll_between(&self->die, 0, last);
    token *object = self->hand[chosen];
    self->hand[chosen] = self->hand[last];
    self->hand[last] = object;
    token_pass(object, mark_of(self), to);
    return object;
}

void worker_receive(worker *self, token *object, enum mark from)
{
    token_pass(object, from, mark_of(self));
    *make_room(self, 1) = object;
    self->held++;
}
