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
    src/core/stack.c 'lfp_link *node = node_at' \
    'static lfpool_word lock; while (LFPOOL_RMW(exchange, &lock, 1, acquire)) {}
     LFPOOL_STORE(&lock, 0, release); lfp_link *node = node_at'

plant 'a thief runs no barrier' steal-from-pop \
    src/plain/steal.c 'if (!lfp_os_barrier())' 'if (false)'
plant 'a thief leaves the bounds open' steal-from-pop \
    src/plain/magazine.c 'close_bounds(user);' ';'
plant 'a thief leaves the ceiling open' steal-from-push \
    src/plain/magazine.c 'close_bounds(user);' 'lfp_close_floors(user);'
plant 'a thief runs the barrier before it closes the bounds' steal-from-pop \
    src/plain/steal.c 'lfp_revocation begun = lfp_magazine_begin_revoke(magazine);' \
    'lfp_os_barrier(); lfp_revocation begun = lfp_magazine_begin_revoke(magazine);
     if (begun.user) { lfp_magazine_finish_revoke(begun); return true; }'
plant 'a pop reads its bound before it announces itself' steal-from-pop \
    include/lfpool/detail/fast_path.h 'lfpool_announce_pop(cache, 1), &cache->floor,' \
    '(lfpool_announce_pop(cache, 0) - 8 < (uint64_t)LFPOOL_LOAD(&cache->floor, relaxed)
      ? lfpool_announce_pop(cache, 1) & 0 : lfpool_announce_pop(cache, 1)), &(_Atomic(int64_t)){1},'
plant 'an owner opens its bounds after the magazine is private' steal-from-churn \
    src/plain/magazine.c '(control - count) | LFP_PRIVATE))' \
    '(control - count) | LFP_PRIVATE) && (open_bounds(magazine, cache, pops), true))'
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

plant 'a refill keeps claims that a rival won' double-release-and-trim \
    src/core/header.c 'set.bits = lfp_claim(' 'lfp_claim('
plant 'a capped refill claims many slots at once' grow-past-need \
    src/core/growth.h 'pool->is_capped ||' ''
plant 'a failed construct keeps its claim' construct-fails-at-cap \
    src/core/growth.c $'lfp_give_back(&pool->slots, claimed);\n            return false' 'return false'

plant 'a spill does not rewind the search' surplus-at-cap \
    src/plain/spill.c 'lfp_slots_rewind(&pool->slots, lowest);' ';'
plant 'a spill of a whole magazine does not rewind the search' surplus \
    src/plain/spill.c 'lfp_slots_rewind(slots, groups' '(void)(groups'
plant 'a spilled object keeps its stamp' surplus-in-two-groups \
    src/plain/spill.c 'lfp_set_header(object, 0);' ';'
plant 'a spill skips a slot' surplus-in-two-groups \
    src/plain/spill.c '*slot = batch;' '*slot = batch + 1;'
plant 'a spill under a cap hides a whole magazine' surplus-at-cap \
    src/plain/spill.c 'if (pool->is_capped) {' 'if (false) {'
plant 'the peak misses what caches have taken' refill-and-spill \
    src/plain/magazine_cache.c 'lfp_note_taken(pool, taken - cache->taken);' ';'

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

plant 'the loser of a race for a row keeps it' one-lane-refilled \
    src/entity/acquire.c '(!LFPOOL_CAS(&recent->lane->segment,' '(0 & !LFPOOL_CAS(&recent->lane->segment,'
plant 'the loser of a race for the tail keeps its rows' lanes-of-parts \
    src/entity/lanes.c '} while (!LFPOOL_CAS(&pool->tail,' '} while (0 & !LFPOOL_CAS(&pool->tail,'
plant 'a row that was prepared in vain keeps its id' one-lane \
    src/entity/lanes.c '} else if (word) {' '} else if (false) {'
plant 'advance leaves a lane its segment' next-leaf-and-guess \
    src/entity/lanes.c 'LFPOOL_STORE(&lane->segment, 0, relaxed);' ';'
plant 'a lane keeps ids that a rival won' one-leaf \
    src/entity/ids.c 'relaxed) & bit)' 'relaxed) & 0)'
