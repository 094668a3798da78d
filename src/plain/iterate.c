/* Iteration over a plain pool: a scan of the headers. The parts take turns at the groups. */
#include "plain.h"

bool lfp_plain_find_stretch(const lfpool *pool, size_t part, size_t parts, size_t from,
                            lfpool_stretch *found)
{
    static const lfpool_word none_retired;
    const lfp_slots *slots = &pool->slots;
    size_t groups = (lfp_slots_count(slots) + LFP_GROUP - 1) / LFP_GROUP;
    parts = lfp_min(parts, LFP_TABLE_LIMIT / LFP_GROUP);
    lfp_slot_set set;
    for (size_t group = from ? (from - 1) / LFP_GROUP : part; part < parts && group < groups;
         group += parts) {
        size_t next = lfp_max(from, group * LFP_GROUP);
        while (next / LFP_GROUP == group && lfp_slots_next_set(slots, &next, &set)) {
            set.bits = lfp_in_circulation(set);
            if (!set.bits)
                continue;
            *found = (lfpool_stretch){
                .row = lfp_lowest_slot(set).number,
                .end = next,
                .array = {set.start.block->objects, slots->layout.stride},
                .retired = (uintptr_t)&none_retired - group * sizeof none_retired,
                .key = pool->key,
            };
            return true;
        }
    }
    return false;
}

void lfp_plain_visit_live(const lfpool *pool, lfp_visitor *visit, void *context)
{
    lfpool_stretch stretch = {0};
    while (lfp_plain_find_stretch(pool, 0, 1, stretch.end, &stretch))
        for (void *object; lfpool_stretch_next(&stretch, &object);)
            visit(object, context);
}
