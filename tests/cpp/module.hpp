/* A shared object that stands for a DLL: it has its own copy of the library, and so its own global
 * size classes. */
#ifndef TESTS_CPP_MODULE_HPP
#define TESTS_CPP_MODULE_HPP

#include <list>

#include <lfpool/lfpool.hpp>

struct message : lfp::pooled {
    virtual ~message() = default;
};

using number_list = std::list<int, lfp::allocator<int>>;

#define MODULE_API __attribute__((visibility("default")))

MODULE_API message *module_make_message();
MODULE_API void module_delete(message *doomed);
MODULE_API number_list module_make_list(std::size_t length);
MODULE_API std::uint64_t module_blocks();

#endif
