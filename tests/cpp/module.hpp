/* A plugin, built with default visibility. It holds its own copy of the library. */
#ifndef TESTS_CPP_MODULE_HPP
#define TESTS_CPP_MODULE_HPP

#include <list>

#include <lfpool/lfpool.hpp>

struct message : lfp::pooled {
    virtual ~message() = default;
};

using number_list = std::list<int, lfp::allocator<int>>;

/* The plugin exports one of these, as `module_calls`. */
struct module_api {
    message *(*make_message)();
    void (*delete_message)(message *doomed);
    number_list (*make_list)(std::size_t length);
    std::uint64_t (*blocks)();
    void (*stop)();
};

#endif
