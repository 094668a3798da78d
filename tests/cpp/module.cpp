/* The plugin that module.hpp describes. */
#include "module.hpp"

extern const module_api module_calls;
constexpr module_api module_calls = {
    [] { return new message; },
    /* By parts, as a virtual destructor would call the operator delete of the object's own module.
     */
    [](message *doomed) {
        doomed->~message();
        message::operator delete(doomed, sizeof *doomed);
    },
    [](std::size_t length) { return number_list(length, 1); },
    [] { return lfp::size_classes::global().stats().in_use; },
    [] { lfp::size_classes::global().release(); },
};
