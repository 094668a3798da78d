/* The game that the frame suite times. It is written once, and compiled around each store.
 *
 * In a frame, each worker moves its bullets, ends those that hit or are out of range, and spawns
 * its share of the new ones. The workers then meet, and worker 0 runs the sync point. */
#ifndef BENCH_GAME_HPP
#define BENCH_GAME_HPP

#include "../../tests/support/random.h"
#include "../support.h"
#include "../workers.h"
#include "store.hpp"

#include <cstring>
#include <numeric>
#include <type_traits>

/* What the workers share. */
template <class Enemies>
struct world {
    static constexpr size_t enemy_count = 1000;

    explicit world(const job &given) : work(given), plan(given), checksums(given.threads)
    {
        for (uint64_t &handle : targets)
            handle = enemies.add(random_enemy());
    }

    /* Each enemy lasts 1,000 frames, so about one missile in 16 holds a stale handle. */
    void replace_enemy(size_t frame)
    {
        uint64_t &handle = targets[frame % enemy_count];
        enemies.remove(handle);
        handle = enemies.add(random_enemy());
    }

    static enemy random_enemy()
    {
        return {0, -1 - static_cast<float>(random_index(256))};
    }

    const job work;
    const script plan;
    Enemies enemies;
    uint64_t targets[enemy_count];
    std::vector<uint64_t> checksums; /* one for each worker */
};

/* Checksums are sums of these, so that they do not depend on the order of iteration. */
INLINE uint64_t fingerprint(const motion &bullet, size_t frame)
{
    uint64_t position;
    std::memcpy(&position, &bullet, sizeof position);
    return scramble(position + frame);
}

/* One worker's part in the game. */
template <template <class> class Store, class Bullet, bool RollsBack = false>
class game
{
public:
    /* The whole of a runner. */
    static int serve(const job &work)
    {
        workers_init(work.threads);
        static world<typename Store<Bullet>::enemies> shared(work);
        world_ = &shared;
        workers_run([](size_t worker) { game(worker).answer_requests(); });
        return 0;
    }

private:
    static constexpr bool is_homing = std::is_same_v<Bullet, missile>;
    static constexpr size_t untimed_steps = 4;

    explicit game(size_t worker) : worker_(worker), store_(worker, world_->work.threads)
    {
    }

    __attribute__((noinline)) void update()
    {
        uint64_t hits = 0;
        size_t frame = frame_;
        const auto &enemies = world_->enemies;
        store_.update([&](Bullet & each) __attribute__((always_inline)) {
            if constexpr (is_homing)
                if (const enemy *target = enemies.find(each.target))
                    each.speed_y = (target->y - each.y) / 64;
            each.x += each.speed_x;
            each.y += each.speed_y;
            if (__builtin_expect(each.y >= 0, 0)) {
                hits += fingerprint(each, frame);
                return false;
            }
            return Store<Bullet>::has_timers || __builtin_expect(each.x < 0, 1);
        });
        hits_ += hits;
    }

    __attribute__((noinline)) void spawn()
    {
        auto [first, last] = world_->plan.share(frame_, worker_, world_->work.threads);
        for (const launch *next = first; next != last; next++) {
            Bullet made{next->start};
            if constexpr (is_homing)
                made.target = world_->targets[scramble(launched_++) % world_->enemy_count];
            store_.spawn(made, next->life);
        }
    }

    void play_frame()
    {
        update();
        spawn();
        workers_meet();
        if (worker_ == 0) {
            store_.sync();
            if constexpr (is_homing)
                world_->replace_enemy(frame_);
        }
        workers_meet();
        frame_++;
    }

    void play_and_save()
    {
        for (size_t i = 0; i < rollback_frames; i++) {
            play_frame();
            store_.save(frame_ % rollback_frames);
            workers_meet();
        }
    }

    /* A step moves the game on by one frame. With rollback, it starts from the oldest snapshot. */
    void take_steps(size_t count)
    {
        while (count--) {
            if constexpr (RollsBack) {
                frame_ -= rollback_frames - 1;
                store_.load(frame_ % rollback_frames);
                workers_meet();
                play_and_save();
            } else {
                play_frame();
            }
        }
    }

    /* Covers every hit so far, and every bullet in flight. */
    uint64_t checksum()
    {
        uint64_t sum = hits_;
        store_.update([&](const Bullet &each) {
            sum += fingerprint(each, frame_);
            return true;
        });
        std::vector<uint64_t> &sums = world_->checksums;
        sums[worker_] = sum;
        workers_meet();
        return std::accumulate(sums.begin(), sums.end(), uint64_t{0});
    }

    sample warm_up()
    {
        while (frame_ < world_->plan.warm_up_frames())
            play_frame();
        if constexpr (RollsBack)
            play_and_save();
        return blank_sample();
    }

    sample time_steps()
    {
        size_t steps = world_->plan.sample_frames() / (RollsBack ? rollback_frames : 1);
        /* Another peer has just had the processor's caches. */
        take_steps(RollsBack ? 1 : untimed_steps);
        workers_start_clock(worker_);
        take_steps(steps);
        sample timed = workers_stop_clock(worker_);
        timed.values[METRIC_NS] /= static_cast<double>(steps);
        timed.checksum = checksum();
        return timed;
    }

    void answer_requests()
    {
        sample answer = blank_sample();
        for (request asked; workers_await(worker_, answer, &asked);)
            answer = asked == REQUEST_WARM_UP ? warm_up() : time_steps();
    }

    static inline world<typename Store<Bullet>::enemies> *world_;

    size_t worker_, frame_ = 0;
    uint64_t launched_ = 0, hits_ = 0;
    Store<Bullet> store_;
};

/* Plays the job's workload, with its size of bullet. */
template <template <class> class Store>
int play(const job &work)
{
    if (is_same(work.workload, "homing"))
        return game<Store, missile>::serve(work);
    switch (work.size) {
    case 16:
        return game<Store, bullet<16>>::serve(work);
    case 32:
        return game<Store, bullet<32>>::serve(work);
    case 64:
        return game<Store, bullet<64>>::serve(work);
    case 256:
        return game<Store, bullet<256>>::serve(work);
    default:
        die("there is no bullet of %zu bytes", work.size);
    }
}

#endif
