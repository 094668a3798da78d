/* What the C++ tests share. */
#ifndef TESTS_CPP_SUPPORT_HPP
#define TESTS_CPP_SUPPORT_HPP

#include <atomic>
#include <cstdio>
#include <vector>

#include <lfpool/lfpool.hpp>

#include "../support/crew.h"

extern "C" {
#include "../harness.h"
}

/* The harness declares each test before it defines it, in a way that only C allows. */
#undef TEST
#define TEST(name)                                                                                 \
    static void name(int);                                                                         \
    __attribute__((constructor)) static void register_##name()                                     \
    {                                                                                              \
        static const TTest test = {#name, name, __FILE__, __LINE__};                               \
        register_test(__FILE__, &test, 1, nullptr);                                                \
    }                                                                                              \
    static void name(int)

struct census {
    std::atomic<int> constructed{0}, destroyed{0};
};

/* Can be neither copied nor moved, so a pool has to build it in place. */
class counted
{
public:
    explicit counted(census &counts) : counts_(counts)
    {
        counts_.constructed++;
    }
    counted(const counted &) = delete;
    counted &operator=(const counted &) = delete;
    ~counted()
    {
        counts_.destroyed++;
    }

private:
    census &counts_;
};

struct point {
    int x, y;
};

inline lfp::config capped(std::size_t max_objects, std::uint64_t lifetime = 0)
{
    lfp::config config;
    config.max_objects = max_objects;
    config.lifetime = lifetime;
    return config;
}

/* These three take a pool or a set. */
template <class Pool>
std::vector<char> snapshot_of(Pool &pool)
{
    std::vector<char> bytes(pool.snapshot_size());
    ck_assert_int_eq(pool.snapshot(bytes.data(), bytes.size()), LFPOOL_OK);
    return bytes;
}

template <class Pool>
std::uint64_t checksum_of(Pool &pool)
{
    std::vector<char> bytes = snapshot_of(pool);
    return lfp::snapshot_checksum(bytes.data(), bytes.size());
}

template <class Pool>
bool restores(Pool &pool, const std::vector<char> &bytes)
{
    return pool.restore(bytes.data(), bytes.size()) == LFPOOL_OK;
}

/* Runs `job(index)` on `count` threads at once. */
template <class Job>
void on_threads(std::size_t count, Job job)
{
    run_threads(
        count, [](std::size_t index, void *context) { (*static_cast<Job *>(context))(index); },
        &job);
}

/* Whether `action` throws an `Exception`. */
#ifdef __cpp_exceptions
template <class Exception, class Action>
bool throws_a(Action action)
{
    try {
        action();
    } catch (const Exception &) {
        return true;
    }
    return false;
}
#endif

/* For a test whose misuse would print a line, which looks like a failure. */
inline void hide_stderr()
{
    REQUIRE(std::freopen("/dev/null", "w", stderr));
}

struct refusal {
};

/* Volatile, or the compiler would take the alignment from the pointer's type. */
inline bool is_aligned(const void *block, std::size_t alignment)
{
    volatile auto address = reinterpret_cast<std::uintptr_t>(block);
    return address != 0 && address % alignment == 0;
}

inline std::uint64_t global_blocks()
{
    return lfp::size_classes::global().stats().in_use;
}

#endif
