/* One entity pool of the default config, which all workers share, through the C API. */
#include "../../pools.h"
#include "../game.hpp"

#include <new>

static lfpool *create_entity_pool(size_t object_size)
{
    lfpool_config config = {};
    config.object_size = object_size;
    config.entities = true;
    return create_pool(config);
}

class pooled_enemies
{
public:
    uint64_t add(enemy value)
    {
        void *memory = lfpool_acquire(pool_);
        REQUIRE(memory);
        return lfpool_handle_of(pool_, new (memory) enemy(value));
    }

    void remove(uint64_t handle)
    {
        REQUIRE(lfpool_retire(pool_, handle) == LFPOOL_OK);
        lfpool_advance(pool_, 1);
    }

    const enemy *find(uint64_t handle) const
    {
        return static_cast<const enemy *>(lfpool_resolve(pool_, handle));
    }

private:
    lfpool *const pool_ = create_entity_pool(sizeof(enemy));
};

template <class Bullet, bool HasTimers, bool SpawnsInPart>
class pool_store : public basic_store
{
public:
    using enemies = pooled_enemies;
    static constexpr bool has_timers = HasTimers;

    pool_store(size_t worker, size_t workers) : worker_(worker), workers_(workers)
    {
    }

    template <class Step>
    void update(Step step)
    {
        lfpool_cursor cursor = lfpool_iterate(pool_, worker_, workers_);
        while (void *each = lfpool_next(&cursor))
            if (!step(*static_cast<Bullet *>(each)))
                lfpool_release(pool_, each);
        if constexpr (SpawnsInPart)
            part_ = cursor;
    }

    /* The timer has one tick more than the life, as this frame's advance precedes the first move.
     */
    void spawn(const Bullet &made, uint32_t life)
    {
        void *memory = SpawnsInPart ? lfpool_acquire_in(&part_) : lfpool_acquire(pool_);
        REQUIRE(memory);
        new (memory) Bullet(made);
        if constexpr (HasTimers)
            lfpool_release_after(pool_, lfpool_handle_of(pool_, memory), uint64_t{life} + 1);
    }

    void sync()
    {
        lfpool_advance(pool_, 1);
    }

    void save(size_t slot)
    {
        if (worker_ != 0)
            return;
        std::vector<char> &bytes = snapshots_[slot];
        bytes.resize(lfpool_snapshot_size(pool_));
        REQUIRE(lfpool_snapshot(pool_, bytes.data(), bytes.size()) == LFPOOL_OK);
    }

    void load(size_t slot)
    {
        const std::vector<char> &bytes = snapshots_[slot];
        if (worker_ == 0)
            REQUIRE(lfpool_restore(pool_, bytes.data(), bytes.size()) == LFPOOL_OK);
    }

private:
    static lfpool *shared_pool()
    {
        static lfpool *const pool = create_entity_pool(sizeof(Bullet));
        return pool;
    }

    lfpool *const pool_ = shared_pool();
    size_t worker_, workers_;
    lfpool_cursor part_ = {};
    std::vector<char> snapshots_[rollback_frames];
};

template <class Bullet>
using default_store = pool_store<Bullet, false, false>;
template <class Bullet>
using timed_store = pool_store<Bullet, true, false>;
template <class Bullet>
using deterministic_store = pool_store<Bullet, false, true>;
template <class Bullet>
using rollback_store = pool_store<Bullet, true, true>;

int main()
{
    job work = receive_job();
    if (is_same(work.workload, "rollback"))
        return game<rollback_store, bullet<32>, true>::serve(work);
    if (is_same(work.variant, "timers"))
        return game<timed_store, bullet<32>>::serve(work);
    if (is_same(work.variant, "acquire_in"))
        return game<deterministic_store, bullet<32>>::serve(work);
    return play<default_store>(work);
}
