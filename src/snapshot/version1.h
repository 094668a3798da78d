/* Reads version 1 of the snapshot format, by turning it into a record of the current one. */
#ifndef LFP_VERSION1_H
#define LFP_VERSION1_H

#include "format.h"

/* Checks the snapshot, and describes its record as lfp_record_size() needs. */
lfpool_result lfp_check_version1(const char *bytes, size_t size, lfp_stored_pool *record);

/* Writes that record at `start`. */
void lfp_convert_version1(const char *bytes, lfp_stored_pool *record, char *start);

#endif
