/* What an adapter in stores/ gives the frame suite: a class template over the type of bullet, of
 * which each worker makes one object.
 *
 *     store(worker, workers)
 *     update(step)           calls step(bullet) on the worker's bullets, and ends those that it
 * refuses spawn(bullet, life)    the bullet is first updated in the next frame save(slot),
 * load(slot) for rollback only; every worker calls them, between frames
 *
 * It derives from `basic_store`, and hides whatever it does differently. */
#ifndef BENCH_STORE_HPP
#define BENCH_STORE_HPP

#include "script.hpp"

constexpr size_t rollback_frames = 8;

/* Enemies for a store that has no handles of its own: an array with a generation in each slot. */
class slot_table
{
public:
    uint64_t add(enemy value)
    {
        if (free_.empty()) {
            free_.push_back(static_cast<uint32_t>(slots_.size()));
            slots_.emplace_back();
        }
        uint32_t index = free_.back();
        free_.pop_back();
        slots_[index].value = value;
        return uint64_t{slots_[index].generation} << 32 | index;
    }

    void remove(uint64_t handle)
    {
        auto index = static_cast<uint32_t>(handle);
        slots_[index].generation++;
        free_.push_back(index);
    }

    const enemy *find(uint64_t handle) const
    {
        const slot &found = slots_[static_cast<uint32_t>(handle)];
        return found.generation == handle >> 32 ? &found.value : nullptr;
    }

private:
    struct slot {
        enemy value;
        uint32_t generation;
    };

    std::vector<slot> slots_;
    std::vector<uint32_t> free_;
};

struct basic_store {
    /* Where the targets of missiles are kept. All workers share one. */
    using enemies = slot_table;

    /* Whether the store itself ends a bullet when its life is over. */
    static constexpr bool has_timers = false;

    /* Only worker 0 calls it, at the end of each frame, while the others wait. */
    void sync()
    {
    }
};

#endif
