/* A packed array for each worker, in which the last bullet fills each hole. Bullets move, so
 * nothing can point to one. It is the limit for a store of whole structs. */
#include "../game.hpp"

template <class Bullet>
class array_store : public basic_store
{
public:
    using basic_store::basic_store;

    template <class Step>
    void update(Step step)
    {
        Bullet *first = bullets_.data(), *end = first + bullets_.size();
        for (Bullet *each = first; each != end;) {
            if (step(*each))
                each++;
            else
                *each = *--end;
        }
        bullets_.resize(static_cast<size_t>(end - first));
    }

    void spawn(const Bullet &made, uint32_t /* life */)
    {
        bullets_.push_back(made);
    }

    void save(size_t slot)
    {
        snapshots_[slot] = bullets_;
    }

    void load(size_t slot)
    {
        bullets_ = snapshots_[slot];
    }

private:
    std::vector<Bullet> bullets_, snapshots_[rollback_frames];
};

int main()
{
    job work = receive_job();
    if (is_same(work.workload, "rollback"))
        return game<array_store, bullet<32>, true>::serve(work);
    return play<array_store>(work);
}
