/* An EnTT registry for each worker, without assertions or signals. Debian does not package EnTT, so
 * where it is missing this file is empty, and only the linter reads it. */
#if __has_include(<entt/entity/registry.hpp>)

#define NDEBUG
#define ENTT_NO_MIXIN
#include "../game.hpp"

#include <entt/entity/registry.hpp>

/* A registry and its only storage, which is faster to use directly than through a view. */
template <class Component>
class components
{
public:
    entt::entity add(const Component &value)
    {
        entt::entity made = registry.create();
        storage.emplace(made, value);
        return made;
    }

    entt::registry registry;
    entt::storage_for_t<Component> &storage = registry.storage<Component>();
};

class entt_enemies
{
public:
    uint64_t add(enemy value)
    {
        return entt::to_integral(enemies_.add(value));
    }

    void remove(uint64_t handle)
    {
        enemies_.registry.destroy(static_cast<entt::entity>(handle));
    }

    const enemy *find(uint64_t handle) const
    {
        auto wanted = static_cast<entt::entity>(handle);
        return enemies_.storage.contains(wanted) ? &enemies_.storage.get(wanted) : nullptr;
    }

private:
    components<enemy> enemies_;
};

template <class Bullet>
class entt_store : public basic_store
{
public:
    using enemies = entt_enemies;

    entt_store(size_t /* worker */, size_t /* workers */)
    {
    }

    /* EnTT iterates from the back, so destroying the current entity is allowed. */
    template <class Step>
    void update(Step step)
    {
        for (auto [entity, each] : bullets_.storage.each())
            if (!step(each))
                bullets_.registry.destroy(entity);
    }

    void spawn(const Bullet &made, uint32_t /* life */)
    {
        REQUIRE(bullets_.storage.size() < entt::entt_traits<entt::entity>::entity_mask);
        bullets_.add(made);
    }

private:
    components<Bullet> bullets_;
};

int main()
{
    return play<entt_store>(receive_job());
}

#endif
