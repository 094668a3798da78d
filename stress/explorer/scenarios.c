/* The table of scenarios. actions.c says what each word of a script does. */
#include "scenarios.h"

/* Four caches with a magazine each. The one free object lies in the second, and then moves up
 * twice, so that each survey can miss it. */
#define JUGGLER                                                                                    \
    "open get2 open put get open put get open put get previous previous put | "                    \
    "next put previous get yield next next put previous get"

#define ENTITIES .is_entities = true
#define LATE ENTITIES, .is_late = true

/* A magazine holds two objects here, or five, and a cache that is robbed stays shared for one call.
 */
/* clang-format off */
const scenario scenarios[] = {
    /* The stacks. In the first, a node leaves and returns over a different one. */
    {"aba", 2, {"stock open | get", "| open get put open get close"}, .initial = 6},
    {"refill-and-spill", 2, {"get2 get2 get | put2 put2 put", "open | get get get"}, .initial = 6},
    {"spill-together", 2, {"get2 get2 get2 put2 put2 | put2", "get2 get2 get2 put2 put2 | put"},
     .initial = 12},

    /* Growth. */
    {"grow", 2, {"open | get put", "open | get get"}, .initial = 0},
    {"grow-by-groups", 2, {"open get2 | get", "open | get"}, .initial = 2, .lacks_construct = true},
    {"grow-to-cap", 2, {"open | get", "open | get get"}, .cap = 2},
    {"grow-past-need", 2, {"get2 | get", "open | get"},
     .initial = 2, .cap = 4, .lacks_construct = true},
    {"grow-unseen", 6, {"get2 | get", "open | get"},
     .initial = 2, .cap = 4, .never_preempts = true},
    {"search-passed-unseen", 6,
     {"enlarge open open get2 get2 previous | get next get", "exit | get"},
     .initial = 4, .cap = 8, .lacks_barrier = true, .never_preempts = true},
    {"grow-and-reserve", 2, {"| reserve", "open | get2"}, .cap = 3},
    {"grow-and-iterate", 2, {"get | get", "| iterate"}, .initial = 1},
    {"grow-prefab", 2, {"get | get put", "open | get put"}, .initial = 1, .is_prefab = true},
    {"construct-fails", 2, {"open | break get", "open | get get"}, .initial = 0},
    {"construct-fails-at-cap", 2, {"open | break get", "open | get get"}, .cap = 2},
    {"claim-given-back", 2, {"get2 break break | get", "open | get"}, .initial = 2, .cap = 4},
    {"more-magazines", 2, {"get | open put get", "get hoard | get", "| stats"},
     .initial = 2, .cap = 2},
    {"more-magazines-held", 2, {"get2 get | open put2 put", "get hoard | stats"},
     .initial = 4, .cap = 4},

    /* Stealing. */
    {"steal-from-pop", 3, {"get2 put2 | get get", "open | get"}, .initial = 2, .cap = 2},
    {"steal-from-push", 3, {"get2 put | put get", "open | get"}, .initial = 2, .cap = 2},
    {"steal-from-churn", 3, {"get put | get put get put", "open | get put"},
     .initial = 2, .cap = 2},
    {"steal-last-object", 2, {"get put | get put", "open | get put"}, .initial = 1, .cap = 1},
    {"steal-from-spill", 2, {"get2 get2 put2 | put put", "open | get get"}, .initial = 4, .cap = 4},
    {"steal-from-refill", 2, {"get2 | get put", "open | get"}, .initial = 4, .cap = 4},
    {"steal-from-depot", 2, {"stock get2 | get put", "open | get"}, .initial = 4, .cap = 4},
    {"steal-from-enlarging", 2, {"get2 get2 put2 enlarge | put put", "open | get get"},
     .initial = 4, .cap = 4},
    {"steal-in-bulk", 2, {"get2 put2 | get2 put2", "open | get2 put2"}, .initial = 2, .cap = 2},
    {"steal-from-bulk", 2, {"get2 get put | put2 get2", "open | get"}, .initial = 3, .cap = 3},
    {"steal-with-hooks", 2, {"get put | get put", "open | get put"},
     .initial = 2, .cap = 2, .has_hooks = true},
    {"steal-without-barrier", 3, {"get put | get put get", "open | get put"},
     .initial = 2, .cap = 2, .lacks_barrier = true},
    {"two-thieves", 2, {"get put | get", "open | get", "open | get"}, .initial = 2, .cap = 2},
    {"magazine-changes-hands", 2, {"open get put | close", "open | get", "| get put"},
     .initial = 2, .cap = 2},
    {"cache-closes", 2, {"get2 get | put open get close put", "open | get"},
     .initial = 4, .cap = 4},
    {"survey-private", 2, {JUGGLER, "open | get"}, .initial = 2, .cap = 2},
    {"survey-shared", 2, {JUGGLER, "open | get"}, .initial = 2, .cap = 2, .lacks_barrier = true},
    {"survey-old-counters", 8, {"get2 get2 get put2 put2 | put", "open get2 | get"},
     .initial = 5, .cap = 5, .never_preempts = true},

    /* Calls without a cache or a magazine, which go straight to the slots. */
    {"no-cache", 2, {"get2 exit | put put", "get exit | get get"}, .initial = 3, .cap = 3},
    {"no-magazine", 2, {"open | get", "open open get put previous hoard | get put next get"},
     .initial = 2, .cap = 2},
    {"slot-behind-search", 2, {"get2 exit | put", "get put | get", "open hoard | get"},
     .initial = 3, .cap = 3},

    /* A racing double release; then a join, and a race for the two entries. */
    {"double-release", 2, {"get share | drop | get", "get | drop | get"}, .initial = 4},
    {"double-release-at-cap", 2, {"get share | drop | get put", "get | drop |", "| | get"},
     .initial = 2, .cap = 2},
    {"double-release-no-cache", 2, {"get share exit | drop | get", "get | drop | get"},
     .initial = 3, .cap = 3},
    {"double-release-and-trim", 2, {"get share | drop | trim", "get | drop | get"}, .initial = 1},
    {"double-release-sanitized", 2, {"get share | drop", "get | drop"},
     .initial = 4, .has_sanitizer = true},

    /* Trim beside a plain pool's work. */
    {"trim-and-pop", 2, {"get2 put2 | get get", "| trim"}, .initial = 0},
    {"trim-and-push", 2, {"get2 get put | put2", "| trim"}, .initial = 0},
    {"trim-and-enlarge", 2, {"get2 get2 put2 enlarge | put put", "| trim"}, .initial = 0},
    {"trim-and-grow", 2, {"get2 put2 | get2 get", "| trim"}, .lacks_construct = true},
    {"trim-and-thief", 2, {"get2 put2", "open | get put", "| trim"}, .cap = 2},
    {"trim-and-trim", 1, {"get2 put2 | trim get", "| trim"}, .initial = 0},
    {"trim-and-clear", 2, {"get2 put | clear", "| trim"}, .has_hooks = true},
    {"trim-and-exit", 2, {"get2 put2 | exit", "| trim"}, .initial = 1},

    /* Threads and caches that come and go. */
    {"first-calls", 1, {"| get", "| get"}, .initial = 4, .has_one_bucket = true},
    {"first-calls-and-exit", 2, {"get | exit", "| get", "| stats"},
     .initial = 4, .has_one_bucket = true},
    {"first-calls-in-a-bucket", 2, {"| get", "| get"},
     ENTITIES, .initial = 4, .has_one_bucket = true},
    {"first-calls-in-a-chain", 2, {"| get", "| get", "get"},
     ENTITIES, .initial = 4, .has_one_bucket = true},
    {"more-caches", 2, {"| open", "| open", "| stats"}, .initial = 4},
    {"reuse-explicit-cache", 2, {"open get put | close", "| open get"}, .initial = 2},
    {"reap", 2, {"get put | exit", "open | get"}, .initial = 2},
    {"reap-two", 2, {"get | put exit", "open | get", "get exit"}, .initial = 4},
    {"reap-at-cap", 2, {"get put exit", "open | get", "open | get"}, .initial = 2, .cap = 2},
    {"reuse-thread-cache", 2, {"get put exit restart | get", "| get"},
     .initial = 4, .has_one_bucket = true},
    {"late-destructor", 2, {"get | exit put get", "open | get put"}, .initial = 2, .cap = 2},
    {"exit-and-destroy", 2, {"get put | exit", "get | destroy create get put"},
     .initial = 2, .has_one_bucket = true},
    {"pinned-destroy-and-exit", 1, {"get put | exit restart get-elsewhere", "| destroy"},
     .initial = 2, .is_executable = true},
    {"pinned-exit-and-destroy", 2, {"get put | exit", "| destroy create get put"},
     .initial = 2, .has_one_bucket = true, .is_executable = true},
    {"pinned-and-replaced", 2, {"get put | | get put get", "get | destroy create | get put"},
     .initial = 2, .has_one_bucket = true, .is_executable = true},
    {"pinned-late-destructor", 2, {"get get | exit put get", "| get put get"},
     .initial = 4, .has_one_bucket = true, .is_executable = true},
    {"exit-and-clear", 2, {"get put | exit", "get | clear get", "| stats"}, .initial = 2},
    {"stats", 2, {"| get put exit", "| stats"}, .initial = 2, .cap = 2},

    /* The heap, and the library's own end. */
    {"heap", 1, {"| small-pool", "| small-pool"}, .initial = 0},
    {"heap-reuse", 1, {"small-pool | destroy", "| small-pool", "| small-pool"}, .initial = 1},
    {"address-map", 2, {"| large-pool", "| large-pool"}, .initial = 1},
    {"unload", 2, {"get destroy | exit", "| unload", "| small-pool"},
     .initial = 1, .unloads = true},

    /* An entity pool's acquires. */
    {"spawn-at-cap", 3, {"open | get get", "open | get"}, ENTITIES, .initial = 2, .cap = 2},
    {"spawn-three", 1, {"| get", "open | get", "exit | get"}, ENTITIES, .cap = 2},
    {"spawn-in-bulk", 3, {"open | get2", "open | get2"}, ENTITIES, .initial = 3, .cap = 3},
    {"spawn-by-hints", 2, {"fill advance | get get", "open | get get"}, ENTITIES, .cap = 65},
    {"spawn-in-one-group", 2, {"fill get2 get advance get | get", "| reserve", "exit | get"},
     ENTITIES, .initial = 1},
    {"spawn-construct-fails", 2, {"open | break get", "open | get get"}, ENTITIES, .cap = 2},
    {"spawn-and-reserve", 2, {"| reserve", "open | get2"}, ENTITIES, .cap = 3},
    {"spawn-and-iterate", 3, {"get2 handle advance | get", "| iterate", "| retire"},
     ENTITIES, .initial = 2},
    {"spawn-and-iterate-dense", 2, {"fill handle advance | get retire", "| iterate"},
     ENTITIES, .initial = 64},
    {"spawn-and-guess", 3, {"get2 handle later retire advance put advance get | get", "| guess"},
     ENTITIES, .initial = 2},
    {"parts-and-growth", 2, {"get | get-in-0", "| get-in-1"}, ENTITIES, .initial = 1},
    {"parts-and-retire", 2, {"get handle advance | get-in-0 put", "| get-in-1", "| retire"},
     ENTITIES, .initial = 1},
    {"parts-at-cap", 2, {"| get-in-0 get-in-0", "| get-in-1"}, ENTITIES, .cap = 2},

    /* Retire and timers. */
    {"retire", 3, {"get handle | retire", "| hit", "| soon"},
     ENTITIES, .initial = 2, .has_hooks = true},
    {"retire-neighbours", 3, {"get2 handle advance | put", "get | put", "| hit"},
     ENTITIES, .initial = 4},
    {"timers", 2, {"get handle | soon", "| later", "| never time-left"},
     ENTITIES, .initial = 2, .has_hooks = true},

    /* Late jobs, which overlap advance by mistake. */
    {"late-spawn", 3, {"get2 put | get put", "| advance"}, LATE, .initial = 2, .cap = 2},
    {"late-spawn-with-hooks", 2, {"get2 put | get put get", "| advance advance"},
     LATE, .initial = 2, .cap = 2, .has_hooks = true},
    {"late-short-life", 3, {"get | get put", "| advance"}, LATE, .initial = 2},
    {"late-short-life-unseen", 5, {"get | get put", "| advance"},
     LATE, .initial = 2, .has_hooks = true, .never_preempts = true},
    {"late-spawn-in-part", 2, {"get put | get-in-0 get-in-1", "| advance"}, LATE, .initial = 1},
    {"late-spawn-behind-search", 1, {"fill get2 advance | put advance get-in-1", "exit | get"},
     LATE, .cap = 65},
    {"late-lifetime", 2, {"get | get", "| advance advance"},
     LATE, .initial = 2, .has_lifetime = true},
    {"late-retire", 2, {"get handle | retire", "| retire advance", "open | get"},
     LATE, .initial = 1, .cap = 1},
    {"late-release", 2, {"get advance | put", "| advance", "open | get"},
     LATE, .initial = 1, .cap = 1},
    {"late-timer", 3, {"get handle | soon", "| advance"}, LATE, .initial = 1, .has_hooks = true},
    {"late-timer-replaced", 3, {"get handle soon | later time-left", "| advance"},
     LATE, .initial = 1},
    {"late-timer-next-door", 2, {"get2 handle soon handle | later", "| advance"},
     LATE, .initial = 2, .has_hooks = true},
    {"late-timer-beside-a-due-one", 4, {"get2 handle soon handle | soon", "| advance"},
     LATE, .initial = 2, .has_hooks = true},
    {"late-timer-and-reuse", 3, {"get handle | soon", "open | retire advance get"},
     LATE, .initial = 1, .cap = 1},
    {"late-timer-on-old-object", 4, {"get handle advance | soon", "open | retire advance get"},
     LATE, .initial = 1, .cap = 1},
    {"late-spawn-on-old-timer", 2, {"get2 handle soon retire | get", "| advance advance"},
     LATE, .initial = 2, .cap = 2},
    {"late-retire-in-quiet-span", 3, {"get advance | put", "| advance"}, LATE, .initial = 1},
    {"late-spawn-in-quiet-span", 3, {"get advance | get", "| advance"}, LATE, .initial = 2},
    {"late-timer-in-quiet-span", 3, {"get handle advance | soon", "| advance"}, LATE, .initial = 1},
    {"late-spawn-is-met", 2, {"get | get", "| advance iterate"},
     LATE, .initial = 1, .owners_never_write = true},
    {"late-mark", 2, {"| get mark", "| advance advance"},
     LATE, .initial = 1, .has_lifetime = true, .uses_marks = true},
    {"late-iteration", 2, {"get2 get advance put | iterate", "| advance"}, LATE, .initial = 4},
    {"late-clear", 2, {"get handle | clear", "| retire"}, LATE, .initial = 1, .has_hooks = true},

    /* Trim beside an entity pool's work. */
    {"trim-and-spawn", 2, {"get2 put2 advance | get get", "| trim"}, ENTITIES, .cap = 4},
    {"trim-and-advance", 2, {"get2 put2 | advance get", "| trim"}, LATE, .lacks_construct = true},
    {"trim-and-restore", 2, {"get2 save put2 advance | restore", "| trim"},
     ENTITIES, .lacks_construct = true},
    {"trim-after-restore", 2, {"save | get restore", "| trim"}, ENTITIES, .lacks_construct = true},
    {"trim-and-stale-handle", 2, {"get2 handle retire put advance | get soon retire", "| trim"},
     ENTITIES, .initial = 0},
};
/* clang-format on */

const size_t scenario_count = sizeof scenarios / sizeof *scenarios;
