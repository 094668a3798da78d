/* Saved games. Any failure ends the program, with a message that names the file and the cause. */
#ifndef DEMO_SAVE_H
#define DEMO_SAVE_H

#include "state.h"

/* If this fails, or the program is killed meanwhile, an earlier file at `path` is left as it was.
 */
void save_write(const char *path, struct game *game);

/* Returns a state whose sizes agree with the file's. The caller frees it. */
struct state *save_read(const char *path);

#endif
