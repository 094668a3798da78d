/* The game that the frame suite times. It is compiled around each store. Its rules are written
 * once for structs, and once for columns.
 *
 * In a frame, each worker moves its bullets, ends those that hit or are out of range, and spawns
 * its share of the new ones. The workers then meet, and worker 0 runs the sync point. */
#ifndef BENCH_GAME_HPP
#define BENCH_GAME_HPP

#include "../../tests/support/random.h"
#include "../support.h"
#include "../workers.h"
#include "store.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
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
INLINE uint64_t fingerprint(float x, float y, size_t frame)
{
    const float position[] = {x, y};
    uint64_t bits;
    std::memcpy(&bits, position, sizeof bits);
    return scramble(bits + frame);
}

/* The loop that compilers vectorise. */
template <bool HasTimers>
__attribute__((noinline)) void
move(float *__restrict x, float *__restrict y, const float *__restrict speed_x,
     const float *__restrict speed_y, uint8_t *__restrict ends, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        x[i] += speed_x[i];
        y[i] += speed_y[i];
        ends[i] = (y[i] >= 0) | (!HasTimers && x[i] >= 0);
    }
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

    using store = Store<Bullet>;

    /* The workers share one store, or divide the kinds, each of which has a store. */
    explicit game(size_t worker) : worker_(worker)
    {
        const job &work = world_->work;
        if (!work.kinds)
            stores_.emplace_back(seat{worker, work.threads});
        while (stores_.size() < work.kinds / work.threads)
            stores_.emplace_back(seat{0, 1});
    }

    template <class Enemies>
    INLINE void steer(const Enemies &enemies, const typename Bullet::rest_type &rest, float y,
                      float &speed_y)
    {
        if constexpr (is_homing)
            if (const enemy *target = enemies.find(rest.target))
                speed_y = (target->y - y) / 64;
    }

    __attribute__((noinline)) void update(store &bullets)
    {
        uint64_t hits = 0;
        size_t frame = frame_;
        const auto &enemies = world_->enemies;
        if constexpr (store::has_columns)
            bullets.update([&](columns<Bullet> run, size_t count, uint8_t *ends, auto on_end) {
                for (size_t i = 0; i < count; i++)
                    steer(enemies, run.rest[i], run.y[i], run.speed_y[i]);
                move<store::has_timers>(run.x, run.y, run.speed_x, run.speed_y, ends, count);
                for (size_t i = 0; void *found = std::memchr(ends + i, 1, count - i); i++) {
                    i = static_cast<size_t>(static_cast<uint8_t *>(found) - ends);
                    if (run.y[i] >= 0)
                        hits += fingerprint(run.x[i], run.y[i], frame);
                    on_end(i);
                }
            });
        else
            bullets.update([&](Bullet & each) __attribute__((always_inline)) {
                steer(enemies, each.rest, each.y, each.speed_y);
                each.x += each.speed_x;
                each.y += each.speed_y;
                if (__builtin_expect(each.y >= 0, 0)) {
                    hits += fingerprint(each.x, each.y, frame);
                    return false;
                }
                return store::has_timers || __builtin_expect(each.x < 0, 1);
            });
        hits_ += hits;
    }

    __attribute__((noinline)) void spawn(store &bullets, const launch *first, const launch *last)
    {
        for (const launch *next = first; next != last; next++) {
            Bullet made{next->start, {}};
            if constexpr (is_homing)
                made.rest.target = world_->targets[scramble(launched_++) % world_->enemy_count];
            bullets.spawn(made, next->life);
        }
    }

    /* The stores take turns at an even share of the launches. */
    void spawn_all()
    {
        auto [first, last] = world_->plan.share(frame_, worker_, world_->work.threads);
        auto share = (last - first - 1) / static_cast<ptrdiff_t>(stores_.size()) + 1;
        for (const launch *end; first != last; first = end) {
            end = first + std::min(share, last - first);
            spawn(stores_[turn_], first, end);
            turn_ = turn_ + 1 < stores_.size() ? turn_ + 1 : 0;
        }
    }

    void play_frame()
    {
        bool is_shared = !world_->work.kinds;
        for (store &each : stores_)
            update(each);
        spawn_all();
        if (!is_shared)
            for (store &each : stores_)
                each.sync();
        workers_meet();
        on_first_worker(worker_, [&] {
            if (is_shared)
                stores_[0].sync();
            if constexpr (is_homing)
                world_->replace_enemy(frame_);
        });
        frame_++;
    }

    void play_and_save()
    {
        for (size_t i = 0; i < rollback_frames; i++) {
            play_frame();
            stores_[0].save(frame_ % rollback_frames);
            workers_meet();
        }
    }

    /* A step moves the game on by one frame. With rollback, it starts from the oldest snapshot. */
    void take_steps(size_t count)
    {
        while (count--) {
            if constexpr (RollsBack) {
                frame_ -= rollback_frames - 1;
                stores_[0].load(frame_ % rollback_frames);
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
        for (store &bullets : stores_)
            if constexpr (store::has_columns)
                bullets.update([&](columns<Bullet> run, size_t count, uint8_t *ends, auto) {
                    for (size_t i = 0; i < count; i++)
                        sum += fingerprint(run.x[i], run.y[i], frame_);
                    std::memset(ends, 0, count);
                });
            else
                bullets.update([&](const Bullet &each) {
                    sum += fingerprint(each.x, each.y, frame_);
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

    size_t worker_, frame_ = 0, turn_ = 0;
    uint64_t launched_ = 0, hits_ = 0;
    std::deque<store> stores_;
};

/* Plays the job's workload, with its size of bullet. */
template <template <class> class Store>
int play(const job &work)
{
    if (is_same(work.workload, "homing"))
        return game<Store, missile>::serve(work);
    if (work.size == sizeof(bullet<32>))
        return game<Store, bullet<32>>::serve(work);
    REQUIRE(work.size == sizeof(bullet<88>));
    return game<Store, bullet<88>>::serve(work);
}

#endif
