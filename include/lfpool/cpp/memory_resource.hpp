/* A std::pmr resource over size classes, where the standard library has std::pmr. */
#ifndef LFPOOL_CPP_MEMORY_RESOURCE_HPP
#define LFPOOL_CPP_MEMORY_RESOURCE_HPP

#if __has_include(<memory_resource>)
#include <memory_resource>
#endif

#include "size_classes.hpp"

#ifdef __cpp_lib_memory_resource

namespace lfp
{

/* Serves small requests from size classes of its own, and passes the rest to `upstream`, which must
 * outlive it. Its destructor frees the pools, but not what `upstream` gave.
 * Threads: any, at any time, if `upstream` allows that too. */
class memory_resource final : public std::pmr::memory_resource
{
public:
    memory_resource() noexcept = default;
    explicit memory_resource(std::pmr::memory_resource *upstream) noexcept : upstream_(upstream)
    {
    }
    ~memory_resource() override
    {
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
    void *do_allocate(std::size_t size, std::size_t alignment) override
    {
        if (LFPOOL_UNLIKELY(!size_classes::covers(size, alignment)))
            return upstream_->allocate(size, alignment);
        return classes_.allocate(size);
    }
    void do_deallocate(void *block, std::size_t size, std::size_t alignment) override
    {
        if (LFPOOL_UNLIKELY(!size_classes::covers(size, alignment)))
            upstream_->deallocate(block, size, alignment);
        else
            classes_.deallocate(block, size);
    }
    bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override
    {
        return this == &other;
    }

    std::pmr::memory_resource *upstream_ = std::pmr::get_default_resource();
    size_classes classes_;
};

} // namespace lfp

#endif

#endif
