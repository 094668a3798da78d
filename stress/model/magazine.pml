/* Mirrors src/plain/magazine.c and detail/fast_path.h. Magazine m belongs to cache m. Counters step
 * by one, and an entry's address is its position. A bound is either open or closed. */

/* The control word. Only a CAS changes it, so it needs no place in a store buffer. */
typedef Control {
    byte count, kept, version;
    bool is_private
}

Control control[MOST_MAGAZINES];

/* lfp_magazine_control() */
inline read_control(m)
{
    d_step {
        seen.count = control[m].count;
        seen.kept = control[m].kept;
        seen.version = control[m].version;
        seen.is_private = control[m].is_private
    }
}

/* Dead values would only multiply the states. */
inline forget_control()
{
    seen.count = 0;
    seen.kept = 0;
    seen.version = 0;
    seen.is_private = false
}

/* change_control(), which sets `won` */
inline change_control(m, new_count, new_kept, new_is_private)
{
    d_step {
        drain(me);
        won = control[m].version == seen.version && control[m].count == seen.count &&
              control[m].kept == seen.kept && control[m].is_private == seen.is_private;
        if
        :: won ->
            control[m].count = new_count;
            control[m].kept = new_kept;
            control[m].is_private = new_is_private;
            control[m].version = control[m].version + (no_version_step -> 0 : 1)
        :: else
        fi;
        forget_control()
    }
}

/* lfp_magazine_pop(), which sets `object`, or leaves it 0 */
inline magazine_pop(m)
{
    do
    :: read_control(m);
        if
        :: seen.count == 0 -> d_step { forget_control(); object = 0 }; break
        :: else
        fi;
        load(object, ENTRY(m, seen.count - 1));
        change_control(m, seen.count - 1, seen.kept, false);
        if
        :: won -> hand_out(object); break
        :: else
        fi
    od;
    won = false
}

/* lfp_magazine_push() */
inline magazine_push(m, it)
{
    do
    :: read_control(m);
        store(ENTRY(m, seen.count), it);
        change_control(m, seen.count + 1, seen.kept, false);
        if
        :: won -> break
        :: else
        fi
    od;
    won = false
}

/* close_bounds() */
inline close_bounds(m)
{
    store(CEILING(m), ceiling_left_open && me != OWNER);
    store(FLOOR(m), false)
}

/* open_bounds(). At an edge of its window (src/plain/peak.h), a cache has no headroom one way. */
inline open_bounds(m)
{
    if
    :: true -> store(CEILING(m), true); store(FLOOR(m), true)
    :: meets_window_edges -> store(CEILING(m), false); store(FLOOR(m), true)
    :: meets_window_edges -> store(CEILING(m), true); store(FLOOR(m), false)
    fi
}

/* lfp_magazine_make_private() */
inline make_private(m)
{
    do
    :: read_control(m);
        if
        :: !opened_too_late -> open_bounds(m)
        :: else
        fi;
        pushed[m] = popped[m] + seen.count;
        store(PUSHED(m), pushed[m]);
        change_control(m, 0, seen.kept, true);
        if
        :: won -> break
        :: else
        fi
    od;
    if
    :: opened_too_late -> open_bounds(m)
    :: else
    fi;
    atomic { won = false; is_private[m] = true }
}

/* lfp_private_count(), which sets `size` and `pushes` */
inline private_count(m)
{
    load(pushes, PUSHED(m));
    atomic {
        load(size, POPPED(m));
        size = (pushes > size -> pushes - size : 0)
    }
}

/* lfp_magazine_make_shared(), and the loop after it in lfp_cache_pause() */
inline pause(m)
{
    size = pushed[m] - popped[m];
    do
    :: read_control(m);
        if
        :: seen.is_private -> change_control(m, size, size, false)
        :: else -> break
        fi
    od;
    atomic {
        position = (nothing_handed_back -> size : seen.kept);
        forget_control();
        is_private[m] = false;
        won = false
    }
    close_bounds(m);
    do
    :: position < size ->
        load(object, ENTRY(m, position));
        magazine_push(m, object);
        position++
    :: else -> break
    od;
    atomic { position = 0; size = 0; object = 0 }
}

/* revoke_magazine() */
inline revoke(m)
{
    read_control(m);
    if
    :: seen.is_private ->
        if
        :: no_barrier -> close_bounds(m); d_step { drain(me) }
        :: barrier_before_closing -> barrier(); close_bounds(m); d_step { drain(me) }
        :: else -> close_bounds(m); barrier()
        fi;
        private_count(m);
        change_control(m, size, size, false)
    :: else
    fi;
    atomic { forget_control(); won = false; size = 0; pushes = 0 }
}

/* lfpool_pop(), which sets `object`, or leaves it 0 and the announcement standing */
inline fast_pop(m)
{
    popped[m]++;
    if
    :: bound_read_too_soon -> load(is_open, FLOOR(m)); store(POPPED(m), popped[m])
    :: else -> store(POPPED(m), popped[m]); load(is_open, FLOOR(m))
    fi;
    if
    :: is_open && pushed[m] >= popped[m] ->
        load(object, ENTRY(m, pushed[m] - popped[m]));
        hand_out(object)
    :: else
    fi;
    is_open = false
}

/* lfpool_push(), which sets `is_open` */
inline fast_push(m, it)
{
    store(ENTRY(m, pushed[m] - popped[m]), it);
    pushed[m]++;
    store(PUSHED(m), pushed[m]);
    load(is_open, CEILING(m))
}
