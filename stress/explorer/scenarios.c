#include "scenarios.h"

/* Four caches with a magazine each. The one free object lies in the second, and then moves up
 * twice, so that each survey can miss it. */
#define JUGGLER                                                                                    \
    "open get2 open put get open put get open put get previous previous put | "                    \
    "next put previous get yield next next put previous get"

/* A magazine holds two objects here, and a cache that is robbed stays shared for one call. */
/* clang-format off */
const scenario scenarios[] = {
    /* The stacks. In each of the first two, a node leaves and returns over a different one. */
    {"aba-magazines", 2, {"| get", "| open get put open get close"}, .initial = 6},
    {"aba-caches", 2, {"open open close close | open get", "| open open close get"}, .initial = 4},
    {"refill-and-spill", 2, {"get2 get2 get | put2 put2 put", "| get get get"}, .initial = 6},
    {"spill-together", 2, {"get2 get2 get2 put2 put2 | put2", "get2 get2 get2 put2 put2 | put"},
     .initial = 12},

    /* Growth. */
    {"grow", 2, {"| get put", "| get get"}, .initial = 0},
    {"grow-new-blocks", 2, {"get | get", "| get2"}, .initial = 1, .has_small_home = true},
    {"grow-to-cap", 2, {"| get", "| get get"}, .cap = 2},
    {"grow-past-need", 3, {"get2 | get", "open | get"}, .initial = 2, .cap = 4},
    {"grow-and-reserve", 2, {"| reserve", "| get2"}, .cap = 3},
    {"grow-and-iterate", 2, {"get | get", "| iterate"}, .initial = 1, .has_small_home = true},
    {"grow-prefab", 2, {"get | get put", "| get put"}, .initial = 1, .has_small_home = true,
     .is_prefab = true},
    {"construct-fails", 2, {"| break get", "| get get"}, .initial = 0},
    {"construct-fails-at-cap", 2, {"open | break get", "open | get get"}, .cap = 2},
    {"claim-abandoned", 2, {"get2 break break | get", "open | get"}, .initial = 2, .cap = 4},
    {"more-caches", 2, {"starve feed | open", "| open", "| stats"}, .initial = 4},
    {"more-magazines", 2, {"get hoard | open put get", "get | get", "| stats"},
     .initial = 2, .cap = 2},
    {"more-magazines-held", 2, {"get2 get hoard | open put2 put", "get | stats"},
     .initial = 4, .cap = 4},

    /* Stealing. */
    {"steal-from-pop", 3, {"get2 put2 | get get", "open | get"}, .initial = 2, .cap = 2},
    {"steal-from-push", 3, {"get2 put | put get", "open | get"}, .initial = 2, .cap = 2},
    {"steal-from-churn", 3, {"get put | get put get put", "open | get put"},
     .initial = 2, .cap = 2},
    {"steal-last-object", 2, {"get put | get put", "open | get put"}, .initial = 1, .cap = 1},
    {"steal-from-spill", 2, {"get2 get2 put2 | put put", "open | get get"}, .initial = 4, .cap = 4},
    {"steal-from-refill", 2, {"get2 | get put", "open | get"}, .initial = 4, .cap = 4},
    {"steal-in-bulk", 2, {"get2 put2 | get2 put2", "open | get2 put2"}, .initial = 2, .cap = 2},
    {"steal-from-bulk", 2, {"get2 get put | put2 get2", "open | get"}, .initial = 3, .cap = 3},
    {"steal-with-hooks", 2, {"get put | get put", "open | get put"},
     .initial = 2, .cap = 2, .has_hooks = true},
    {"steal-without-barrier", 3, {"get put | get put get", "open | get put"},
     .initial = 2, .cap = 2, .lacks_barrier = true},
    {"two-thieves", 2, {"get put | get", "open | get", "open | get"}, .initial = 2, .cap = 2},
    {"loan-changes-hands", 2, {"open get put | close", "open | get", "| get put"},
     .initial = 2, .cap = 2},
    {"cache-closes", 2, {"get2 get | put open get close put", "open | get"},
     .initial = 4, .cap = 4},
    {"survey-lent", 2, {JUGGLER, "open | get"}, .initial = 2, .cap = 2},
    {"survey-shared", 2, {JUGGLER, "open | get"}, .initial = 2, .cap = 2, .lacks_barrier = true},
    {"survey-old-loan", 8, {"get2 get2 get put2 put2 | put", "open get2 | get"},
     .initial = 5, .cap = 5, .never_preempts = true},

    /* A racing double release; then a join, and a race for the two entries. */
    {"double-release", 2, {"get share | drop | get", "get | drop | get"}, .initial = 4},
    {"double-release-at-cap", 2, {"get share | drop | get put", "get | drop |", "| | get"},
     .initial = 2, .cap = 2},
    {"double-release-strays", 2, {"get share exit | drop", "get exit starve | drop"}, .initial = 2},
    {"double-release-old-mark", 2,
     {"get share exit | drop", "get | drop | get exit put", "get starve | | get"},
     .initial = 3, .cap = 3},
    {"double-release-sanitized", 2, {"get share | drop", "get | drop"},
     .initial = 4, .has_sanitizer = true},

    /* Handles. */
    {"retire", 3, {"get handle | retire", "| hit", "| timer"}, .initial = 2, .has_hooks = true},
    {"timers", 3, {"get handle | timer", "| timer", "get | retire-own"}, .initial = 4},
    {"retire-without-caches", 3, {"get exit | retire-own", "get exit starve | retire-own"},
     .initial = 2},
    {"advance", 2, {"get retire-own | advance", "| get put get"}, .initial = 2, .cap = 2},

    /* Strays. */
    {"strays", 2, {"get2 exit | put put", "get starve | get get"}, .initial = 3, .cap = 3},
    {"strays-taken-twice", 2, {"get exit | put", "get | get put", "get starve | get"},
     .initial = 3, .cap = 3},
    {"stray-moves", 2, {"get2 exit | put", "get put | get", "open hoard starve | feed get"},
     .initial = 3, .cap = 3},
    {"stray-behind-search", 2,
     {"open | get", "open open get put previous hoard | get put next get"},
     .initial = 2, .cap = 2},

    /* Thread exit. */
    {"reap", 2, {"get put | exit", "open | get"}, .initial = 2},
    {"reap-two", 2, {"get | put exit", "open | get", "get exit"}, .initial = 4},
    {"reap-at-cap", 2, {"get put exit", "| get", "| get"}, .initial = 2, .cap = 2},
    {"reap-and-advance", 2, {"get put exit", "| get put", "| advance"}, .initial = 2},
    {"reuse-seat", 2, {"get put exit", "| get", "| get"}, .initial = 4},
    {"short-threads", 2, {"| get put exit", "| get put exit"}, .initial = 2},
    {"late-destructor", 2, {"get | exit put get", "| get put"}, .initial = 2, .cap = 2},
    {"exit-and-destroy", 3, {"get put | exit", "get | destroy create get put"}, .initial = 2},
    {"exit-and-clear", 2, {"get put | exit", "get | clear get", "| stats"}, .initial = 2},
    {"exit-and-trim", 2, {"get2 put2 | exit", "get | trim get", "| stats"}, .initial = 1},
    {"stats", 2, {"| get put exit", "| stats"}, .initial = 2, .cap = 2},

    /* Iteration makes the depot's magazines dormant. */
    {"lull-and-thief", 3, {"| iterate", "open | get2 get yield iterate"}, .initial = 4, .cap = 4},
    {"wake-and-thief", 2, {"iterate open | get iterate", "open | get2 get iterate"},
     .initial = 4, .cap = 4},
    {"lull-behind-cursor", 4,
     {"open get2 get2 get2 put2 open put2 put2 | close yield close begin",
      "open | get begin yield finish"}, .initial = 6, .cap = 6, .never_preempts = true},
    {"two-lulls", 2, {"| iterate", "open | get iterate"}, .initial = 6},
};
/* clang-format on */

const size_t scenario_count = sizeof scenarios / sizeof *scenarios;
