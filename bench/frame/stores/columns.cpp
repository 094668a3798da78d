/* Hand-written columns for each worker, in which the last row fills each hole. There are no
 * handles, and nothing is shared. It is the limit for any store. */
#include "../game.hpp"

template <class Bullet>
class column_store : public basic_store
{
public:
    using basic_store::basic_store;
    static constexpr bool has_columns = true;

    /* Backwards, so that each hole is filled by a row that has moved, while both are in cache. */
    template <class Step>
    void update(Step step)
    {
        uint8_t ends[run_length];
        uint32_t holes[run_length];
        for (size_t end = count_, first; end > 0; end = first) {
            first = (end - 1) / run_length * run_length;
            size_t hole_count = 0;
            step(rows_.from(first), end - first, ends,
                 [&](size_t row) { holes[hole_count++] = static_cast<uint32_t>(first + row); });
            while (hole_count > 0)
                rows_.set(holes[--hole_count], rows_.get(--count_));
        }
    }

    void spawn(const Bullet &made, uint32_t /* life */)
    {
        if (count_ == rest_.size())
            grow();
        rows_.set(count_++, made);
    }

private:
    static constexpr size_t run_length = 1024;
    static constexpr size_t skew = 144; /* keeps the columns out of each other's cache sets */

    __attribute__((noinline)) void grow()
    {
        size_t capacity = 2 * count_ + skew;
        std::vector<float> floats(4 * capacity);
        std::vector<typename Bullet::rest_type> rest(capacity);
        float *x = floats.data();
        columns<Bullet> grown{x, x + capacity, x + 2 * capacity, x + 3 * capacity, rest.data()};
        for (size_t row = 0; row < count_; row++)
            grown.set(row, rows_.get(row));
        rows_ = grown;
        floats_.swap(floats);
        rest_.swap(rest);
    }

    columns<Bullet> rows_ = {};
    size_t count_ = 0;
    std::vector<float> floats_;
    std::vector<typename Bullet::rest_type> rest_;
};

int main()
{
    return play<column_store>(receive_job());
}
