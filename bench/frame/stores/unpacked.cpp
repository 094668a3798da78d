/* An entity pool of the default config, whose objects never move. */
#include "../pool_store.hpp"

static lfpool_config entity_config(size_t object_size)
{
    lfpool_config config = {};
    config.object_size = object_size;
    config.entities = true;
    return config;
}

template <class Bullet>
using unpacked_store = struct_store<Bullet, entity_config>;

int main()
{
    return play<unpacked_store>(receive_job());
}
