/* A pool's settings, and the exception that refuses them. */
#ifndef LFPOOL_CPP_CONFIG_HPP
#define LFPOOL_CPP_CONFIG_HPP

#include <exception>

#include "base.hpp"

namespace lfp
{

/* The fields of lfpool_config that the type does not decide. Zero means the default. A plain
 * pool refuses `lifetime`, and `expire` and all after it. */
struct config {
    const char *name = nullptr;
    std::size_t initial_objects = 0;
    std::size_t max_objects = 0;
    std::uint64_t lifetime = 0;
    void *memory = nullptr; /* of as many bytes as the pool's memory_size() asks for */
    std::size_t memory_size = 0;
    void (*on_misuse)(lfpool_result why, const void *object, void *context) = nullptr;
    void *context = nullptr;
    void (*expire)(void *object, void *context) = nullptr;
    std::size_t keep_newest = 0;
    std::uint64_t seed = 0;
    std::uint32_t version = 0;
    void (*migrate)(void *object, const void *stored, std::size_t stored_size,
                    std::uint32_t stored_version, void *context) = nullptr;
    void (*parallel_for)(void (*job)(void *work, std::size_t index), void *work, std::size_t count,
                         void *context) = nullptr;
};

/* Thrown when a pool, a set or a cache cannot be made, and by nothing else. */
class error : public std::exception
{
public:
    explicit error(lfpool_result result) noexcept : result_(result)
    {
    }
    lfpool_result result() const noexcept
    {
        return result_;
    }
    const char *what() const noexcept override
    {
        return lfpool_result_string(result_);
    }

private:
    lfpool_result result_;
};

#ifdef __cpp_exceptions
namespace detail
{
inline void throw_if_failed(lfpool_result result)
{
    if (result != LFPOOL_OK)
        throw error(result);
}
} // namespace detail
#endif

} // namespace lfp

#endif
