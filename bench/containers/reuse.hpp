/* Workloads that use their objects, on a heap that has been aged. Their time shows where the heap
 * puts each next object.
 *
 * In a round, each worker builds a structure and walks it several times. Its objects are then freed
 * in shuffled order, by the other worker if there are two, but for a few that outlive the next
 * round. A structure gives build(refs), walk() and remove(ref), where a ref names one object. */
#ifndef BENCH_REUSE_HPP
#define BENCH_REUSE_HPP

#include "../pools.h"
#include "../workers.h"
#include "heaps.hpp"

#include <array>
#include <atomic>
#include <list>
#include <map>
#include <span>
#include <vector>

/* Where the objects of a hand-written structure come from. */
template <class Heap, class Object>
struct object_source {
    using ref = Object *;

    static Object *make()
    {
        return typename Heap::template allocator<Object>().allocate(1);
    }

    static void make_all(std::span<ref> objects)
    {
        for (ref &each : objects)
            each = make();
    }

    static void remove(Object *object)
    {
        typename Heap::template allocator<Object>().deallocate(object, 1);
    }
};

template <class Object>
struct object_source<lfpool_heap, Object> {
    using ref = Object *;

    Object *make()
    {
        void *object = lfpool_acquire(pool);
        REQUIRE(object);
        return static_cast<Object *>(object);
    }

    void make_all(std::span<ref> objects)
    {
        require_ok(
            lfpool_acquire_n(pool, reinterpret_cast<void **>(objects.data()), objects.size()));
    }

    void remove(Object *object)
    {
        lfpool_release(pool, object);
    }

    static lfpool *shared_pool()
    {
        lfpool_config config = {};
        config.object_size = sizeof(Object);
        static lfpool *const shared = create_pool(config);
        return shared;
    }

    lfpool *const pool = shared_pool();
};

template <size_t Size, size_t Links>
struct node {
    node *links[Links];
    uint64_t values[Size / sizeof(uint64_t) - Links];
};

template <class Heap, size_t Size>
struct linked_list : object_source<Heap, node<Size, 1>> {
    using item = node<Size, 1>;

    void build(std::span<item *> refs)
    {
        item *last = nullptr;
        uint64_t serial = 0;
        for (item *&each : refs)
            last = each = new (this->make()) item{{last}, {serial++}};
        head = last;
    }

    uint64_t walk()
    {
        uint64_t sum = 0;
        for (item *each = head; each; each = each->links[0])
            sum += each->values[0]++;
        return sum;
    }

    item *head = nullptr;
};

/* A balanced binary tree, which is built and walked depth first, as a parser's is. */
template <class Heap, size_t Size>
struct binary_tree : object_source<Heap, node<Size, 2>> {
    using item = node<Size, 2>;

    /* NOLINTBEGIN(misc-no-recursion): the depth is the logarithm of the count. */
    item *grow(std::span<item *> refs)
    {
        if (refs.empty())
            return nullptr;
        item *made = refs[0] = new (this->make()) item{{}, {refs.size()}};
        made->links[0] = grow(refs.subspan(1, refs.size() / 2));
        made->links[1] = grow(refs.subspan(1 + refs.size() / 2));
        return made;
    }

    static uint64_t sum_below(item *top)
    {
        uint64_t sum = 0;
        for (; top; top = top->links[1])
            sum += top->values[0]++ + sum_below(top->links[0]);
        return sum;
    }
    /* NOLINTEND(misc-no-recursion) */

    void build(std::span<item *> refs)
    {
        root = grow(refs);
    }

    uint64_t walk()
    {
        return sum_below(root);
    }

    item *root = nullptr;
};

template <size_t Size>
using vector_of = std::array<uint32_t, Size / sizeof(uint32_t)>;

template <class Heap, size_t Size>
struct vector_batch : object_source<Heap, vector_of<Size>> {
    void build(std::span<vector_of<Size> *> refs)
    {
        this->make_all(batch = refs);
        uint32_t serial = 0;
        for (vector_of<Size> *each : refs)
            each->fill(serial++);
    }

    uint64_t walk()
    {
        uint32_t sum = 0;
        for (const vector_of<Size> *each : batch)
            for (uint32_t element : *each)
                sum += element;
        return sum;
    }

    std::span<vector_of<Size> *> batch;
};

using entry = std::pair<const uint64_t, uint64_t>;

/* The keys are serial numbers. With random ones, the search would hide the heap's share. */
template <class Container>
struct standard_container {
    using ref = typename Container::iterator;

    void build(std::span<ref> refs)
    {
        for (ref &each : refs)
            each = entries.insert(entries.end(), entry{serial++, 1});
    }

    uint64_t walk()
    {
        uint64_t sum = 0;
        for (entry &each : entries)
            sum += each.first + each.second++;
        return sum;
    }

    void remove(ref place)
    {
        entries.erase(place);
    }

    Container entries;
    uint64_t serial = 0;
};

template <class Heap>
using standard_list =
    standard_container<std::list<entry, typename Heap::template allocator<entry>>>;
template <class Heap>
using standard_map = standard_container<
    std::map<uint64_t, uint64_t, std::less<>, typename Heap::template allocator<entry>>>;

template <class Structure>
class reuse_workload
{
public:
    reuse_workload(const job &work, size_t worker)
        : partner_(work.threads - 1 - worker), refs_(work.live),
          survivors_(work.live / survivor_odds), order_(shuffled(work.live))
    {
        all_[worker] = this;
    }

    void warm_up()
    {
        structure_.build(survivors_);
        for (size_t i = 0; i < ageing_rounds; i++)
            play(0);
    }

    uint64_t round()
    {
        return play(walks_per_round);
    }

private:
    static constexpr size_t survivor_odds = 50, ageing_rounds = 2, walks_per_round = 5;

    static const uint32_t *shuffled(size_t count)
    {
        static const uint32_t *const order = [count] {
            auto *made = static_cast<uint32_t *>(map_array(count, sizeof(uint32_t)));
            shuffle(made, count);
            return made;
        }();
        return order;
    }

    uint64_t play(size_t walks)
    {
        uint64_t sum = 0;
        structure_.build(refs_);
        while (walks--) {
            sum += structure_.walk();
            std::atomic_signal_fence(std::memory_order_seq_cst); /* so that no walks are merged */
        }
        workers_meet();
        all_[partner_]->remove_most();
        workers_meet();
        return sum;
    }

    void remove_most()
    {
        for (size_t i = 0; i < survivors_.size(); i++)
            std::swap(survivors_[i], refs_[order_[i]]);
        for (uint32_t index : std::span(order_, refs_.size()))
            structure_.remove(refs_[index]);
    }

    static inline reuse_workload *all_[2];

    size_t partner_;
    Structure structure_;
    std::vector<typename Structure::ref> refs_, survivors_;
    const uint32_t *order_;
};

#endif
