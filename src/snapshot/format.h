/* Version 2 of the snapshot format: a header, and then a record for each pool.
 * docs/snapshots.md describes every byte. */
#ifndef LFP_FORMAT_H
#define LFP_FORMAT_H

#include "../core/endian.h"
#include "../entity/entity_pool.h"

#define LFP_MAGIC "lfpool\r\n" /* a transfer as text would change the line ending */
#define LFP_FORMAT 2

/* Offsets in the header. */
enum {
    LFP_MAGIC_SIZE = 8,
    LFP_FORMAT_AT = 8,
    LFP_IS_SET_AT = 12,
    LFP_SIZE_AT = 16,
    LFP_CHECKSUM_AT = 24,
    LFP_HEADER_SIZE = 32
};

/* A record begins with these, 32 bits each, and then the clock's 64. */
typedef struct lfp_fields {
    uint32_t position;  /* in its set, if it has no name */
    uint32_t name_size; /* with a NUL at the end; 0 for no name */
    uint32_t version, object_size, column_count;
    lfp_naming naming;
    uint32_t count, births; /* the objects that are in the table, and the new ones after them */
    uint32_t lanes;         /* that have births */
    uint32_t split_parts, split_before; /* see entity/shares.h */
    uint32_t has_retired, has_timers;
} lfp_fields;

#define LFP_FIELD_COUNT 16
_Static_assert(sizeof(lfp_fields) == LFP_FIELD_COUNT * sizeof(uint32_t), "it is copied whole");

#define LFP_RECORD_HEAD_SIZE (sizeof(lfp_fields) + sizeof(uint64_t))
#define LFP_PAIR_SIZE (2 * sizeof(uint32_t)) /* a column's two sizes, or a lane and its births */

typedef struct lfp_stored_column {
    const char *name; /* NULL for none */
    size_t size;
    char *elements;
} lfp_stored_column;

/* Where the parts of a record lie. Only the code that writes a snapshot writes through these. */
typedef struct lfp_stored_pool {
    lfp_fields fields;
    uint64_t clock;
    const char *name; /* NULL for none */
    char *lanes, *retired, *handles, *timers, *objects;
    lfp_stored_column columns[LFPOOL_MAX_COLUMNS];
} lfp_stored_pool;

static inline size_t lfp_stored_rows(const lfp_stored_pool *record)
{
    return (size_t)record->fields.count + record->fields.births;
}

static inline uint64_t lfp_stored_handle(const lfp_stored_pool *record, size_t row)
{
    return lfp_read_64(record->handles + row * sizeof(uint64_t));
}

static inline void lfp_store_retired(const lfp_stored_pool *record, size_t row)
{
    ((unsigned char *)record->retired)[row / 8] |= (unsigned char)(1U << row % 8);
}

/* Given its fields, its name and its columns' names and sizes; UINT64_MAX if that is too much. */
uint64_t lfp_record_size(const lfp_stored_pool *record);

/* Writes those, zeroes the mask of retired rows, and says where the rest goes. Returns the end. */
char *lfp_begin_record(lfp_stored_pool *record, char *start);

/* Reads the record at `*next`, which moves past it. False if it is malformed, or passes `end`. It
 * checks all but the handles. */
bool lfp_read_record(lfp_stored_pool *record, const char **next, const char *end);

/* Checks all but the checksum, and gives the snapshot's own size. `*format` is set from the moment
 * that the bytes are known to be a snapshot's, and the rest is checked only for version 2. */
lfpool_result lfp_read_header(const char *bytes, size_t *size, uint32_t *format);

#endif
