/* A std::pmr resource over size classes, where the standard library has std::pmr. */
#ifndef LFPOOL_CPP_MEMORY_RESOURCE_HPP
#define LFPOOL_CPP_MEMORY_RESOURCE_HPP

#include <cstring>
#if __has_include(<memory_resource>)
#include <memory_resource>
#endif

#include "size_classes.hpp"

#ifdef __cpp_lib_memory_resource

namespace lfp
{

/* Serves small requests from size classes of its own, and passes the rest to `upstream`, which must
 * outlive it. Its destructor frees every block, as those of the standard's pool resources do.
 * Threads: any, at any time, if `upstream` allows that too, except beside release(). */
class memory_resource final : public std::pmr::memory_resource
{
public:
    memory_resource() noexcept = default;
    explicit memory_resource(std::pmr::memory_resource *upstream) noexcept : upstream_(upstream)
    {
    }
    ~memory_resource() override
    {
        release();
    }

    /* Frees every block, in use or not. A later request starts afresh. */
    void release() noexcept
    {
        records_.for_each_pool([this](lfpool *each) {
            lfpool_cursor cursor = lfpool_iterate(each, 0, 1);
            while (const auto *left = static_cast<const record *>(lfpool_next(&cursor)))
                upstream_->deallocate(left->block, left->size, left->alignment);
        });
        records_.release();
        classes_.release();
    }

    std::pmr::memory_resource *upstream_resource() const noexcept
    {
        return upstream_;
    }
    size_classes &classes() noexcept
    {
        return classes_;
    }
    lfpool_stats stats() const noexcept
    {
        return classes_.stats();
    }

private:
    /* What was asked of `upstream`. The block ends with the address of its record. Records come
     * from a pool, which can list them and takes no lock. */
    struct record {
        void *block;
        std::size_t size, alignment;
    };

    LFPOOL_OUT_OF_LINE void *allocate_upstream(std::size_t size, std::size_t alignment)
    {
        std::size_t whole = detail::with_address(size);
        void *block = upstream_->allocate(whole, alignment);
        void *place = records_.try_allocate(sizeof(record));
        if (!place)
            upstream_->deallocate(block, whole, alignment);
        ::new (detail::throw_if_null(place)) record{block, whole, alignment};
        std::memcpy(static_cast<char *>(block) + size, &place, sizeof place);
        return block;
    }
    LFPOOL_OUT_OF_LINE void deallocate_upstream(void *block, std::size_t size,
                                                std::size_t alignment)
    {
        void *place;
        std::memcpy(&place, static_cast<char *>(block) + size, sizeof place);
        records_.deallocate_slowly(place, sizeof(record));
        upstream_->deallocate(block, detail::with_address(size), alignment);
    }

    void *do_allocate(std::size_t size, std::size_t alignment) override
    {
        if (LFPOOL_UNLIKELY(!size_classes::covers(size, alignment)))
            return allocate_upstream(size, alignment);
        return classes_.allocate(size);
    }
    void do_deallocate(void *block, std::size_t size, std::size_t alignment) override
    {
        if (LFPOOL_UNLIKELY(!size_classes::covers(size, alignment)))
            deallocate_upstream(block, size, alignment);
        else
            classes_.deallocate(block, size);
    }
    bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override
    {
        return this == &other;
    }

    std::pmr::memory_resource *upstream_ = std::pmr::get_default_resource();
    size_classes classes_, records_;
};

} // namespace lfp

#endif

#endif
