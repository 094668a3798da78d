/* The operating system that the library sees in the explorer: src/os/, and these controls. */
#ifndef EXPLORER_SYSTEM_H
#define EXPLORER_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

typedef struct system_settings {
    bool lacks_barrier, has_sanitizer;
    bool has_one_bucket; /* all thread pointers have the same hash */
    bool is_executable;  /* so its inline code reads the lookaside tables */
} system_settings;

extern system_settings simulated_system;

void system_reset(system_settings settings);
size_t system_mapping_count(void);

/* Tells the library that the running thread exits. The thread may go on, as a late destructor does,
 * but it can have no cache. */
void system_exit_thread(void);

/* After an exit: goes on as a new thread that has the same thread pointer. */
void system_restart_thread(void);

/* Tells the library that it is being unloaded, or that the process ends. */
void system_unload(void);

/* Whether the address is in the simulated address space. There, an access fails the run unless the
 * memory is mapped, and its mapping happens before the access. */
bool system_check_access(const void *address);

#endif
