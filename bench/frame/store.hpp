/* What an adapter in stores/ gives the frame suite: a class template over the type of bullet, of
 * which each worker makes one object, or one for each of its kinds.
 *
 *     store(seat)
 *     update(step)              calls step(bullet) on each bullet, and ends those that it refuses
 *     spawn(bullet, life)       the bullet is first updated in the next frame
 *     save(slot), load(slot)    for rollback only; every worker calls them, between frames
 *
 * A store with columns calls step(columns, count, ends, on_end) on each run of rows instead. That
 * sets ends[row] to 0 or 1, and calls on_end(row) for each 1, in ascending order.
 *
 * It derives from `basic_store`, and hides whatever it does differently. */
#ifndef BENCH_STORE_HPP
#define BENCH_STORE_HPP

#include "../workers.h"
#include "script.hpp"

constexpr size_t rollback_frames = 8;

/* Which of the workers that share a store this one is. */
struct seat {
    size_t part, parts;
};

template <class Bullet>
struct columns {
    float *x, *y, *speed_x, *speed_y;
    typename Bullet::rest_type *rest;

    columns from(size_t row) const
    {
        return {x + row, y + row, speed_x + row, speed_y + row, rest + row};
    }

    Bullet get(size_t row) const
    {
        return {{x[row], y[row], speed_x[row], speed_y[row]}, rest[row]};
    }

    void set(size_t row, const Bullet &value) const
    {
        x[row] = value.x;
        y[row] = value.y;
        speed_x[row] = value.speed_x;
        speed_y[row] = value.speed_y;
        rest[row] = value.rest;
    }
};

/* Every worker calls it. The others run the jobs of the task's workers_parallel_for, if any. */
template <class Task>
void on_first_worker(size_t worker, Task task)
{
    if (worker == 0) {
        task();
        workers_dismiss();
    } else {
        workers_help(worker);
    }
}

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
    explicit basic_store(seat place) : seat_(place)
    {
    }

    /* Where the targets of missiles are kept. All workers share one. */
    using enemies = slot_table;

    /* Whether the store itself ends a bullet when its life is over. */
    static constexpr bool has_timers = false;

    static constexpr bool has_columns = false;

    /* The first of the workers that share the store calls it, at the end of each frame. */
    void sync()
    {
    }

protected:
    seat seat_;
};

#endif
