/* The shared object that module.hpp describes. */
#include "module.hpp"

message *module_make_message()
{
    return new message;
}

/* By parts, as a virtual destructor would call the operator delete of the object's own module. */
void module_delete(message *doomed)
{
    doomed->~message();
    message::operator delete(doomed, sizeof *doomed);
}

number_list module_make_list(std::size_t length)
{
    return number_list(length);
}

std::uint64_t module_blocks()
{
    return lfp::size_classes::global().stats().in_use;
}
