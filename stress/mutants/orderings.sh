# shellcheck shell=bash
# Which scenario run.sh tries first for a weakened ordering. That only saves time: every ordering
# that `explore --orderings` lists is weakened, whether or not it is named here.
# Each line is: caught_by SCENARIO PATTERN...

caught_by reap-two 'abandon_caches: cas*'
caught_by first-calls-in-a-bucket 'add_to_bucket:*' 'attach_thread:*' 'lfpool_own_cache:*buckets*'
caught_by first-calls-in-a-chain 'lfpool_own_cache:*next_in_bucket'
caught_by pinned-exit-and-destroy 'drop_pin:*(release)' 'lfp_threads_free_cache:*(acquire)'
caught_by pinned-destroy-and-exit 'drop_pin:*(acquire)' 'lfp_threads_free_cache:*(release)'
caught_by more-caches 'add_to_pool:*'
caught_by address-map '*list_regions:*'
caught_by grow-unseen 'lfp_claim:*(release)' 'lfp_unclaimed_in:*'
caught_by search-passed-unseen 'lfp_search_passed:*'
caught_by no-cache 'lfp_search_start:*' 'lfp_slots_rewind:*'

caught_by more-magazines 'lfp_depot_opened:*' 'open_magazine:*'
caught_by more-magazines-held 'count_held:*' 'hold:*'
caught_by magazine-changes-hands '*&magazine->user'
caught_by survey-old-counters 'lfp_magazine_make_private:*pushed'
caught_by steal-from-churn '*&cache->popped'

caught_by spawn-in-one-group 'claim_quickly:*'
caught_by spawn-and-guess 'give_birth: store*' 'lfp_entity_in:*'
caught_by late-spawn-with-hooks 'fall_quiet:*live (acquire)' 'give_birth:*(acquire)'
caught_by late-short-life-unseen '*short_lived'
caught_by late-spawn-is-met 'free_dead:*' 'give_birth:*(release)'
caught_by late-timer-replaced 'lfp_set_timer:*pins*' 'retire_unless_set:*'
caught_by late-timer-beside-a-due-one 'store_timer:*' 'expire_slot:*'
caught_by late-timer-and-reuse 'lfp_retire: cas*' 'lfp_set_timer: cas*' 'let_go:*'
caught_by late-timer-on-old-object 'has_extras:*'
caught_by late-mark '*marks_of*'
caught_by trim-and-restore 'lfpool_restore: cas*' 'lfpool_trim: fetch_sub*'
caught_by trim-after-restore 'lfpool_restore: fetch_sub*' 'lfpool_trim: fetch_add*'