plant "a leaf replaces a rival's" first-block \
    src/entity/ids.c 'LFPOOL_CAS(link, &node,' \
    '(LFPOOL_STORE(link, NULL, relaxed), true) && LFPOOL_CAS(link, &node,'
plant 'the loser of a race to grow uses its own block' next-block \
    src/entity/rows.c 'set_aside(rows, ours);' 'block = ours;'
plant 'trim discards a block that is in use' trim-and-next-block \
    src/entity/rows.c '|| !take_aside(rows, block))' '|| !find_aside(block, block->rows.first))'
plant 'a block that is set aside is never used again' block-returns \
    src/entity/rows.c 'LFPOOL_STORE(&block->is_aside, true, release);' ';'

plant 'a spawn keeps a slot that a rival won' slots-reused \
    src/entity/objects.c 'if (lfp_claim(lfp_only(slot)))' 'if (lfp_claim(lfp_only(slot)), true)'
plant 'a spawn uses a slot that trim has unbuilt' trim-and-spawn \
    src/entity/objects.c 'slot.block && lfp_is_built(slot))' 'slot.block != NULL)'

plant 'the loser of a race for a share keeps it' shares \
    src/entity/shares.c 'LFPOOL_CAS(&lane->spent, &seen, next, relaxed, relaxed)' \
    '(LFPOOL_STORE(&lane->spent, next, relaxed), true)'
plant 'the room is split without what was taken before' room-is-split \
    src/entity/shares.c 'lfp_tagged(spawner.parts, split.before + taken)' \
    'lfp_tagged(spawner.parts, spawner.parts ? 0 : split.before + taken)'
plant 'returning room does not step the tag' share-is-returned \
    src/entity/shares.c 'lfp_tag_of(seen) + 1' 'lfp_tag_of(seen)'
plant 'a batch counts the room while some is returned' share-is-miscounted \
    src/entity/shares.c 'lfp_tag_of(victim_of(pool)) == lfp_tag_of(victim)' 'true'
plant 'a failed batch keeps its room' shares-and-batches \
    src/entity/acquire.c 'return_room(&begun, room);' ';'

plant 'a loop meets new objects' spawn-and-iterate \
    src/entity/iterate.c 'LFPOOL_LOAD(&pool->visible, relaxed)' 'lfp_tail(pool)'
plant 'the loser of a retire is told that it won' retire \
    src/entity/handle.c 'return has_won ?' 'return row.block ?'
plant 'advance does not move the epoch' block-returns \
    src/entity/advance.c 'if (pool->has_births)' 'if (false)'
plant 'a new timer leaves its hint as it was' timers-in-table \
    src/entity/handle.c 'if (row.number < lfp_count(pool)) {' 'if (false) {'
plant 'the index misses a move' lanes-of-parts \
    src/entity/move.c 'LFPOOL_STORE(entries[i], rows[i], relaxed);' ';'
plant 'jobs free ids as if each were alone' jobs \
    src/entity/survey.c 'lfp_runs_in_parallel(survey->sharing, survey->jobs)' 'false'

plant 'a lane claims rows without entering the gate' late-spawn-at-cap \
    src/entity/lanes.c 'lfp_range taken = fill_lane(pool, spawner, wanted);' \
    'lfp_leave_gate(pool); lfp_range taken = fill_lane(pool, spawner, wanted);
     LFPOOL_RMW(fetch_add, &pool->gate, 1, relaxed);'
plant 'a late birth is not reported' late-spawn \
    src/entity/acquire.c 'if (!lfp_is_undisturbed(pool, begun.phase))' 'if (false)'
plant 'a late birth in a prepared row is not reported' late-spawn-of-prepared-row \
    src/entity/acquire.c 'lfp_report_overlap(pool);' ';'
plant 'a late retire is not reported' late-retire \
    src/entity/handle.c 'lfp_only_row(row));
    if (!lfp_is_undisturbed(pool, phase))' 'lfp_only_row(row)); if (false)'

plant_for_stress 'a column stays behind when its object moves' iterate \
    src/entity/move.c 'LFP_FIRST_COLUMN + pool->rows.shape.column_count' 'LFP_FIRST_COLUMN'
plant_for_stress 'the stats count releases twice, which their clamps would hide' aba \
    src/core/cache.c 'sum.releases += counts.releases;' 'sum.releases += 2 * counts.releases;'
