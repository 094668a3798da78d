/* The allocator, the memory resource, and the base class for `new`. */
#include <algorithm>
#include <cstring>
#include <list>
#include <map>
#include <numeric>
#include <string>
#include <unordered_map>
#include <vector>

#include <dlfcn.h>
#include <sys/resource.h>

#include "module.hpp"
#include "support.hpp"

namespace
{

/* An upstream that counts what it has out. */
struct counting_resource : std::pmr::memory_resource {
    std::atomic<int> blocks{0};
    std::atomic<std::size_t> bytes{0};

    void *do_allocate(std::size_t size, std::size_t alignment) override
    {
        blocks++;
        bytes += size;
        return std::pmr::new_delete_resource()->allocate(size, alignment);
    }
    void do_deallocate(void *block, std::size_t size, std::size_t alignment) override
    {
        blocks--;
        bytes -= size;
        std::pmr::new_delete_resource()->deallocate(block, size, alignment);
    }
    bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override
    {
        return this == &other;
    }
};

/* It writes every byte, so that a block that is too small shows. */
template <std::size_t Size, std::size_t Alignment = 1>
struct alignas(Alignment) blob : lfp::pooled {
    unsigned char bytes[Size];

    explicit blob(bool fails = false)
    {
        std::memset(bytes, 0xff, Size);
        if (fails)
            throw refusal();
    }
};

/* Each form of `new`, with a constructor that succeeds and with one that throws. */
template <class Blob>
void check_new_and_delete(std::uint64_t pooled_blocks)
{
    std::unique_ptr<Blob> plain(new Blob), careful(new (std::nothrow) Blob);
    ck_assert(is_aligned(plain.get(), alignof(Blob)) && is_aligned(careful.get(), alignof(Blob)));
    ck_assert(throws_a<refusal>([] { delete new Blob(true); }));
    ck_assert(throws_a<refusal>([] { delete new (std::nothrow) Blob(true); }));
    ck_assert_uint_eq(global_blocks(), pooled_blocks);
    plain.reset();
    careful.reset();
    ck_assert_uint_eq(global_blocks(), 0);
    ck_assert_uint_eq(lfp::size_classes::global().stats().refused_releases, 0);
}

/* Its type is incomplete where it names the allocator. */
struct tree {
    std::list<tree, lfp::allocator<tree>> children;
};

/* MODULES is the directory of module.so and its copy. */
void *open_module(const char *file, int how = 0)
{
    return dlopen((std::string(MODULES "/") + file).c_str(), RTLD_NOW | RTLD_LOCAL | how);
}

const module_api &calls_of(void *module)
{
    REQUIRE(module);
    return *static_cast<const module_api *>(dlsym(module, "module_calls"));
}

} // namespace

TEST(the_resource_serves_every_small_size_with_blocks_that_do_not_overlap)
{
    const std::size_t largest = 1032;
    counting_resource upstream;
    lfp::memory_resource resource(&upstream);
    std::vector<unsigned char *> blocks;
    for (std::size_t size = 0; size <= largest; size++) {
        blocks.push_back(static_cast<unsigned char *>(resource.allocate(size, 16)));
        REQUIRE(is_aligned(blocks[size], 16));
        std::fill_n(blocks[size], size, static_cast<unsigned char>(size));
    }
    ck_assert(upstream.blocks == 0 && resource.stats().in_use == largest + 1);
    for (std::size_t size = 0; size <= largest; size++) {
        auto is_intact = [size](unsigned char byte) { return byte == size % 256; };
        REQUIRE(std::all_of(blocks[size], blocks[size] + size, is_intact));
        resource.deallocate(blocks[size], size, 16);
    }
    ck_assert(resource.stats().in_use == 0 && resource.stats().refused_releases == 0);
}

TEST(large_and_over_aligned_requests_go_upstream)
{
    counting_resource upstream;
    lfp::memory_resource resource(&upstream);
    void *large = resource.allocate(1033, 8), *aligned = resource.allocate(32, 32);
    ck_assert(upstream.blocks == 2 && resource.stats().acquires == 0 && is_aligned(aligned, 32));
    resource.deallocate(large, 1033, 8);
    resource.deallocate(aligned, 32, 32);
    ck_assert_int_eq(upstream.blocks, 0);
    ck_assert_ptr_eq(resource.upstream_resource(), &upstream);
    ck_assert_ptr_eq(lfp::memory_resource().upstream_resource(), std::pmr::get_default_resource());
}

