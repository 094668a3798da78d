# shellcheck shell=bash
# The faults that run.sh plants. Each line is: plant NAME SCENARIO FILE OLD NEW
# The explorer tries that scenario first, and then all. OLD must occur exactly once in the file.

plant 'a pop does not step the tag' aba \
    src/core/stack.c 'lfp_tag_of(head) + 1' 'lfp_tag_of(head)'
plant_for_stress 'a pop does not step the tag' aba \
    src/core/stack.c 'lfp_tag_of(head) + 1' 'lfp_tag_of(head)'
plant 'a push resets the tag' aba \
    src/core/stack.c 'lfp_tagged(lfp_tag_of(head), ' 'lfp_tagged(0, '
plant 'a pop takes a lock' aba \
    src/core/stack.c 'lfp_link *node = lfp_array_at' \
    'static lfpool_word lock; while (LFPOOL_RMW(exchange, &lock, 1, acquire)) {}
     LFPOOL_STORE(&lock, 0, release); lfp_link *node = lfp_array_at'

plant 'a thief runs no barrier' steal-from-pop \
    src/plain/steal.c 'if (!lfp_os_barrier())' 'if (false)'
plant 'a thief leaves the bounds open' steal-from-pop \
    src/plain/magazine.c 'close_bounds(user);' ';'
plant 'a magazine has no version' steal-without-barrier \
    src/plain/magazine.c '(uint64_t)1 << LFP_VERSION_SHIFT' '0'
plant 'entries that raced a thief are not handed back' steal-from-push \
    src/plain/magazine_cache.c '= handback.kept' '= handback.count'
plant 'a magazine is private though there is no barrier' steal-without-barrier \
    src/plain/magazine_cache.c 'pool->has_fast_path' 'true'
plant 'a bulk pop ignores the floor' steal-in-bulk \
    src/plain/acquire.c 'lowest >= LFPOOL_LOAD(&head->library_floor, relaxed)' 'true'
plant 'a failed batch keeps its objects' steal-in-bulk \
    src/plain/acquire.c 'lfp_cache_put(cache, out, got);' ';'
plant 'a thief follows an entry into a block that it has not seen' trim-and-grow \
    src/plain/magazine.c '!lfp_slots_find(&pool->slots, object).block' '!object'

plant 'there is no second survey' survey-shared \
    src/plain/steal.c \
    'last_was_empty && now.versions == last.versions && now.pushes == last.pushes' 'true'
plant 'surveys ignore versions' survey-shared \
    src/plain/steal.c 'now.versions == last.versions' 'true'
plant 'surveys ignore pushes' survey-private \
    src/plain/steal.c 'now.pushes == last.pushes' 'true'
plant 'a thief ignores slots that were given back' slot-behind-search \
    src/plain/acquire.c 'tag == lfp_tag_of(' 'true || lfp_tag_of('
plant 'giving slots back does not step the tag' construct-fails-at-cap \
    src/core/slots.c 'lfp_tag_of(seen) + 1' 'lfp_tag_of(seen)'

plant 'the fast path checks no stamp' double-release \
    include/lfpool/detail/fast_path.h 'relaxed) != entry' 'relaxed) == 0'
plant 'the slow path checks no stamp' double-release-at-cap \
    src/plain/magazine.c 'lfp_header(object) != lfp_magazine_entry(magazine, position)' 'false'
plant 'a slow release has no CAS' double-release-sanitized \
    src/plain/release.c '!lfp_change_header(object, pool->key, pool->key + LFPOOL_RESETTING)' \
    'lfp_header(object) != pool->key'

plant 'a refill keeps claims that a rival won' grow-to-cap \
    src/core/header.c 'set.bits = lfp_claim(' 'lfp_claim('
plant 'a capped refill claims many slots at once' grow-past-need \
    src/core/growth.h 'pool->is_capped ||' ''
plant 'a failed construct keeps its claim' construct-fails-at-cap \
    src/core/growth.c $'lfp_give_back(&pool->slots, claimed);\n            return false' 'return false'

plant 'trim runs no barrier' trim-and-pop \
    src/plain/steal.c 'count && lfp_os_barrier_prepare()' 'false'
plant 'trim destructs slots that a rival has claimed' trim-and-spawn \
    src/core/trim.c 'claimed.bits = lfp_claim_sound(' 'lfp_claim_sound('
plant 'trim discards slots that a rival has claimed' trim-and-spawn \
    src/core/trim.c 'claimed.bits = lfp_claim(' 'lfp_claim('

plant 'a live thread is reaped' reap-two \
    src/core/cache.c 'take_over(cache, LFP_ABANDONED, LFP_EMPTYING)' \
    'take_over(cache, lfp_cache_owner(cache), LFP_EMPTYING)'
plant 'an exited thread is not flushed' reap \
    src/core/cache.c $'flush(cache);\n            make_vacant' 'make_vacant'
plant 'an exited thread keeps its lookaside entry' pinned-late-destructor \
    src/core/threads.c '*listed->entry = NULL;' ';'
plant 'destroy frees a pinned cache' pinned-and-replaced \
    src/core/threads.c '!LFPOOL_RMW(fetch_or, &listed->pinned_by, POOL_IS_GONE, acq_rel)' 'true'
plant "a destroyed pool's cache keeps its key" pinned-and-replaced \
    src/core/threads.c 'LFPOOL_STORE(&cache->head.key, 0, relaxed);' ';'

plant 'a spawn keeps a claim that a rival won' spawn-at-cap \
    src/entity/claim.c 'lfp_claim(lfp_only(*claimed))' \
    '(lfp_claim(lfp_only(*claimed)), 1)'
plant 'a spawn ignores slots that were given back' late-spawn-behind-search \
    src/entity/claim.c 'lfp_tag_of(start) == lfp_tag_of(' 'true || lfp_tag_of('
plant 'a failed batch of entities keeps its slots' spawn-in-bulk \
    src/entity/acquire.c 'lfp_give_back(&pool->slots, lfp_only(slot));' ';'
plant 'a dense loop meets new objects' spawn-and-iterate-dense \
    src/entity/iterate.c 'LFPOOL_LOAD(&lfp_entities(pool)->epoch, relaxed)' \
    '(LFPOOL_LOAD(&lfp_entities(pool)->epoch, relaxed) - 1)'
plant 'the loser of a retire is told that it won' retire \
    src/entity/entities.h $'0U, acquire, relaxed))\n        return false;' '0U, acquire, relaxed)) return true;'
plant 'advance does not move the epoch' late-spawn \
    src/entity/advance.c 'move_epoch(entities);' ''
plant 'advance misses an object that died unseen' late-short-life \
    src/entity/advance.c 'LFPOOL_LOAD(&lfp_extras_of(first)->short_lived, acquire)' '0'
plant 'advance frees an object before its reset' late-spawn-with-hooks \
    src/entity/advance.c 'dead &= was_reset;' ';'
plant 'a span falls quiet without a second look' late-retire-in-quiet-span \
    src/entity/advance.c 'changed_groups(view) | groups_with_extras(view)' 'false'
plant 'a late timer pins no slot' late-timer-and-reuse \
    src/entity/advance.c 'if (lfp_pins_in(LFPOOL_LOAD(&extras->timer_pins, acquire)))' 'if (false)'
plant "a new object keeps its slot's old timer" late-timer-and-reuse \
    src/entity/acquire.c 'LFPOOL_STORE(lfp_timer_of(slot), 0, relaxed);' ';'

plant_for_stress 'the stats count releases twice, which their clamps would hide' aba \
    src/stats.c 'sum.releases += counts.releases;' 'sum.releases += 2 * counts.releases;'
