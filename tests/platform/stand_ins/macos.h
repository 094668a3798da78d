/* Stands in for the advice to madvise() that only macOS has, with the nearest that Linux has. */
#define MADV_FREE_REUSABLE 4 /* MADV_DONTNEED */
#define MADV_FREE_REUSE 3    /* MADV_WILLNEED */
