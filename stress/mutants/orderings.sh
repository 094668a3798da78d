# shellcheck shell=bash
# Which scenario run.sh tries first for a weakened ordering. That only saves time: every ordering
# that `explore --orderings` lists is weakened, whether or not it is named here.
# Each line is: caught_by SCENARIO PATTERN...

caught_by reap-two 'abandon_caches: cas*'
caught_by first-calls-in-a-bucket 'add_to_bucket:*' 'attach_thread:*' 'lfpool_own_cache:*buckets*'
caught_by first-calls-in-a-chain 'lfpool_own_cache:*next_in_bucket'
caught_by pinned-exit-and-destroy 'drop_pin:*release)' 'lfp_threads_free_cache:*acquire)'
caught_by pinned-destroy-and-exit 'drop_pin:*acquire)' 'lfp_threads_free_cache:*release)'
caught_by unload '*users'
caught_by more-caches 'add_to_pool:*'
caught_by address-map '*list_regions:*'
caught_by grow-unseen 'lfp_claim:*' 'lfp_unclaimed_in:*'
caught_by search-passed-unseen 'lfp_search_passed:*'
caught_by no-cache 'lfp_search_start:*' 'lfp_slots_rewind:*'

caught_by more-magazines 'lfp_depot_opened:*' 'open_magazine:*'
caught_by more-magazines-held 'count_held:*' 'hold:*'
caught_by magazine-changes-hands '*&magazine->user'
caught_by survey-old-counters 'lfp_magazine_make_private:*pushed'
caught_by steal-from-churn '*&cache->popped'
caught_by heap-records 'provide_block:*'

caught_by one-lane 'acquire_prepared:*' 'fill_lane:*'
caught_by one-lane-refilled 'lfp_take_prepared:*'
caught_by first-block 'add_node:*' 'lfp_find_id:*' 'init_block:*' 'newest_block:*' 'lfp_block_of:*' \
    'lfp_last_block:*' 'lfp_rows_extend: cas*'
caught_by first-two-blocks 'raise_last:*'
caught_by next-block-and-readers 'lfp_rows_extend: store*'
caught_by block-goes-aside 'set_last_aside:*'
caught_by spawn-and-reserve 'set_aside:*' 'take_aside:*'
caught_by share-is-returned '*&pool->victim'
caught_by gate '*&pool->gate'
