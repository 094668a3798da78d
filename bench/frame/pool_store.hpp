/* What the stores on lfpool share. It uses only the API of 0.3.0, so that another release can be
 * timed beside this one. */
#ifndef BENCH_POOL_STORE_HPP
#define BENCH_POOL_STORE_HPP

#include "../pools.h"
#include "game.hpp"

#include <new>

template <lfpool_config (&Config)(size_t object_size)>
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
    lfpool *const pool_ = create_pool(Config(sizeof(enemy)));
};

/* One worker's part of a pool. */
class pool_part : public basic_store
{
public:
    pool_part(seat place, const lfpool_config &config)
        : basic_store(place), pool_(place.parts == 1 ? create_pool(config) : shared_pool(config))
    {
    }

    void sync()
    {
        lfpool_advance(pool_, 1);
    }

    void save(size_t slot)
    {
        on_first_worker(seat_.part, [&] {
            std::vector<char> &bytes = snapshots_[slot];
            bytes.resize(lfpool_snapshot_size(pool_));
            require_ok(lfpool_snapshot(pool_, bytes.data(), bytes.size()));
        });
    }

    void load(size_t slot)
    {
        on_first_worker(seat_.part, [&] {
            require_ok(lfpool_restore(pool_, snapshots_[slot].data(), snapshots_[slot].size()));
        });
    }

protected:
    lfpool_cursor iterate() const
    {
        return lfpool_iterate(pool_, seat_.part, seat_.parts);
    }

    lfpool *const pool_;
    lfpool_cursor spawner_ = {}; /* this frame's cursor, which update() leaves here */

private:
    static lfpool *shared_pool(const lfpool_config &config)
    {
        static lfpool *const pool = create_pool(config);
        return pool;
    }

    std::vector<char> snapshots_[rollback_frames];
};

/* Whole bullets, one at a time. */
template <class Bullet, lfpool_config (&Config)(size_t object_size)>
class struct_store : public pool_part
{
public:
    using enemies = pooled_enemies<Config>;

    explicit struct_store(seat place) : pool_part(place, Config(sizeof(Bullet)))
    {
    }

    template <class Step>
    void update(Step step)
    {
        lfpool_cursor cursor = iterate();
        while (void *each = lfpool_next(&cursor))
            if (!step(*static_cast<Bullet *>(each)))
                lfpool_release(pool_, each);
        spawner_ = cursor;
    }

    void spawn(const Bullet &made, uint32_t /* life */)
    {
        void *memory = lfpool_acquire_in(&spawner_);
        REQUIRE(memory);
        new (memory) Bullet(made);
    }
};

#endif
