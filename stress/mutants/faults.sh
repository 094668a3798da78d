# shellcheck shell=bash
# plant NAME SCENARIO FILE OLD NEW
# The scenario is only tried first. OLD must occur exactly once in the file.

plant 'a pop does not step the tag' aba-magazines \
    src/stack.c '+ TAG_STEP' ''
plant 'a push resets the tag' aba-magazines \
    src/stack.c 'tag_of(head) | (link' '(link'
plant 'a pop takes a lock' aba-magazines \
    src/stack.c 'char *node =' \
    'static lfpool_word lock; while (LFPOOL_RMW(exchange, &lock, 1, acquire)) {}
     LFPOOL_STORE(&lock, 0, release); char *node ='

plant 'a thief runs no barrier' steal-from-pop \
    src/magazine.c '!lfp_os_barrier()' 'false'
plant 'a thief leaves the lane open' steal-from-pop \
    src/magazine.c $'borrower(magazine);\n    set_bounds(' 'borrower(magazine); (void)('
plant 'a magazine has no version' steal-without-barrier \
    src/magazine.c '(uint64_t)1 << LFP_VERSION_SHIFT' '0'
plant 'a contested magazine is changed without a CAS' steal-last-object \
    src/magazine.c '!magazine->contested' 'true'
plant 'the stamp is read after the CAS' double-release-at-cap \
    src/magazine.c '{object, is_valid,' \
    '{object, lfp_state(object) == lfp_magazine_entry(magazine, count - 1),'
plant 'entries that raced a thief are not handed back' steal-from-push \
    src/cache.c '= reclaimed.kept' '= reclaimed.depth'
plant 'a cache lends though there is no barrier' steal-without-barrier \
    src/cache.c '!cache->never_lends' 'true'
plant 'a bulk pop ignores the floor' steal-in-bulk \
    src/acquire.c '!lfp_cache_grants(cache, entry))' 'false)'
plant 'a failed batch keeps its objects' steal-in-bulk \
    src/acquire.c 'lfp_cache_put(cache, out[got]);' ''

plant 'there is no second survey' survey-shared \
    src/steal.c 'last_was_empty && now.versions == last.versions && now.pushes == last.pushes' 'true'
plant 'surveys ignore versions' survey-shared \
    src/steal.c 'now.versions == last.versions' 'true'
plant 'surveys ignore pushes' survey-lent \
    src/steal.c 'now.pushes == last.pushes' 'true'
plant 'a search ignores new strays' stray-moves \
    src/acquire.c 'lfp_strays_additions(&pool->depot.strays)' '0'
plant 'a search ignores abandoned claims' claim-abandoned \
    src/acquire.c 'lfp_abandoned_claims(pool)' '0'

plant 'the fast path checks no stamp' double-release \
    include/lfpool/detail/lane.h 'relaxed) != entry' 'relaxed) == 0'
plant 'the slow path checks no stamp' double-release-at-cap \
    src/depot.c '!popped.is_valid' 'false'
plant 'a sanitizer build releases without a CAS' double-release-sanitized \
    src/release.c 'return lfp_change_state(object, LFP_LIVE, LFP_RESETTING);' ';'

plant 'a builder keeps claims that a rival won' grow-to-cap \
    src/growth.c '& ~LFPOOL_RMW(fetch_or' '| 0 * LFPOOL_RMW(fetch_or'
plant 'a capped builder claims many slots at once' grow-past-need \
    src/growth.c 'pool->is_capped ? 1 : missing' 'missing'
plant 'a failed construct keeps its claim' construct-fails-at-cap \
    src/growth.c 'abandon(pool, first, claims);' ''
plant 'a prefab set misses a new block' grow-prefab \
    src/growth.c 'lfp_atlas_add(pool->atlas, &pool->slots);' ';'

plant 'advance does not step the epoch' retire \
    src/advance.c 'pool->epoch++;' ''
plant 'retire has no CAS' retire \
    src/handle.c '!lfp_change_state(object, handled, LFP_RETIRED)' 'false'
plant 'a timer is posted twice' timers \
    src/handle.c '!LFPOOL_RMW(exchange, &timer->is_posted, true, relaxed)' 'true'

plant 'a live thread is reaped' reap-two \
    src/thread.c 'lfp_seat_is_vacant(pool->seats, seat)' 'true'
plant 'an exited thread is not flushed' reap \
    src/thread.c 'lfp_cache_flush(cache);' ''

plant 'a lull leaves stolen objects marked' lull-and-thief \
    src/dormant.c 'mark_entries(slots, magazine, left, marked, false);' ''
plant 'a thief leaves its object marked' wake-and-thief \
    src/depot.c 'popped.control & LFP_DORMANT' 'false'
plant 'iteration trusts the marks during a lull' lull-and-thief \
    src/iterate.c '!lull_is_running(pool)' 'true'
