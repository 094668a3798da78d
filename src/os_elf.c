/* Finds the first copy of the library in the process, by a note that each leaves in its module. */
#define _GNU_SOURCE

#include "os.h"

#if defined(__linux__) && defined(__LP64__)
#include <link.h>
#include <string.h>

/* Unlike a symbol, a note is found however its module was linked or stripped. It is assembly
 * because a sanitizer would pad a variable, and a note has its exact size. */
#define NOTE_OWNER "lfpool"
__asm__(".pushsection .note.lfpool, \"a\", %note\n"
        ".balign 4\n"
        ".long 7, 0, 1\n" /* the owner's size, no description, and a type */
        ".asciz \"" NOTE_OWNER "\"\n"
        ".balign 4\n"
        ".popsection");

static bool holds_note(const char *notes, const Elf64_Phdr *segment)
{
    return segment->p_type == PT_NOTE &&
           memmem(notes, segment->p_memsz, NOTE_OWNER, sizeof NOTE_OWNER);
}

enum { NO_COPY, THIS_COPY, ANOTHER_COPY };

/* Any result but NO_COPY ends the search. */
static int find_copy(struct dl_phdr_info *module, size_t size, void *own_address)
{
    (void)size;
    bool has_note = false, is_own = false;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        has_note |= holds_note((const char *)start, segment);
        is_own |= segment->p_type == PT_LOAD && (uintptr_t)own_address - start < segment->p_memsz;
    }
    if (!has_note)
        return NO_COPY;
    return is_own ? THIS_COPY : ANOTHER_COPY;
}

bool lfp_os_is_first_copy(void)
{
    static char landmark;
    return dl_iterate_phdr(find_copy, &landmark) == THIS_COPY;
}

#endif
