/* EnTT for each worker, without assertions or signals: a registry of whole structs, or a storage
 * for each column. Debian does not package EnTT, so where it is missing this file is empty, and
 * only the linter reads it. */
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

    using basic_store::basic_store;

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

/* All the storages change alike, so their rows agree, and a page of each makes a run. */
template <class Bullet>
class entt_column_store : public basic_store
{
public:
    using enemies = entt_enemies;
    using basic_store::basic_store;
    static constexpr bool has_columns = true;

    /* Backwards, so that each hole is filled by a row that has moved, while both are in cache. */
    template <class Step>
    void update(Step step)
    {
        uint8_t ends[page_size];
        entt::entity ended[page_size];
        for (size_t end = x_.size(), first; end > 0; end = first) {
            size_t page = (end - 1) / page_size;
            first = page * page_size;
            entt::entity *last = ended;
            step(columns<Bullet>{x_.raw()[page], y_.raw()[page], speed_x_.raw()[page],
                                 speed_y_.raw()[page], rest_.raw()[page]},
                 end - first, ends, [&](size_t row) { *last++ = x_.data()[first + row]; });
            auto erase = [&](auto &...storages) { (storages.erase(ended, last), ...); };
            erase(x_, y_, speed_x_, speed_y_, rest_, entities_);
        }
    }

    void spawn(const Bullet &made, uint32_t /* life */)
    {
        REQUIRE(x_.size() < entt::entt_traits<entt::entity>::entity_mask);
        entt::entity entity = entities_.generate();
        x_.emplace(entity, made.x);
        y_.emplace(entity, made.y);
        speed_x_.emplace(entity, made.speed_x);
        speed_y_.emplace(entity, made.speed_y);
        rest_.emplace(entity, made.rest);
    }

private:
    static constexpr size_t page_size = ENTT_PACKED_PAGE;

    entt::storage<entt::entity> entities_;
    entt::storage<float> x_, y_, speed_x_, speed_y_;
    entt::storage<typename Bullet::rest_type> rest_;
};

int main()
{
    job work = receive_job();
    return is_same(work.variant, "columns") ? play<entt_column_store>(work)
                                            : play<entt_store>(work);
}

#endif
