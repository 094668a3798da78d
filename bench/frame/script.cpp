/* Writes the script of each workload of the frame suite. */
#include "script.hpp"

#include "../support.h"
#include "../trace.h"

#include <algorithm>

namespace
{

constexpr uint32_t shortest_life = 60, longest_life = 180;
constexpr size_t launches_per_hit = 12;
constexpr size_t mean_life = 115; /* a hit comes halfway through a life, on average */
constexpr size_t wave_frames = 120;
constexpr size_t least_sample_frames = 8;
constexpr double guessed_ns_per_bullet = 1;

float random_speed()
{
    return static_cast<float>(1 + random_index(16)) / 4;
}

/* A bullet that hits on move number `hit`, unless its life is shorter. */
launch aimed(uint32_t life, uint32_t hit)
{
    float speed_x = random_speed(), speed_y = random_speed();
    return {
        {-speed_x * static_cast<float>(life), -speed_y * static_cast<float>(hit), speed_x, speed_y},
        life};
}

launch missing(uint32_t life)
{
    return aimed(life, life + 1);
}

launch random_launch()
{
    uint32_t life = shortest_life + random_index(longest_life - shortest_life + 1);
    return random_index(launches_per_hit) ? missing(life) : aimed(life, 1 + random_index(life));
}

/* It flies away from both edges. */
launch endless()
{
    return {{0, 0, -random_speed(), -random_speed()}, UINT32_MAX};
}

} // namespace

script::script(const job &work) : has_one_emitter_(is_same(work.workload, "emitter"))
{
    size_t live = work.live * work.threads;
    if (work.path[0])
        write_trace(work.path, work.occupancy);
    else if (work.occupancy)
        write_survivors(live, work.occupancy);
    else
        write_stream(live, is_same(work.workload, "waves") ? wave_frames : 0);
    double frame_ns = guessed_ns_per_bullet * static_cast<double>(live);
    wanted_frames_ = live ? static_cast<size_t>(work.sample_ns / frame_ns) : 0;
}

/* Launches at the rate that keeps `live` bullets in flight, and then none for `pause` frames. */
void script::write_stream(size_t live, size_t pause)
{
    for (size_t frame = 1; frame <= wave_frames; frame++) {
        while (launches_.size() < frame * live / mean_life)
            launches_.push_back(random_launch());
        frame_starts_.push_back(launches_.size());
    }
    frame_starts_.insert(frame_starts_.end(), pause, launches_.size());
    if (pause)
        cycle_ = wave_frames + pause;
}

void script::write_trace(const char *path, size_t percent)
{
    size_t count;
    const life *next = read_trace(path, &count), *end = next + count;
    cycle_ = TRACE_FRAMES;
    for (size_t frame = 0; frame < cycle_; frame++) {
        for (; next != end && next->birth == frame; next++)
            if (static_cast<size_t>(end - next) % 100 < percent)
                launches_.push_back(missing(static_cast<uint32_t>(next->death - next->birth)));
        frame_starts_.push_back(launches_.size());
    }
}

/* One volley, of which all but `live` end at once and leave holes that nothing fills. */
void script::write_survivors(size_t live, size_t occupancy)
{
    std::vector<uint32_t> order(live * 100 / occupancy);
    shuffle(order.data(), order.size());
    for (uint32_t rank : order)
        launches_.push_back(rank < live ? endless() : missing(1));
    frame_starts_.push_back(launches_.size());
    repeats_ = false;
}

launches script::share(size_t frame, size_t worker, size_t workers) const
{
    size_t length = frame_starts_.size() - 1;
    if (frame >= length && !repeats_)
        return {};
    const size_t *starts = &frame_starts_[frame % length];
    const launch *first = launches_.data() + starts[0];
    size_t count = starts[1] - starts[0];
    if (has_one_emitter_)
        return {first, worker == 0 ? first + count : first};
    return {first + count * worker / workers, first + count * (worker + 1) / workers};
}

size_t script::warm_up_frames() const
{
    return repeats_ ? std::max(cycle_, 2 * wave_frames) : least_sample_frames;
}

size_t script::sample_frames() const
{
    return (std::max(wanted_frames_, least_sample_frames) + cycle_ - 1) / cycle_ * cycle_;
}
