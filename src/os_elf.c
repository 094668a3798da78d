/* Finds the first copy of the library in the process, by a note that each leaves in its module. */
#define _GNU_SOURCE

#include "os.h"

#if defined(__linux__) && defined(__LP64__)
#include <link.h>
#include <string.h>

/* Unlike a symbol, a note is found however its module was linked or stripped. */
static const struct {
    Elf64_Nhdr header;
    char name[8];
} own_note __attribute__((section(".note.lfpool"), aligned(4), used)) = {
    {.n_namesz = sizeof "lfpool", .n_type = 1},
    "lfpool",
};

static int find_note(struct dl_phdr_info *module, size_t size, void *found)
{
    (void)size;
    const void **note = found;
    for (size_t i = 0; i < module->dlpi_phnum && !*note; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            *note = memmem((const void *)(module->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                           &own_note, sizeof own_note);
    }
    return *note != NULL;
}

bool lfp_os_is_first_copy(void)
{
    const void *first = NULL;
    dl_iterate_phdr(find_note, (void *)&first);
    return first == &own_note;
}

#endif
