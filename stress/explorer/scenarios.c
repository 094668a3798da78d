/* The table of scenarios. actions.c says what each word of a script does. */
#include "scenarios.h"

/* Four caches with a magazine each. The one free object lies in the second, and then moves up
 * twice, so that each survey can miss it. */
#define JUGGLER                                                                                    \
    "open get2 open put get open put get open put get previous previous put | "                    \
    "next put previous get yield next next put previous get"

#define ENTITIES .is_entities = true
#define PACKED ENTITIES, .is_packed = true
#define LATE .is_late = true

/* A magazine holds two objects here, or five, and a cache that is robbed stays shared for one call.
 * A segment has at most three rows. A lane's third acquire is the first to prepare one ahead. */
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

    /* Surplus that is spilled into the slots, to be reused in order of address. */
    {"surplus", 2, {"get2 get2 get2 put2 put2 | put get", "open | get get"},
     .initial = 6, .spills = true, .lacks_construct = true},
    {"surplus-at-cap", 2, {"get2 get2 get put2 put2 | put", "open | get2 get2"},
     .initial = 5, .cap = 5, .spills = true},
    {"surplus-then-acquire", 2, {"get2 get2 get put2 put2 put | get", "open | get2 get2"},
     .initial = 5, .cap = 5, .spills = true},
    {"surplus-and-trim", 2, {"get2 get2 get put2 put2 | put", "| trim"},
     .spills = true, .lacks_construct = true},
    {"surplus-in-two-groups", 1, {"fill get2 get2 put2 put2 | put", "open | get"},
     .initial = 66, .spills = true, .lacks_construct = true},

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
    {"heap-records", 1, {"no-records | open", "| open"}, .initial = 1},
    {"address-map", 2, {"| large-pool", "| large-pool"}, .initial = 1},
    {"unload", 2, {"get destroy | exit", "| unload", "| small-pool"},
     .initial = 1, .unloads = true},

    /* Lanes, and the table and the index that they grow. */
    {"lanes-of-threads", 2, {"get | get get", "get advance | get"}, PACKED, .initial = 8},
    {"lanes-of-parts", 2, {"get | get-in-0 run-in-0", "get | get-in-1"}, PACKED, .initial = 8},
    {"lanes-grow", 1, {"get | get-in-0", "get | get-in-1", "get | get"}, PACKED, .initial = 8},
    {"one-lane", 2, {"get-in-0 get-in-0 | get-in-0", "open | get-in-0 get-in-0"},
     PACKED, .initial = 8, .has_lifetime = true},
    {"one-lane-refilled", 2,
     {"get-in-0 get-in-0 get-in-0 | get-in-0 get-in-0", "get-in-1 | get-in-0"}, PACKED, .initial = 16},
    {"one-leaf", 2, {"get | get-in-0", "get | get-in-0"}, PACKED, .initial = 8},
    {"first-block", 2, {"open | get", "open | get"}, PACKED, .initial = 0},
    {"first-two-blocks", 1, {"open | get", "open | get get"}, PACKED, .initial = 0},
    {"next-block", 2, {"get | get", "open | get"}, PACKED, .initial = 0},
    {"next-block-and-readers", 2, {"get | get2", "| guess stats owns"}, PACKED, .initial = 0},
    {"next-leaf-and-guess", 2, {"get2 get2 get2 get2 get2 get2 get2 get2 | get", "| guess"},
     PACKED, .initial = 24},
    {"block-returns", 2, {"get get put advance | get", "open | get"}, PACKED, .initial = 0},
    {"block-goes-aside", 1, {"| get get put advance", "| reserve"}, PACKED, .initial = 0},
    {"batches", 2, {"get | get2", "get | get2"}, PACKED, .initial = 0},
    {"spawn-and-reserve", 2, {"| reserve owns", "open | get2"}, PACKED, .cap = 3},
    {"spawn-and-iterate", 3, {"get2 handle advance | get", "| iterate", "| retire"},
     PACKED, .initial = 2},

    /* The slots of a pool that is not packed. */
    {"slots-grow", 2, {"get | get-in-0", "get | get"}, ENTITIES, .initial = 0},
    {"slots-reused", 2, {"get2 get2 put2 put advance | get get", "open | get"},
     ENTITIES, .initial = 4},
    {"slots-in-parts", 2, {"get2 get put2 advance | get-in-0", "open | get-in-1 get-in-1"},
     ENTITIES, .initial = 3},
    {"slots-and-reserve", 1, {"get | reserve", "open | get2"}, ENTITIES, .cap = 3},
    {"slots-construct-fails", 2, {"open | break get", "open | get get"}, ENTITIES, .cap = 2},

    /* The room under a cap, and its shares. */
    {"room", 2, {"open | get get", "open | get"}, PACKED, .initial = 2, .cap = 2},
    {"room-for-three", 1, {"| get", "open | get", "exit | get"}, ENTITIES, .cap = 2},
    {"room-for-batches", 2, {"open | get2", "open | get2"}, ENTITIES, .initial = 3, .cap = 3},
    {"room-is-split", 2, {"get | get-in-0 get-in-0", "open | get get"}, PACKED, .cap = 4},
    {"shares", 2, {"get-in-0 | get-in-0 get-in-1", "open | get get"}, PACKED, .cap = 4},
    {"share-is-returned", 2, {"get-in-1 | break get-in-0", "open | get | get"}, ENTITIES, .cap = 2},
    {"share-outlasts-run", 2, {"get-in-1 get-in-1 | run-in-0", "open | get"}, ENTITIES, .cap = 6},
    {"share-outlasts-block", 1, {"open | run-in-0 get-in-1", "open | get2"}, PACKED, .cap = 4},
    {"share-is-miscounted", 2,
     {"get-in-1 get-in-1 | break get-in-0 get-in-1", "get | get2"}, ENTITIES, .cap = 6},
    {"shares-and-batches", 2, {"get-in-0 open | get2 | get", "open | get2"}, PACKED, .cap = 4},

    /* Retire and timers. */
    {"retire", 3, {"get handle | retire", "| hit", "| soon"},
     ENTITIES, .initial = 2, .has_hooks = true},
    {"retire-neighbours", 3, {"get2 handle advance | put", "get | put", "| hit"},
     PACKED, .initial = 4},
    {"retire-where", 3, {"get2 handle get advance | sweep", "| retire"},
     PACKED, .initial = 4, .has_hooks = true},
    {"timers", 2, {"get handle | soon", "| later", "| never time-left"},
     ENTITIES, .initial = 2, .has_hooks = true},
    {"timers-in-table", 2, {"get2 handle later advance | soon", "| later get"},
     PACKED, .initial = 4},

    /* The jobs of parallel_for. Their ids share a mask. */
    {"jobs", 2, {"fill handle get2 get2 get2 advance retire put advance"},
     PACKED, .initial = 68, .is_parallel = true},
    {"jobs-free-slots", 1, {"fill handle get2 get2 advance soon put get advance"},
     ENTITIES, .initial = 68, .is_parallel = true},

    /* Late jobs, which overlap a sync point by mistake. */
    {"gate", 2, {"get | get2", "| advance"},
     PACKED, LATE, .initial = 4, .checks_races = true},
    {"late-spawn", 2, {"get2 handle get retire | get get", "| advance"}, PACKED, LATE, .initial = 8},
    {"late-spawn-of-prepared-row", 2,
     {"get-in-0 handle get-in-0 get-in-0 retire | get-in-0", "get | advance get"},
     PACKED, LATE, .initial = 8},
    {"late-spawn-in-slot", 2, {"get handle retire | get", "| advance advance"},
     ENTITIES, LATE, .initial = 2, .has_hooks = true, .has_lifetime = true},
    {"late-spawn-at-cap", 2, {"get handle retire | get-in-0 get2", "| advance"},
     PACKED, LATE, .cap = 3},
    {"late-spawn-in-last-block", 2, {"get | get", "| advance trim"}, PACKED, LATE, .initial = 0},
    {"late-retire", 2, {"get handle get advance | retire", "| retire advance"},
     PACKED, LATE, .initial = 2},
    {"late-retire-with-hooks", 2, {"get handle get advance | retire", "| soon advance"},
     ENTITIES, LATE, .initial = 2, .has_hooks = true},
    {"late-timer", 2, {"get handle get advance | soon", "| retire advance"},
     PACKED, LATE, .initial = 2},
    {"late-iteration", 2, {"get handle get2 advance retire | iterate", "| advance"},
     ENTITIES, LATE, .initial = 0},
    {"late-clear", 2, {"get handle | clear", "open | retire get"},
     ENTITIES, LATE, .initial = 1, .has_hooks = true},
    {"late-snapshot", 2, {"get | save", "open | get"}, PACKED, LATE, .initial = 2},
    {"late-restore", 2, {"get save get | restore", "open | get"},
     ENTITIES, LATE, .initial = 2, .lacks_construct = true},
    {"two-advances", 2, {"get2 put | advance", "| advance"},
     PACKED, LATE, .initial = 2, .has_hooks = true},

    /* Trim beside an entity pool's work. */
    {"trim-and-spawn", 2, {"get2 put2 advance | get get", "| trim"}, ENTITIES, .cap = 4},
    {"trim-and-next-block", 2, {"get get put advance | get", "| trim"}, PACKED, .initial = 0},
    {"trim-and-advance", 2, {"get get put | advance get", "| trim owns"}, PACKED, .initial = 0},
    {"trim-and-freed-slots", 2, {"get2 put2 | advance get", "| trim"},
     ENTITIES, .lacks_construct = true},
    {"trim-and-restore", 2, {"get2 save put2 advance | restore", "| trim"},
     ENTITIES, .lacks_construct = true},
    {"trim-after-restore", 2, {"save | get restore", "| trim"}, ENTITIES, .lacks_construct = true},
    {"trim-and-stale-handle", 2, {"get2 handle retire put advance | get soon retire", "| trim"},
     ENTITIES, .initial = 0},
};
/* clang-format on */

const size_t scenario_count = sizeof scenarios / sizeof *scenarios;
