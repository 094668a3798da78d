/* Lists and weakens the orderings that the linker has gathered from seam.h. */
#include "orderings.h"

#include <stdio.h>
#include <string.h>

#include "seam.h"

extern seam_site first_site[] __asm__("__start_seam_sites");
extern seam_site end_of_sites[] __asm__("__stop_seam_sites");

/* An acq_rel counts as two orderings. */
static const struct weakening {
    memory_order from, to;
    const char *suffix;
} weakenings[] = {
    {memory_order_acquire, memory_order_relaxed, ""},
    {memory_order_release, memory_order_relaxed, ""},
    {memory_order_seq_cst, memory_order_relaxed, ""},
    {memory_order_acq_rel, memory_order_release, " (acquire)"},
    {memory_order_acq_rel, memory_order_acquire, " (release)"},
};

enum { WEAKENINGS = sizeof weakenings / sizeof *weakenings };

/* Has no line number, so that it outlasts edits. */
static const char *name_of(const seam_site *site, const struct weakening *how)
{
    static char name[256];
    snprintf(name, sizeof name, "%s: %s %s%s", site->function, site->operation, site->word,
             how->suffix);
    return name;
}

void orderings_list(void)
{
    for (const seam_site *site = first_site; site != end_of_sites; site++)
        for (const struct weakening *how = weakenings; how < weakenings + WEAKENINGS; how++)
            if (site->order == how->from)
                puts(name_of(site, how));
}

bool orderings_weaken(const char *name)
{
    bool found = false;
    for (seam_site *site = first_site; site != end_of_sites; site++) {
        for (const struct weakening *how = weakenings; how < weakenings + WEAKENINGS; how++) {
            if (site->order == how->from && strcmp(name_of(site, how), name) == 0) {
                site->order = how->to;
                if (how->to != memory_order_acquire)
                    site->failure_order = memory_order_relaxed;
                found = true;
            }
        }
    }
    return found;
}
