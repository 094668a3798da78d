/* Saved games. Any failure ends the program, with a message that names the file and the cause. */
#ifndef DEMO_SAVE_H
#define DEMO_SAVE_H

#include "state.h"

/* If this fails, or the program is killed meanwhile, an earlier file at `path` is left as it was.
 */
void save_write(const char *path, struct game *game);

/* Reads a game that this or an earlier demo saved. The caller frees it. */
struct save *save_read(const char *path);

const struct world *save_world(const struct save *save);

/* Fills the pools of a game that was created from save_world(). */
void save_restore(const char *path, const struct save *save, struct game *game);

#endif
