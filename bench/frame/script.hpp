/* The bullets of the frame suite, and the script that says which are launched in each frame. It is
 * written before the clock starts, and is the same for every store. */
#ifndef BENCH_SCRIPT_HPP
#define BENCH_SCRIPT_HPP

#include "../protocol.h"

#include <array>
#include <vector>

/* A bullet is out of range when x reaches zero, and hits when y does. Its speeds are multiples of a
 * quarter, so the sums are exact, and its launch can fix the frame of either event. */
struct motion {
    float x, y, speed_x, speed_y;
};

template <class Rest>
struct projectile : motion {
    using rest_type = Rest;
    Rest rest;
};

struct guidance {
    uint64_t target; /* an enemy's handle */
    uint64_t spare;
};

template <size_t Size>
using bullet = projectile<std::array<uint64_t, (Size - sizeof(motion)) / sizeof(uint64_t)>>;
using missile = projectile<guidance>;

struct enemy {
    float x, y;
};

struct launch {
    motion start;
    uint32_t life; /* how many moves take it out of range */
};

struct launches {
    const launch *first, *last;
};

class script
{
public:
    explicit script(const job &work);

    /* One worker's share of what is launched in a frame: an even one, unless there is one emitter.
     */
    launches share(size_t frame, size_t worker, size_t workers) const;

    /* How many frames bring a store to its steady state. */
    size_t warm_up_frames() const;

    /* How many frames a sample takes. It is the same for every store, as the checksum must be. */
    size_t sample_frames() const;

private:
    void write_stream(size_t live, size_t pause);
    void write_trace(const char *path, size_t percent);
    void write_survivors(size_t live, size_t occupancy);

    std::vector<launch> launches_;
    std::vector<size_t> frame_starts_ = {0}; /* indices into launches_, and then its size */
    bool repeats_ = true, has_one_emitter_;
    size_t cycle_ = 1; /* the frames over which the population rises and falls */
    size_t wanted_frames_;
};

#endif
