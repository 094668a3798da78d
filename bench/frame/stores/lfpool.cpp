/* A packed pool, through the C API: with columns, or with whole structs. */
#include "../pool_store.hpp"

static bool has_parallel_for;

static lfpool_config packed_config(size_t object_size)
{
    lfpool_config config = {};
    config.object_size = object_size;
    config.packed = true;
    config.parallel_for = has_parallel_for ? workers_parallel_for : nullptr;
    return config;
}

/* The object is the rest of the bullet, and each field of its motion is a column. */
template <class Bullet, bool HasTimers, bool SpawnsInPart>
class column_store : public pool_part
{
public:
    using enemies = pooled_enemies<packed_config>;
    static constexpr bool has_columns = true, has_timers = HasTimers;

    explicit column_store(seat place) : pool_part(place, config())
    {
    }

    template <class Step>
    void update(Step step)
    {
        uint8_t ends[LFPOOL_MAX_RUN];
        size_t count;
        spawner_ = iterate();
        while (void *run = lfpool_next_run(&spawner_, &count)) {
            step(columns_of(run), count, ends, [](size_t /* row */) {});
            lfpool_retire_where(pool_, run, ends, count);
        }
    }

    /* The timer has a tick more than the life, as this frame's advance precedes the first move. */
    void spawn(const Bullet &made, uint32_t life)
    {
        void *object = SpawnsInPart ? lfpool_acquire_in(&spawner_) : lfpool_acquire(pool_);
        REQUIRE(object);
        columns_of(object).set(0, made);
        if constexpr (HasTimers)
            lfpool_release_after(pool_, lfpool_handle_of(pool_, object), uint64_t{life} + 1);
    }

private:
    static lfpool_config config()
    {
        static const lfpool_column fields[] = {{"x", sizeof(float), nullptr},
                                               {"y", sizeof(float), nullptr},
                                               {"speed_x", sizeof(float), nullptr},
                                               {"speed_y", sizeof(float), nullptr}};
        lfpool_config result = packed_config(sizeof(typename Bullet::rest_type));
        result.columns = fields;
        result.column_count = COUNT_OF(fields);
        return result;
    }

    columns<Bullet> columns_of(void *object) const
    {
        auto field = [&](size_t column) {
            void *element = lfpool_field(pool_, object, column);
            REQUIRE(element);
            return static_cast<float *>(element);
        };
        return {field(0), field(1), field(2), field(3),
                static_cast<typename Bullet::rest_type *>(object)};
    }
};

template <class Bullet>
using next_store = struct_store<Bullet, packed_config>;

template <class Bullet>
struct run_store : next_store<Bullet> {
    using next_store<Bullet>::next_store;

    template <class Step>
    void update(Step step)
    {
        uint8_t ends[LFPOOL_MAX_RUN];
        size_t count;
        this->spawner_ = this->iterate();
        while (auto *run = static_cast<Bullet *>(lfpool_next_run(&this->spawner_, &count))) {
            std::memset(ends, 0, count);
            for (size_t i = 0, length = count; i < length; i++)
                if (!step(run[i]))
                    ends[i] = 1;
            lfpool_retire_where(this->pool_, run, ends, count);
        }
    }
};

template <class Bullet>
using main_store = column_store<Bullet, false, true>;
template <class Bullet>
using timed_store = column_store<Bullet, true, true>;
template <class Bullet>
using acquiring_store = column_store<Bullet, false, false>;

int main()
{
    job work = receive_job();
    /* Workers that have pools of their own advance them all at once, and so none is free. */
    has_parallel_for = !work.kinds && !is_same(work.variant, "serial");
    if (is_same(work.workload, "rollback"))
        return game<timed_store, bullet<32>, true>::serve(work);
    if (is_same(work.variant, "timers"))
        return play<timed_store>(work);
    if (is_same(work.variant, "acquire"))
        return game<acquiring_store, bullet<32>>::serve(work);
    if (is_same(work.variant, "runs"))
        return play<run_store>(work);
    if (is_same(work.variant, "next"))
        return game<next_store, bullet<32>>::serve(work);
    return play<main_store>(work);
}
