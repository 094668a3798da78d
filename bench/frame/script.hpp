/* The bullets of the frame suite, and the script that says which are launched in each frame. It is
 * written before the clock starts, and is the same for every store. */
#ifndef BENCH_SCRIPT_HPP
#define BENCH_SCRIPT_HPP

#include "../protocol.h"

#include <vector>

/* A bullet is out of range when x reaches zero, and hits when y does. Its speeds are multiples of a
 * quarter, so the sums are exact, and its launch can fix the frame of either event. */
struct motion {
    float x, y, speed_x, speed_y;
};

template <size_t Size>
struct bullet : motion {
    char rest[Size - sizeof(motion)] = {};
};

template <>
struct bullet<sizeof(motion)> : motion {
};

struct missile : motion {
    uint64_t target = 0; /* an enemy's handle */
    uint64_t rest = 0;
};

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

    /* One worker's even share of what is launched in a frame. */
    launches share(size_t frame, size_t worker, size_t workers) const;

    /* How many frames bring a store to its steady state. */
    size_t warm_up_frames() const;

    /* How many frames a sample takes. It is the same for every store, as the checksum must be. */
    size_t sample_frames() const;

private:
    void write_stream(size_t live, size_t pause);
    void write_trace(const char *path);
    void write_survivors(size_t live, size_t occupancy);

    std::vector<launch> launches_;
    std::vector<size_t> frame_starts_ = {0}; /* indices into launches_, and then its size */
    bool repeats_ = true;
    size_t cycle_ = 1; /* the frames over which the population rises and falls */
    size_t wanted_frames_;
};

#endif
