/* Reads and writes little-endian numbers at any address. */
#ifndef LFP_ENDIAN_H
#define LFP_ENDIAN_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Copies numbers of `size` bytes from this machine's byte order to little-endian, or back. */
static inline void lfp_copy_numbers(void *to, const void *from, size_t count, size_t size)
{
    const uint16_t one = 1;
    if (*(const unsigned char *)&one) {
        memcpy(to, from, count * size);
        return;
    }
    for (size_t i = 0; i < count * size; i++)
        ((unsigned char *)to)[i] = ((const unsigned char *)from)[i ^ (size - 1)];
}

static inline uint32_t lfp_read_32(const void *from)
{
    uint32_t number;
    lfp_copy_numbers(&number, from, 1, sizeof number);
    return number;
}

static inline uint64_t lfp_read_64(const void *from)
{
    uint64_t number;
    lfp_copy_numbers(&number, from, 1, sizeof number);
    return number;
}

static inline void lfp_write_32(void *to, uint32_t number)
{
    lfp_copy_numbers(to, &number, 1, sizeof number);
}

static inline void lfp_write_64(void *to, uint64_t number)
{
    lfp_copy_numbers(to, &number, 1, sizeof number);
}

#endif
