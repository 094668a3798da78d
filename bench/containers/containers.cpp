/* The runner for C++'s node containers, shared pointers and coroutines, on each of several heaps. A
 * workload is a class, of which each worker makes one object. Its round() allocates and frees the
 * job's `live` objects, and returns the sum of what they held. */
#include "reuse.hpp"

#include <coroutine>
#include <numeric>

namespace
{

constexpr size_t batch = 1000, worker_count = 2;
constexpr double guessed_ns_per_object = 50;

struct basic_workload {
    basic_workload(const job & /* work */, size_t index) : worker(index)
    {
    }

    void warm_up()
    {
    }

    size_t worker;
};

template <class Heap>
struct list_workload : basic_workload {
    using basic_workload::basic_workload;

    std::list<uint64_t, typename Heap::template allocator<uint64_t>> items{Heap::get_allocator()};

    uint64_t round()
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
struct map_workload : basic_workload {
    using basic_workload::basic_workload;

    std::map<uint64_t, uint64_t, std::less<>, typename Heap::template allocator<entry>> entries{
        Heap::get_allocator()};

    uint64_t round()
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
struct shared_ptr_workload : basic_workload {
    using basic_workload::basic_workload;

    std::vector<std::shared_ptr<uint64_t>> owners{batch};

    uint64_t round()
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
struct coroutine_workload : basic_workload {
    using basic_workload::basic_workload;

    static inline task<Heap> tasks[worker_count][batch];
    static inline struct {
        alignas(128) uint64_t value;
    } sums[worker_count];

    static task<Heap> add(uint64_t *sum, uint64_t value)
    {
        *sum += value;
        co_return;
    }

    uint64_t round()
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

job work;

template <class Workload>
void answer_requests(size_t worker)
{
    /* Every heap does the same number of rounds, so that their checksums compare. */
    size_t rounds = 1 + static_cast<size_t>(work.sample_ns / guessed_ns_per_object) / work.live;
    static uint64_t checksums[worker_count];
    alignas(128) Workload workload(work, worker);
    sample answer = blank_sample();
    for (request asked; workers_await(worker, answer, &asked);) {
        if (asked == REQUEST_WARM_UP) {
            workload.warm_up();
            continue;
        }
        /* Another peer has just had the processor's caches, which matters if a round is short. */
        uint64_t sum = rounds > 1 ? workload.round() : 0;
        workers_start_clock(worker);
        for (size_t i = 0; i < rounds; i++)
            sum += workload.round();
        checksums[worker] += sum;
        answer = workers_stop_clock(worker);
        answer.values[METRIC_NS] /= static_cast<double>(rounds * work.live);
        answer.checksum = std::accumulate(checksums, checksums + worker_count, uint64_t{0});
    }
}

template <class Structure>
bool try_reuse(const char *workload, size_t size)
{
    if (!is_same(work.workload, workload) || work.size != size)
        return false;
    workers_run(answer_requests<reuse_workload<Structure>>);
    return true;
}

template <class Heap>
void run_on()
{
    REQUIRE(work.threads == worker_count && work.live == batch);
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

/* For the heaps that take part in both suites. */
template <class Heap>
void run_any_on()
{
    if (!try_reuse<linked_list<Heap, 16>>("linked", 16) &&
        !try_reuse<linked_list<Heap, 48>>("linked", 48) &&
        !try_reuse<linked_list<Heap, 256>>("linked", 256) &&
        !try_reuse<binary_tree<Heap, 64>>("tree", 64) &&
        !try_reuse<standard_list<Heap>>("std::list", 32) &&
        !try_reuse<standard_map<Heap>>("std::map", 48) &&
        !try_reuse<vector_batch<Heap, 12>>("vectors", 12) &&
        !try_reuse<vector_batch<Heap, 256>>("vectors", 256))
        run_on<Heap>();
}

template <class Resource>
void run_on_resource()
{
    Resource resource;
    resource_heap<Resource>::resource = &resource;
    run_on<resource_heap<Resource>>();
    resource_heap<Resource>::resource = nullptr;
}

} // namespace

int main()
try {
    work = receive_job();
    workers_init(work.threads);
    if (is_same(work.adapter, "lfpool")) {
        run_any_on<lfpool_heap>();
    } else if (is_same(work.adapter, "lfpool_pmr")) {
        run_on_resource<lfp::memory_resource>();
    } else if (is_same(work.adapter, "pmr")) {
        run_on_resource<std::pmr::synchronized_pool_resource>();
    } else if (is_same(work.adapter, "boost")) {
        run_on<boost_heap>();
    } else if (is_same(work.adapter, "mimalloc")) {
        require_from_library(reinterpret_cast<any_function>(mi_malloc_small), work.library);
        run_any_on<mimalloc_heap>();
    } else {
        require_from_library(reinterpret_cast<any_function>(malloc), work.library);
        run_any_on<default_heap>();
    }
} catch (const std::exception &error) {
    die("%s", error.what());
}
