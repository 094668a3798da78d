/* Stands in for the headers of MSVC's C library, with only what lfpool uses. */
#ifndef STAND_IN_MSVC_H
#define STAND_IN_MSVC_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define PRIu32 "u"
#define PRIu64 "llu"

typedef struct stream FILE;
FILE *__acrt_iob_func(unsigned index); /* NOLINT(bugprone-reserved-identifier): the CRT's */
#define stderr __acrt_iob_func(2)

int ferror(FILE *stream);
int fflush(FILE *stream);
int fputs(const char *text, FILE *stream);
int snprintf(char *buffer, size_t size, const char *format, ...);
int vsnprintf(char *buffer, size_t size, const char *format, va_list arguments);

void *_alloca(size_t size); /* NOLINT(bugprone-reserved-identifier): the CRT's */
void *calloc(size_t count, size_t size);
void free(void *memory);

typedef int comparison(const void *a, const void *b);
void *bsearch(const void *key, const void *array, size_t count, size_t size, comparison *compare);
void qsort(void *array, size_t count, size_t size, comparison *compare);

void *memchr(const void *bytes, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int strcmp(const char *a, const char *b);
size_t strlen(const char *text);

#define assert(condition) ((condition) ? (void)0 : __builtin_trap())

#endif