TEST(the_end_of_a_resource_frees_what_it_took_from_upstream)
{
    counting_resource upstream;
    {
        lfp::memory_resource level(&upstream);
        on_threads(4, [&level](std::size_t) {
            for (std::size_t i = 0; i < 100; i++) {
                std::size_t size = 1033 + i, alignment = std::size_t{1} << i % 8;
                void *block = std::memset(level.allocate(size, alignment), 0xff, size);
                REQUIRE(is_aligned(block, alignment));
                if (i % 2)
                    level.deallocate(block, size, alignment);
            }
        });
        ck_assert_int_eq(upstream.blocks, 200);
        level.release();
        ck_assert(upstream.blocks == 0 && is_aligned(level.allocate(1, 64), 64));
    }
    ck_assert(upstream.blocks == 0 && upstream.bytes == 0);
}

TEST(a_resource_refuses_a_block_of_another_resource_or_class)
{
    hide_stderr();
    lfp::memory_resource one, other;
    ck_assert(one == one && one != other); // NOLINT(misc-redundant-expression)
    void *block = one.allocate(24);
    other.deallocate(block, 24);
    one.deallocate(block, 100);
    ck_assert(other.stats().refused_releases == 1 && one.stats().refused_releases == 1);
    ck_assert_uint_eq(one.stats().in_use, 1);
}

TEST(size_classes_give_memory_back_and_start_afresh)
{
    lfp::memory_resource resource;
    std::pmr::list<int>(100000, &resource).clear();
    ck_assert_uint_ge(resource.stats().total, 100000);
    ck_assert_uint_gt(resource.classes().trim(), 100000 * sizeof(int));
    resource.classes().release();
    ck_assert_uint_eq(resource.stats().bytes, 0);
    std::pmr::vector<std::pmr::string> words({"a string too long to lie in place"}, &resource);
    ck_assert_uint_eq(resource.stats().in_use, 2);
}

TEST(threads_that_race_to_use_a_class_first_share_one_pool)
{
    const std::size_t threads = 4, sizes = 64;
    lfp::memory_resource resource;
    void *blocks[threads][sizes];
    on_threads(threads, [&](std::size_t self) {
        for (std::size_t i = 0; i < sizes; i++) {
            rendezvous();
            blocks[self][i] = resource.allocate(16 * i);
        }
        rendezvous();
        for (std::size_t i = 0; i < sizes; i++)
            resource.deallocate(blocks[(self + 1) % threads][i], 16 * i);
    });
    lfpool_stats stats = resource.stats();
    ck_assert(stats.acquires == threads * sizes && stats.in_use == 0 && !stats.refused_releases);
}

TEST(node_containers_take_one_block_for_each_node)
{
    using entry = std::pair<const int, int>;
    {
        number_list list(100);
        std::map<int, int, std::less<>, lfp::allocator<entry>> map = {{1, 2}, {3, 4}};
        tree root;
        root.children.emplace_back().children.emplace_back();
        ck_assert_uint_eq(global_blocks(), 104);

        number_list copy = list;
        list.splice(list.end(), copy);
        on_threads(1, [&list](std::size_t) { list.clear(); });
        ck_assert_uint_eq(global_blocks(), 4);

        std::unordered_map<int, int, std::hash<int>, std::equal_to<>, lfp::allocator<entry>> table;
        for (int i = 0; i < 1000; i++)
            table[i] = i;
        ck_assert(table.at(999) == 999 && global_blocks() == 1004);
    }
    ck_assert_uint_eq(global_blocks(), 0);
}

TEST(the_allocator_passes_on_what_is_large_or_over_aligned)
{
    std::vector<int, lfp::allocator<int>> numbers;
    for (int i = 1; i <= 1000; i++)
        numbers.push_back(i);
    ck_assert_int_eq(std::accumulate(numbers.begin(), numbers.end(), 0), 500500);
    std::list<blob<1, 64>, lfp::allocator<blob<1, 64>>> lines(3);
    for (const auto &line : lines)
        ck_assert(is_aligned(&line, 64));
    ck_assert_uint_eq(global_blocks(), 0);
}

TEST(a_count_whose_size_overflows_is_refused)
{
    volatile std::size_t wraps_to_eight = SIZE_MAX / 8 + 2;
    lfp::allocator<std::uint64_t> words;
    ck_assert(throws_a<std::bad_alloc>([&] { (void)words.allocate(wraps_to_eight); }));
}

TEST(a_shared_pointer_keeps_its_block_until_the_last_weak_one_goes)
{
    census counts;
    auto strong = std::allocate_shared<counted>(lfp::allocator<counted>(), counts);
    std::weak_ptr<counted> weak = strong;
    on_threads(1, [&strong](std::size_t) { strong.reset(); });
    ck_assert(counts.destroyed == 1 && global_blocks() == 1);
    weak.reset();
    ck_assert_uint_eq(global_blocks(), 0);
}

