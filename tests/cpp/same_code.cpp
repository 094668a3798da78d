/* headers.sh compiles this twice, on the C calls and on their C++ twins, and compares them. */
#include <lfpool/lfpool.hpp>

struct point {
    int x, y;
};

#ifdef WITH_CLASSES
#define EITHER(in_c, in_cpp) in_cpp
#else
#define EITHER(in_c, in_cpp) in_c
#endif

using pool = EITHER(lfpool *, lfp::pool<point>);
using cache = EITHER(lfpool_cache *, lfp::cache<point>);

void *acquire(pool &from)
{
    return EITHER(lfpool_acquire(from), from.acquire_for_overwrite());
}

void *acquire(cache &from)
{
    return EITHER(lfpool_cache_acquire(from), from.acquire_for_overwrite());
}

lfpool_result release(pool &to, point *object)
{
    return EITHER(lfpool_release(to, object), to.release(object));
}

lfpool_result release(cache &to, point *object)
{
    return EITHER(lfpool_cache_release(to, object), to.release(object));
}
