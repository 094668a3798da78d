/* Each bullet comes from mimalloc, and each worker has a vector of pointers to its own. The last
 * pointer fills each hole. */
#include "../../weak_mimalloc.h"
#include "../game.hpp"

#include <new>

template <class Bullet>
class pointer_store : public basic_store
{
public:
    using basic_store::basic_store;

    template <class Step>
    void update(Step step)
    {
        Bullet **first = bullets_.data(), **end = first + bullets_.size();
        for (Bullet **each = first; each != end;) {
            if (__builtin_expect(end - each > prefetch_distance, 1))
                __builtin_prefetch(each[prefetch_distance]);
            if (step(**each)) {
                each++;
            } else {
                mi_free(*each);
                *each = *--end;
            }
        }
        bullets_.resize(static_cast<size_t>(end - first));
    }

    void spawn(const Bullet &made, uint32_t /* life */)
    {
        void *memory = mi_malloc_small(sizeof made);
        REQUIRE(memory);
        bullets_.push_back(new (memory) Bullet(made));
    }

private:
    /* With a million bullets, prefetching nearly halves the frame. */
    static constexpr ptrdiff_t prefetch_distance = 32;

    std::vector<Bullet *> bullets_;
};

int main()
{
    job work = receive_job();
    require_from_library(reinterpret_cast<any_function>(mi_malloc_small), work.library);
    return play<pointer_store>(work);
}
