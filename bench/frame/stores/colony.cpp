/* A plf::colony for each worker. */
#define NDEBUG
#include "../game.hpp"

#include <plf_colony.h>

template <class Bullet>
class colony_store : public basic_store
{
public:
    using basic_store::basic_store;

    template <class Step>
    void update(Step step)
    {
        for (auto each = bullets_.begin(), end = bullets_.end(); each != end;) {
            if (step(*each)) {
                ++each;
            } else {
                each = bullets_.erase(each);
                end = bullets_.end();
            }
        }
    }

    void spawn(const Bullet &made, uint32_t /* life */)
    {
        bullets_.insert(made);
    }

private:
    plf::colony<Bullet> bullets_;
};

int main()
{
    return play<colony_store>(receive_job());
}
