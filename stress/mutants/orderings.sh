# shellcheck shell=bash
# Every ordering that `explore --orderings` lists is weakened, whether or not it is named here.

# These only save time, as the search for them is long.
caught_by more-caches 'add_explicit_cache: cas &caches->used' 'lfp_caches_used: load &caches->used'
caught_by more-magazines-held 'hold: store &cache->spare'
caught_by steal-from-churn 'lfp_lane_depth: load &lane->popped' \
    'lfpool_lane_claim: store &lane->popped'
caught_by reuse-seat 'attach_to_seat: store &cache->tenancy' \
    'lfp_thread_reap_vacated: load &cache->tenancy'
caught_by double-release-old-mark 'lfp_strays_add: store lfpool_state_of(object)' \
    'redeem_stray: cas lfpool_state_of(object)'
caught_by reap-two 'lfp_seat_is_vacant: load seat_word(seats, seat)' \
    'vacate_seat: fetch_sub seat_word(&own_seats, seat)'
caught_by grow-past-need 'claim: load claimed' 'claim: fetch_or claimed (release)' \
    'build_claims: fetch_add &pool->total' 'lfp_pool_total: load &pool->total'
caught_by 'claim-abandoned --deeper 1' 'abandon: fetch_add &pool->abandoned_claims' \
    'lfp_abandoned_claims: load &pool->abandoned_claims'
caught_by strays 'lfp_strays_add: fetch_or marks' 'redeem_stray: fetch_and marks'
caught_by lull-and-thief 'lull_is_running: fetch_or &pool->is_lulling (acquire)' \
    'lull_if_worthwhile: store &pool->is_lulling'
caught_by grow-new-blocks 'map_block: cas &table->blocks[block.number]' \
    'mapping_of: load &table->blocks[block.number]'
caught_by lull-behind-cursor 'lull_if_worthwhile: exchange &pool->is_lulling' \
    'lull_is_running: fetch_or &pool->is_lulling (release)'
caught_by survey-old-loan 'lfp_magazine_lend: store &loan->lane.pushed'
caught_by stray-behind-search 'lfp_strays_add: fetch_add &strays->additions' \
    'lfp_strays_additions: load &strays->additions'
