/* The runner for C++'s node containers, shared pointers and coroutines, on each of several heaps. A
 * workload is a class, of which each worker makes one object. Its round() allocates and frees
 * `batch` objects, and returns the sum of what they held. */
#include "../workers.h"
#include "heaps.hpp"

#include <coroutine>
#include <list>
#include <map>
#include <numeric>
#include <vector>

namespace
{

constexpr size_t batch = 1000, worker_count = 2;
constexpr double guessed_ns_per_object = 50;

template <class Heap>
struct list_workload {
    std::list<uint64_t, typename Heap::template allocator<uint64_t>> items{Heap::get_allocator()};

    uint64_t round(size_t /* worker */)
    {
        uint64_t sum = 0;
        for (uint64_t i = 0; i < batch; i++)
            items.push_back(i);
        for (; !items.empty(); items.pop_front())
            sum += items.front();
        return sum;
    }
};

/* The keys are serial numbers. With random ones, the search would hide the heap's share of the
 * time. */
template <class Heap>
struct map_workload {
    using entry = std::pair<const uint64_t, uint64_t>;

    std::map<uint64_t, uint64_t, std::less<>, typename Heap::template allocator<entry>> entries{
        Heap::get_allocator()};

    uint64_t round(size_t /* worker */)
    {
        uint64_t sum = 0;
        for (uint64_t i = 0; i < batch; i++)
            entries.emplace_hint(entries.end(), i, i);
        for (; !entries.empty(); entries.erase(entries.begin()))
            sum += entries.begin()->second;
        return sum;
    }
};

template <class Heap>
struct shared_ptr_workload {
    std::vector<std::shared_ptr<uint64_t>> owners{batch};

    uint64_t round(size_t /* worker */)
    {
        uint64_t sum = 0;
        for (uint64_t i = 0; i < batch; i++)
            owners[i] = std::allocate_shared<uint64_t>(Heap::get_allocator(), i);
        for (auto &owner : owners) {
            sum += *owner;
            owner.reset();
        }
        return sum;
    }
};

/* A coroutine that waits to be resumed once, and then frees its own frame. */
template <class Heap>
struct task {
    struct promise_type : Heap::promise_base {
        task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_never final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
            std::terminate();
        }
    };

    std::coroutine_handle<> handle;
};

/* Each worker starts coroutines, which the other runs to their end. */
template <class Heap>
struct coroutine_workload {
    static inline task<Heap> tasks[worker_count][batch];
    static inline struct {
        alignas(128) uint64_t value;
    } sums[worker_count];

    static task<Heap> add(uint64_t *sum, uint64_t value)
    {
        *sum += value;
        co_return;
    }

    uint64_t round(size_t worker)
    {
        size_t other = worker_count - 1 - worker;
        for (uint64_t i = 0; i < batch; i++)
            tasks[other][i] = add(&sums[other].value, i);
        workers_meet();
        for (task<Heap> &each : tasks[worker])
            each.handle.resume();
        workers_meet();
        return sums[worker].value;
    }
};

/* Every heap does the same number of rounds, so that their checksums compare. */
size_t rounds_per_sample;

template <class Workload>
void answer_requests(size_t worker)
{
    static uint64_t checksums[worker_count];
    Workload workload;
    sample answer = blank_sample();
    for (request asked; workers_await(worker, answer, &asked);) {
        /* The first round is not timed, as another peer has just had the processor's caches. */
        uint64_t sum = workload.round(worker);
        workers_start_clock(worker);
        for (size_t i = 0; i < rounds_per_sample; i++)
            sum += workload.round(worker);
        checksums[worker] += sum;
        answer = workers_stop_clock(worker);
        answer.values[METRIC_NS] /= static_cast<double>(rounds_per_sample * batch);
        answer.checksum = std::accumulate(checksums, checksums + worker_count, uint64_t{0});
        if (asked == REQUEST_WARM_UP)
            answer = blank_sample();
    }
}

template <class Heap>
void run_on(const job &work)
{
    if (is_same(work.workload, "list"))
        workers_run(answer_requests<list_workload<Heap>>);
    else if (is_same(work.workload, "map"))
        workers_run(answer_requests<map_workload<Heap>>);
    else if (is_same(work.workload, "shared_ptr"))
        workers_run(answer_requests<shared_ptr_workload<Heap>>);
    else if (is_same(work.workload, "coroutine"))
        workers_run(answer_requests<coroutine_workload<Heap>>);
    else
        die("there is no workload called %s", work.workload);
}

template <class Resource>
void run_on_resource(const job &work)
{
    Resource resource;
    resource_heap<Resource>::resource = &resource;
    run_on<resource_heap<Resource>>(work);
    resource_heap<Resource>::resource = nullptr;
}

} // namespace

int main()
try {
    job work = receive_job();
    REQUIRE(work.threads == worker_count && work.live == batch);
    workers_init(worker_count);
    rounds_per_sample = 1 + static_cast<size_t>(work.sample_ns / guessed_ns_per_object / batch);
    if (is_same(work.adapter, "lfpool")) {
        run_on<lfpool_heap>(work);
    } else if (is_same(work.adapter, "lfpool_pmr")) {
        run_on_resource<lfp::memory_resource>(work);
    } else if (is_same(work.adapter, "pmr")) {
        run_on_resource<std::pmr::synchronized_pool_resource>(work);
    } else if (is_same(work.adapter, "boost")) {
        run_on<boost_heap>(work);
    } else if (is_same(work.adapter, "mimalloc")) {
        require_from_library(reinterpret_cast<any_function>(mi_malloc_small), work.library);
        run_on<mimalloc_heap>(work);
    } else {
        require_from_library(reinterpret_cast<any_function>(malloc), work.library);
        run_on<default_heap>(work);
    }
} catch (const std::exception &error) {
    die("%s", error.what());
}
