/* The conversion of version1.h. docs/snapshots.md describes the format.
 *
 * Its objects lie in slots, and its epochs count down. A slot's number plus one becomes the id, and
 * the salt is shifted, so every handle keeps its value. */
#include "version1.h"

/* After the magic come these, 32 bits each, and then the clock's 64. */
typedef struct header_1 {
    uint32_t format, flags, object_size, alignment, epoch, salt, tag, tag_bits, groups, live,
        retired, zero;
} header_1;

#define CLOCK_AT (LFP_MAGIC_SIZE + sizeof(header_1))
#define MASKS_AT (CLOCK_AT + sizeof(uint64_t))
#define MASKS_SIZE (2 * sizeof(uint64_t))

#define HAS_WRAPPED 1U
#define KNOWN_FLAGS 7U

/* Walks the objects in slot order. */
typedef struct reader_1 {
    header_1 header;
    const char *masks, *generations, *timers, *objects;
    size_t next_group;
    uint64_t first_mask, retired_mask, unread;
} reader_1;

typedef struct object_1 {
    uint32_t id, generation;
    uint64_t timer; /* as a row holds it */
    bool is_new, is_retired;
    const char *bytes;
} object_1;

static header_1 read_header_1(const char *bytes)
{
    header_1 header;
    lfp_copy_numbers(&header, bytes + LFP_MAGIC_SIZE, sizeof header / sizeof(uint32_t),
                     sizeof(uint32_t));
    return header;
}

/* The snapshot is as long as its header says. */
static reader_1 begin_reading(const char *bytes)
{
    reader_1 from = {.header = read_header_1(bytes), .masks = bytes + MASKS_AT};
    from.generations = from.masks + (size_t)from.header.groups * MASKS_SIZE;
    from.timers = from.generations + (size_t)from.header.live * sizeof(uint32_t);
    from.objects = from.timers + (size_t)from.header.live * sizeof(uint64_t);
    return from;
}

static bool read_group(reader_1 *from)
{
    if (from->next_group == from->header.groups)
        return false;
    const char *masks = from->masks + from->next_group++ * MASKS_SIZE;
    from->first_mask = lfp_read_64(masks);
    from->retired_mask = lfp_read_64(masks + sizeof(uint64_t));
    from->unread = from->first_mask | from->retired_mask;
    return true;
}

static bool read_object(reader_1 *from, object_1 *object)
{
    while (!from->unread)
        if (!read_group(from))
            return false;
    size_t bit = lfp_lowest_bit(from->unread);
    from->unread &= from->unread - 1;
    *object = (object_1){
        .id = (uint32_t)((from->next_group - 1) * LFP_GROUP + bit + 1),
        .is_retired = from->retired_mask >> bit & 1,
        .bytes = from->objects,
    };
    from->objects += from->header.object_size;
    if (object->is_retired) {
        /* Its generation was not stored, so it gets the latest that it can have had. */
        object->is_new = from->first_mask >> bit & 1;
        object->generation = from->header.epoch + !object->is_new;
        return true;
    }
    uint64_t complement = lfp_read_64(from->timers);
    object->timer = complement ? ~complement + 1 : 0;
    object->generation = lfp_read_32(from->generations);
    object->is_new = object->generation == from->header.epoch;
    from->generations += sizeof(uint32_t);
    from->timers += sizeof(uint64_t);
    return true;
}

static bool is_header_sound(header_1 header)
{
    return !(header.flags & ~KNOWN_FLAGS) && header.epoch && !header.zero && header.object_size &&
           header.object_size <= LFP_MAX_OBJECT_SIZE && header.tag_bits <= LFP_MOST_TAG_BITS &&
           header.tag >> header.tag_bits == 0 &&
           header.groups <= (UINT32_MAX >> header.tag_bits) / LFP_GROUP;
}

/* They must agree with the header's counts, and the last group must have an object. */
static bool are_masks_sound(reader_1 from)
{
    uint64_t live = 0, retired = 0;
    while (read_group(&from)) {
        live += lfp_count_bits(from.first_mask & ~from.retired_mask);
        retired += lfp_count_bits(from.retired_mask);
    }
    return live == from.header.live && retired == from.header.retired &&
           (from.unread || !from.header.groups);
}

lfpool_result lfp_check_version1(const char *bytes, size_t size, lfp_stored_pool *record)
{
    if (size < MASKS_AT)
        return LFPOOL_SNAPSHOT_CUT_SHORT;
    header_1 header = read_header_1(bytes);
    if (!is_header_sound(header))
        return LFPOOL_SNAPSHOT_MALFORMED;
    if (size < MASKS_AT + (uint64_t)header.groups * MASKS_SIZE +
                   (uint64_t)header.live * (sizeof(uint32_t) + sizeof(uint64_t)) +
                   ((uint64_t)header.live + header.retired) * header.object_size)
        return LFPOOL_SNAPSHOT_CUT_SHORT;
    reader_1 from = begin_reading(bytes);
    if (!are_masks_sound(from))
        return LFPOOL_SNAPSHOT_MALFORMED;

    lfp_fields fields = {
        .object_size = header.object_size,
        .naming = {header.salt - 1, ~header.epoch, header.tag, header.tag_bits},
        .has_retired = header.retired != 0,
    };
    for (object_1 object; read_object(&from, &object);) {
        if (!object.is_retired &&
            object.generation < (header.flags & HAS_WRAPPED ? 1 : header.epoch))
            return LFPOOL_SNAPSHOT_MALFORMED;
        fields.births += object.is_new;
        fields.count += !object.is_new;
        fields.has_timers |= object.timer != 0;
    }
    fields.lanes = fields.births != 0;
    *record = (lfp_stored_pool){.fields = fields, .clock = lfp_read_64(bytes + CLOCK_AT)};
    return LFPOOL_OK;
}

void lfp_convert_version1(const char *bytes, lfp_stored_pool *record, char *start)
{
    const lfp_fields *fields = &record->fields;
    lfp_begin_record(record, start);
    if (fields->lanes) {
        lfp_write_32(record->lanes, 0);
        lfp_write_32(record->lanes + sizeof(uint32_t), fields->births);
    }
    reader_1 from = begin_reading(bytes);
    size_t next_old = 0, next_new = fields->count;
    for (object_1 object; read_object(&from, &object);) {
        size_t row = object.is_new ? next_new++ : next_old++;
        uint64_t generation = (uint32_t)(object.generation + from.header.salt);
        lfp_write_64(record->handles + row * sizeof(uint64_t),
                     generation << 32 | object.id << from.header.tag_bits | from.header.tag);
        if (fields->has_timers)
            lfp_write_64(record->timers + row * sizeof(uint64_t), object.timer);
        if (object.is_retired)
            lfp_store_retired(record, row);
        memcpy(record->objects + row * fields->object_size, object.bytes, fields->object_size);
    }
}
