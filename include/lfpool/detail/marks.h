/* Marks: how C++ tells an entity pool which objects have a destructor to run. Nothing may lie
 * between entities, so the pool keeps one bit for each on the side. */
#ifndef LFPOOL_DETAIL_MARKS_H
#define LFPOOL_DETAIL_MARKS_H

#include "../pool.h"

LFPOOL_BEGIN_DECLS

/* From now on, an entity pool runs `reset` only for marked objects. Call it just after create. */
LFPOOL_API void lfpool_detail_use_marks(lfpool *pool);

/* Marks an object, live or retired, until its `reset` runs. */
LFPOOL_API void lfpool_detail_mark(lfpool *pool, void *object);

LFPOOL_END_DECLS

#endif