TEST(new_and_delete_use_a_pool_where_a_class_covers_the_object)
{
    check_new_and_delete<blob<1>>(2);
    check_new_and_delete<blob<16, 16>>(2);
    check_new_and_delete<blob<17>>(2);
    check_new_and_delete<blob<1024>>(2);
    check_new_and_delete<blob<1033>>(0);
    check_new_and_delete<blob<8, 256>>(0);
}

TEST(one_delete_serves_a_small_object_that_was_given_an_alignment)
{
    void *block = lfp::pooled::operator new (8, std::align_val_t{128});
    ck_assert(is_aligned(block, 128));
    lfp::pooled::operator delete(block, 8);
    ck_assert_uint_eq(lfp::size_classes::global().stats().refused_releases, 0);
}

TEST(deallocating_null_does_nothing)
{
    number_list warms_the_cache(1);
    auto warms_another = std::make_unique<blob<8>>();
    lfp::allocator<blob<24>>().deallocate(nullptr, 1);
    blob<8>::operator delete(nullptr, sizeof(blob<8>));
    ck_assert(global_blocks() == 2 && lfp::size_classes::global().stats().refused_releases == 0);
}

TEST(a_second_delete_is_refused)
{
    hide_stderr();
    void *volatile block = lfp::pooled::operator new(8);
    lfp::pooled::operator delete(block, 8);
    lfp::pooled::operator delete(block, 8); // NOLINT(clang-analyzer-cplusplus.NewDelete)
    ck_assert(global_blocks() == 0 && lfp::size_classes::global().stats().refused_releases == 1);
}

/* A thread that has no cache yet takes the slow path, which could read the damaged address. */
TEST(an_object_that_overran_its_end_is_still_deleted)
{
    void *block = lfp::pooled::operator new(8);
    std::memset(block, 0xff, 16);
    on_threads(1, [block](std::size_t) { lfp::pooled::operator delete(block, 8); });
    ck_assert_uint_eq(global_blocks(), 0);
}

TEST(delete_through_a_second_base_finds_the_whole_object)
{
    struct named {
        virtual ~named() = default;
        std::string name = std::string(100, 'x');
    };
    struct both : named, message {
    };
    std::unique_ptr<message> second = std::make_unique<both>();
    std::unique_ptr<message[]> array(new message[3]);
    ck_assert_uint_eq(global_blocks(), 1);
    second.reset();
    ck_assert_uint_eq(global_blocks(), 0);
}

TEST(objects_and_containers_go_back_to_the_module_that_allocated_them)
{
    const module_api &plugin = calls_of(open_module("module.so"));
    std::unique_ptr<message> theirs(plugin.make_message());
    number_list numbers(1);
    numbers = plugin.make_list(10);
    ck_assert(numbers.get_allocator() != lfp::allocator<int>());
    ck_assert(plugin.blocks() == 11 && global_blocks() == 0);
    plugin.delete_message(new message);
    theirs.reset();
    numbers.clear();
    ck_assert(plugin.blocks() == 0 && global_blocks() == 0);
}

TEST(a_plugin_that_used_the_adapters_unloads_and_leaves_the_objects_of_another_alone)
{
    void *leaving = open_module("module_copy.so");
    const module_api &stays = calls_of(open_module("module.so")), &leaves = calls_of(leaving);
    number_list kept = stays.make_list(1000);
    delete leaves.make_message();
    ck_assert(leaves.make_list(10).size() == 10);
    ck_assert(stays.blocks() == 1000 && leaves.blocks() == 0);

    leaves.stop();
    ck_assert(dlclose(leaving) == 0 && !open_module("module_copy.so", RTLD_NOLOAD));
    ck_assert_int_eq(std::accumulate(kept.begin(), kept.end(), 0), 1000);
}

/* A sanitizer needs address space of its own. */
#ifndef SANITIZED
TEST(running_out_of_memory_throws_and_loses_nothing)
{
    lfp::memory_resource resource;
    number_list numbers;
    rlimit roomy;
    REQUIRE(getrlimit(RLIMIT_AS, &roomy) == 0);
    rlimit tight = {0, roomy.rlim_max};
    REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0);

    REQUIRE(throws_a<std::bad_alloc>([&] {
        for (;;)
            numbers.push_back(0);
    }));
    REQUIRE(throws_a<std::bad_alloc>([&] {
        for (;;)
            (void)resource.allocate(500);
    }));
    std::uint64_t objects = 0;
    while (new (std::nothrow) blob<1000>)
        objects++;
    REQUIRE(throws_a<std::bad_alloc>([] { (void)std::make_unique<blob<1000>>(); }));
    REQUIRE(!lfp::pooled_nothrow_promise::operator new(1000));

    REQUIRE(setrlimit(RLIMIT_AS, &roomy) == 0);
    numbers.push_back(0);
    ck_assert_uint_eq(global_blocks(), numbers.size() + objects);
}
#endif
