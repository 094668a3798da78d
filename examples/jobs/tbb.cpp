/* Two oneTBB arenas spawn into one packed pool at once, through explicit caches, and then update
 * it in parts. The pool shares its own work through parallel_for.
 *
 * A worker's index is unique only within its arena: each of these has a thread 0. So each arena
 * has caches of its own. One array of caches for both would be a data race. */
#include <atomic>
#include <thread>
#include <vector>

#include <lfpool/lfpool.hpp>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "verdict.h"

namespace
{

constexpr int workers_per_arena = 2;
constexpr std::size_t frames = 20, sparks_per_frame = 20000, parts = 16;

struct spark {
    std::size_t energy;
};

void parallel_for(void (*job)(void *, std::size_t), void *work, std::size_t count, void *context)
{
    auto one = [=](std::size_t i) { job(work, i); };
    tbb::parallel_for(std::size_t{0}, count, one, tbb::static_partitioner());
    ++*static_cast<unsigned *>(context);
}

class crew
{
public:
    explicit crew(lfp::packed_pool<spark> &sparks)
    {
        for (int i = 0; i < arena_.max_concurrency(); i++)
            caches_.emplace_back(sparks);
    }

    /* Runs job(cache, i) for each i from `first` up to `last`. */
    template <class Job>
    void run(std::size_t first, std::size_t last, const Job &job)
    {
        arena_.execute([&] {
            tbb::parallel_for(first, last, [&](std::size_t i) {
                auto worker =
                    static_cast<std::size_t>(tbb::this_task_arena::current_thread_index());
                job(caches_[worker], i);
            });
        });
    }

private:
    tbb::task_arena arena_{workers_per_arena};
    std::vector<lfp::cache<spark>> caches_;
};

template <class Job>
void share(crew &one, crew &other, std::size_t count, const Job &job)
{
    std::thread second([&] { other.run(count / 2, count, job); });
    one.run(0, count / 2, job);
    second.join();
}

} // namespace

int main()
try {
    /* Fills both arenas, however few cores there are. */
    tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                std::size_t{2} * workers_per_arena);
    unsigned shared_loops = 0;
    lfp::config config{"sparks"};
    config.parallel_for = parallel_for;
    config.context = &shared_loops;
    lfp::packed_pool<spark> sparks(config);
    crew effects(sparks), physics(sparks); /* after the pool, so their caches go before it */

    std::atomic<std::size_t> energy{0};
    for (std::size_t frame = 0; frame < frames; frame++) {
        share(effects, physics, sparks_per_frame, [](lfp::cache<spark> &cache, std::size_t i) {
            if (!cache.acquire(i + 1))
                std::abort();
        });
        sparks.advance(0); /* the new sparks join iteration */
        share(effects, physics, parts, [&](lfp::cache<spark> &cache, std::size_t part) {
            std::size_t sum = 0;
            for (spark &spent : sparks.part(part, parts)) {
                sum += spent.energy;
                cache.release(&spent);
            }
            energy += sum;
        });
        sparks.advance(1); /* the released sparks go */
    }

    std::printf("oneTBB: two arenas gathered %zu units of energy\n", energy.load());
    std::printf("oneTBB: advance shared %u loops\n", shared_loops);
    bool right =
        shared_loops > 0 && energy == frames * (sparks_per_frame * (sparks_per_frame + 1) / 2);
    return verdict(sparks.untyped(), right, frames * sparks_per_frame);
} catch (const std::exception &error) {
    std::fprintf(stderr, "tbb: %s\n", error.what());
    return EXIT_FAILURE;
}
