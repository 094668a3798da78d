/* Plays BulletML patterns, all at once, and writes each bullet's life to stdout as a trace. */
#include <bulletml/bulletmlparser.h> /* first: the other headers need it */

#include <bulletml/bulletmlparser-tinyxml.h>
#include <bulletml/bulletmlrunner.h>
#include <bulletml/bulletmlrunnerimpl.h>

#include "support.h"
#include "trace.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <vector>

namespace
{

/* Each pattern gets more enemies until a frame has enough work to share among threads. */
constexpr size_t bullets_per_frame = 1000;
constexpr int rest_frames = 10; /* between the end of a pattern and its next start */
constexpr double field_width = 320, field_height = 480;
constexpr double player_x = field_width / 2, player_y = field_height * 0.85;
constexpr double radians_per_degree = M_PI / 180;

double random_fraction()
{
    constexpr size_t steps = 1 << 24;
    return static_cast<double>(random_index(steps)) / steps;
}

struct runner : BulletMLRunner {
    using BulletMLRunner::BulletMLRunner;

    /* isEnd() is true as soon as one of a pattern's parallel actions is over. */
    bool is_over() const
    {
        return std::all_of(impl_.begin(), impl_.end(), [](auto *each) { return each->isEnd(); });
    }
};

/* A bullet or an enemy. Directions are in degrees, clockwise from up. */
struct body {
    double x, y, direction, speed;
    double drift_x = 0, drift_y = 0;
    bool has_vanished = false;
    size_t life = 0; /* a bullet's place in the trace */
    std::unique_ptr<runner> script = nullptr;

    void move()
    {
        x += speed * std::sin(direction * radians_per_degree) + drift_x;
        y -= speed * std::cos(direction * radians_per_degree) - drift_y;
    }

    bool is_gone() const
    {
        return has_vanished || !(x >= 0 && x <= field_width && y >= 0 && y <= field_height);
    }
};

/* One enemy, and the bullets that come of it. */
struct fight {
    double rank; /* the difficulty, from 0 to 1 */
    std::vector<life> &lives;
    uint16_t frame = 0;
    std::vector<std::unique_ptr<body>> bullets = {};

    body &fire(const body &from, double direction, double speed)
    {
        bullets.push_back(std::make_unique<body>(body{from.x, from.y, direction, speed}));
        bullets.back()->life = lives.size();
        lives.push_back({frame, TRACE_FRAMES - 1});
        return *bullets.back();
    }
};

class script : public runner
{
public:
    template <class Source>
    script(Source *source, body &self, fight &in) : runner(source), self_(self), fight_(in)
    {
    }

    double getBulletDirection() override
    {
        return self_.direction;
    }
    double getAimDirection() override
    {
        return std::atan2(player_x - self_.x, self_.y - player_y) / radians_per_degree;
    }
    double getBulletSpeed() override
    {
        return self_.speed;
    }
    double getBulletSpeedX() override
    {
        return self_.drift_x;
    }
    double getBulletSpeedY() override
    {
        return self_.drift_y;
    }
    double getDefaultSpeed() override
    {
        return 1;
    }
    double getRank() override
    {
        return fight_.rank;
    }
    double getRand() override
    {
        return random_fraction();
    }
    int getTurn() override
    {
        return fight_.frame;
    }
    void createSimpleBullet(double direction, double speed) override
    {
        fight_.fire(self_, direction, speed);
    }
    void createBullet(BulletMLState *state, double direction, double speed) override
    {
        body &bullet = fight_.fire(self_, direction, speed);
        bullet.script = std::make_unique<script>(state, bullet, fight_);
    }
    void doVanish() override
    {
        self_.has_vanished = true;
    }
    void doChangeDirection(double direction) override
    {
        self_.direction = direction;
    }
    void doChangeSpeed(double speed) override
    {
        self_.speed = speed;
    }
    void doAccelX(double speed) override
    {
        self_.drift_x = speed;
    }
    void doAccelY(double speed) override
    {
        self_.drift_y = speed;
    }

private:
    body &self_;
    fight &fight_;
};

/* Bullets that are fired meanwhile first move in the next frame. */
void move_bullets(fight &fight)
{
    auto &bullets = fight.bullets;
    for (size_t i = 0, count = bullets.size(); i < count; i++) {
        body &bullet = *bullets[i];
        if (bullet.script)
            bullet.script->run();
        bullet.move();
        if (bullet.is_gone()) {
            fight.lives[bullet.life].death = fight.frame;
            bullets[i] = nullptr;
        }
    }
    bullets.erase(std::remove(bullets.begin(), bullets.end(), nullptr), bullets.end());
}

/* Nothing is fired in the last frame, which ends every life that is left. */
void play(BulletMLParser &pattern, double rank, std::vector<life> &lives)
{
    fight fight{rank, lives};
    body enemy{};
    for (uint32_t start = random_index(60); fight.frame < TRACE_FRAMES - 1; fight.frame++) {
        move_bullets(fight);
        if (fight.frame == start) {
            enemy = {field_width * (0.25 + random_fraction() / 2), field_height / 4, 180, 0};
            enemy.script = std::make_unique<script>(&pattern, enemy, fight);
        }
        if (!enemy.script)
            continue;
        enemy.script->run();
        enemy.move();
        if (enemy.script->is_over() || enemy.is_gone()) {
            enemy.script = nullptr;
            start = fight.frame + rest_frames;
        }
    }
}

std::unique_ptr<BulletMLParser> parse(const char *path)
try {
    auto pattern = std::make_unique<BulletMLParserTinyXML>(path);
    pattern->build();
    return pattern;
} catch (const std::exception &error) {
    die("%s: %s", path, error.what());
}

} // namespace

int main(int argc, char **argv)
{
    std::vector<std::unique_ptr<BulletMLParser>> patterns;
    std::transform(argv + 1, argv + argc, std::back_inserter(patterns), parse);
    std::vector<life> lives;
    while (lives.size() < bullets_per_frame * TRACE_FRAMES) {
        for (auto &pattern : patterns)
            play(*pattern, random_fraction(), lives);
        if (lives.empty())
            die("no pattern fired a bullet: Debian has patterns in noiz2sa-data and rrootage-data");
    }
    std::stable_sort(lives.begin(), lives.end(), [](life a, life b) { return a.birth < b.birth; });
    if (fwrite(lives.data(), sizeof(life), lives.size(), stdout) != lives.size() || fflush(stdout))
        die("cannot write the trace");
    fprintf(stderr, "%d patterns fired %zu bullets\n", argc - 1, lives.size());
}
