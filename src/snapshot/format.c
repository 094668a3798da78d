/* Lays out, and checks, the header and the records of format.h. */
#include "format.h"

#include "../entity/lanes.h"

static size_t size_of_name(const char *name)
{
    return name ? strlen(name) + 1 : 0;
}

/* Places a section at `*offset`, which moves past it, or sticks at UINT64_MAX. */
static char *place_section(const char *start, uint64_t *offset, uint64_t size)
{
    uintptr_t address = (uintptr_t)start + (uintptr_t)*offset;
    *offset = size < UINT64_MAX - *offset ? *offset + size : UINT64_MAX;
    return (char *)address;
}

/* Places what follows the columns' names, from `offset` on, and returns where it ends. */
static uint64_t place_sections(lfp_stored_pool *record, const char *start, uint64_t offset)
{
    const lfp_fields *fields = &record->fields;
    uint64_t rows = (uint64_t)fields->count + fields->births;
    record->lanes = place_section(start, &offset, (uint64_t)fields->lanes * LFP_PAIR_SIZE);
    record->retired = place_section(start, &offset, fields->has_retired ? (rows + 7) / 8 : 0);
    record->handles = place_section(start, &offset, rows * sizeof(uint64_t));
    record->timers =
        place_section(start, &offset, fields->has_timers ? rows * sizeof(uint64_t) : 0);
    record->objects = place_section(start, &offset, rows * fields->object_size);
    for (size_t i = 0; i < fields->column_count; i++)
        record->columns[i].elements = place_section(start, &offset, rows * record->columns[i].size);
    return offset;
}

uint64_t lfp_record_size(const lfp_stored_pool *record)
{
    lfp_stored_pool measured = *record;
    uint64_t size = LFP_RECORD_HEAD_SIZE + record->fields.name_size;
    for (size_t i = 0; i < record->fields.column_count; i++)
        size += LFP_PAIR_SIZE + size_of_name(record->columns[i].name);
    return place_sections(&measured, NULL, size);
}

static char *write_name(char *next, const char *name)
{
    size_t size = size_of_name(name);
    return size ? (char *)memcpy(next, name, size) + size : next;
}

char *lfp_begin_record(lfp_stored_pool *record, char *start)
{
    lfp_copy_numbers(start, &record->fields, LFP_FIELD_COUNT, sizeof(uint32_t));
    lfp_write_64(start + sizeof record->fields, record->clock);
    char *next = write_name(start + LFP_RECORD_HEAD_SIZE, record->name);
    for (size_t i = 0; i < record->fields.column_count; i++) {
        lfp_write_32(next, (uint32_t)record->columns[i].size);
        lfp_write_32(next + sizeof(uint32_t), (uint32_t)size_of_name(record->columns[i].name));
        next = write_name(next + LFP_PAIR_SIZE, record->columns[i].name);
    }
    char *end = next + place_sections(record, next, 0);
    memset(record->retired, 0, (size_t)(record->handles - record->retired));
    return end;
}

/* ---- Reading ---- */

static bool read_name(const char **name, size_t size, const char **next, const char *end)
{
    *name = size ? *next : NULL;
    if (size && (size > (size_t)(end - *next) || memchr(*next, 0, size) != *next + size - 1))
        return false;
    *next += size;
    return true;
}

static bool is_element_size(size_t size)
{
    return size && size <= LFP_MAX_OBJECT_SIZE;
}

static bool are_sound(const lfp_fields *fields)
{
    lfp_naming naming = fields->naming;
    return is_element_size(fields->object_size) && fields->column_count <= LFPOOL_MAX_COLUMNS &&
           naming.tag_bits <= LFP_MOST_TAG_BITS && naming.tag >> naming.tag_bits == 0 &&
           (uint64_t)fields->count + fields->births <= UINT32_MAX >> naming.tag_bits &&
           fields->split_parts <= LFP_MOST_PARTS && fields->split_before <= fields->births &&
           fields->has_retired <= 1 && fields->has_timers <= 1;
}

/* As stored, lane 0 has every thread's ordinary acquires, and lane p + 1 those of part p. They are
 * in rising order. */
static bool are_lanes_sound(const lfp_stored_pool *record)
{
    uint64_t births = 0, least = 0;
    for (const char *pair = record->lanes; pair != record->retired; pair += LFP_PAIR_SIZE) {
        uint32_t lane = lfp_read_32(pair), count = lfp_read_32(pair + sizeof lane);
        if (lane < least || lane > LFP_MOST_PARTS || !count)
            return false;
        least = lane + 1;
        births += count;
    }
    return births == record->fields.births;
}

bool lfp_read_record(lfp_stored_pool *record, const char **next, const char *end)
{
    if ((size_t)(end - *next) < LFP_RECORD_HEAD_SIZE)
        return false;
    lfp_copy_numbers(&record->fields, *next, LFP_FIELD_COUNT, sizeof(uint32_t));
    record->clock = lfp_read_64(*next + sizeof record->fields);
    *next += LFP_RECORD_HEAD_SIZE;
    if (!are_sound(&record->fields) ||
        !read_name(&record->name, record->fields.name_size, next, end))
        return false;
    for (size_t i = 0; i < record->fields.column_count; i++) {
        const char *pair = *next;
        if ((size_t)(end - pair) < LFP_PAIR_SIZE)
            return false;
        *next += LFP_PAIR_SIZE;
        lfp_stored_column *column = &record->columns[i];
        column->size = lfp_read_32(pair);
        if (!is_element_size(column->size) ||
            !read_name(&column->name, lfp_read_32(pair + sizeof(uint32_t)), next, end))
            return false;
    }
    uint64_t size = place_sections(record, *next, 0);
    if (size > (size_t)(end - *next))
        return false;
    *next += size;
    return are_lanes_sound(record);
}

lfpool_result lfp_read_header(const char *bytes, size_t *size, uint32_t *format)
{
    if (*size && memcmp(bytes, LFP_MAGIC, lfp_min(*size, LFP_MAGIC_SIZE)) != 0)
        return LFPOOL_SNAPSHOT_MALFORMED;
    if (*size < LFP_HEADER_SIZE)
        return LFPOOL_SNAPSHOT_CUT_SHORT;
    *format = lfp_read_32(bytes + LFP_FORMAT_AT);
    if (*format != LFP_FORMAT)
        return *format == 1 ? LFPOOL_OK
               : *format    ? LFPOOL_SNAPSHOT_TOO_NEW
                            : LFPOOL_SNAPSHOT_MALFORMED;
    uint64_t stored = lfp_read_64(bytes + LFP_SIZE_AT);
    if (stored < LFP_HEADER_SIZE || lfp_read_32(bytes + LFP_IS_SET_AT) > 1)
        return LFPOOL_SNAPSHOT_MALFORMED;
    if (stored > *size)
        return LFPOOL_SNAPSHOT_CUT_SHORT;
    *size = (size_t)stored;
    return LFPOOL_OK;
}
