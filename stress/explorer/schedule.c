/* The depth-first search of schedule.h. */
#include "schedule.h"

#include <stdlib.h>
#include <string.h>

#include "trace.h"

enum { MOST_TURNS = 64, MOST_OFFERS = 1 << 16 };

static const search *plan; /* NULL in a replay */

static turn turns[MOST_TURNS];
static size_t turn_count, turns_taken;
static unsigned moment, spent;
static bool has_freeze;

/* A stack: each run's offers lie above those of the runs that it branched from. */
static turn offers[MOST_OFFERS];
static size_t offer_count;

const turn *schedule_next_moment(void)
{
    moment++;
    if (turns_taken < turn_count && turns[turns_taken].moment == moment)
        return &turns[turns_taken++];
    return NULL;
}

bool schedule_wants(turn_kind kind)
{
    if (!plan || (turn_count && moment <= turns[turn_count - 1].moment))
        return false;
    if (kind == TURN_FREEZE)
        return plan->freezes && !has_freeze;
    if ((kind == TURN_STALE && plan->freezes) || (kind == TURN_PREEMPT && plan->never_preempts))
        return false;
    return kind == TURN_NEXT || spent < plan->bound;
}

void schedule_offer(turn_kind kind, unsigned value, bool is_new)
{
    EXPECT(offer_count < MOST_OFFERS, "the explorer has no room for more turns");
    offers[offer_count++] = (turn){moment, value, kind, is_new};
}

static void run_schedule(void (*run)(void))
{
    moment = 0;
    turns_taken = 0;
    trace_reset();
    run();
    EXPECT(turns_taken == turn_count, "the run ended before its schedule did");
}

static void tally_turns(void)
{
    spent = 0;
    has_freeze = false;
    for (size_t i = 0; i < turn_count; i++) {
        spent += turns[i].kind == TURN_PREEMPT || turns[i].kind == TURN_STALE;
        has_freeze |= turns[i].kind == TURN_FREEZE;
    }
}

/* Runs the schedule in hand and all that extend it. Returns how many no earlier pass ran. */
static size_t descend(bool is_new) /* NOLINT(misc-no-recursion): MOST_TURNS deep at most */
{
    tally_turns();
    bool counts = has_freeze == plan->freezes;
    if (!is_new && counts && spent == plan->bound)
        return 0;

    size_t first = offer_count, found = is_new && counts;
    run_schedule(plan->run);
    EXPECT(turn_count < MOST_TURNS, "the explorer has no room for a longer schedule");
    while (offer_count > first) {
        turn next = offers[--offer_count];
        turns[turn_count++] = next;
        found += descend(is_new || next.is_new);
        turn_count--;
    }
    return found;
}

size_t schedule_search(const search *wanted)
{
    plan = wanted;
    size_t found = descend(true);
    while (plan->learn())
        found += descend(false);
    plan = NULL;
    return found;
}

bool schedule_replay(const char *text, void (*run)(void))
{
    for (char *end; *text; text = end + (*end == ',')) {
        unsigned at = (unsigned)strtoul(text, &end, 10);
        if (end == text || !*end || !strchr("npsf", *end) || turn_count == MOST_TURNS)
            return false;
        turn_kind kind = (turn_kind)*end;
        turns[turn_count++] = (turn){at, (unsigned)strtoul(end + 1, &end, 10), kind, false};
    }
    run_schedule(run);
    return true;
}

void schedule_print(FILE *stream)
{
    for (size_t i = 0; i < turn_count; i++)
        fprintf(stream, "%s%u%c%u", i ? "," : "", turns[i].moment, turns[i].kind, turns[i].value);
}
