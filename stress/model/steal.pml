/* Mirrors src/plain/steal.c. */

#define NONE 255

/* take_survey(), which sets `target`, `version_sum` and `push_sum` */
inline take_survey()
{
    d_step { index = magazines; target = NONE; most = 0; version_sum = 0; push_sum = 0 }
    do
    :: index == 0 -> break
    :: else ->
        atomic {
            index--;
            read_control(index);
            version_sum = version_sum + (versions_ignored -> 0 : seen.version)
        }
        if
        :: d_step { seen.count > 0 -> target = index; index = 0; forget_control() }
        :: d_step { seen.count == 0 && !seen.is_private -> forget_control() }
        :: d_step { seen.count == 0 && seen.is_private -> forget_control() }
            private_count(index);
            atomic {
                read_control(index);
                version_sum = version_sum + (versions_ignored -> 0 : seen.version);
                forget_control();
                push_sum = push_sum + (pushes_ignored -> 0 : pushes);
                if
                :: size > most -> most = size; target = index
                :: else
                fi;
                size = 0;
                pushes = 0
            }
        fi
    od;
    most = 0
}

/* lfp_steal() */
proctype thief(byte me)
{
    Control seen;
    bool won, last_was_empty;
    byte object, size, pushes, index, most, target, victim;
    byte version_sum, push_sum, last_version_sum, last_push_sum;

    d_step { set_demand(me, 1) }
    do
    :: magazine_pop(victim);
        if
        :: object != 0 -> break
        :: else
        fi;
        take_survey();
        if
        :: target != NONE ->
            d_step {
                victim = target;
                last_was_empty = false;
                version_sum = 0; push_sum = 0; last_version_sum = 0; last_push_sum = 0
            }
            revoke(victim)
        :: target == NONE && (one_survey || (last_was_empty &&
                version_sum == last_version_sum && push_sum == last_push_sum)) ->
            d_step { promise(no_false_exhaustion, may_fail[me]); set_demand(me, 0) }
            break
        :: else ->
            d_step {
                last_was_empty = true; last_version_sum = version_sum; last_push_sum = push_sum
            }
        fi
    od;
    atomic {
        object = 0; target = 0; victim = 0; last_was_empty = false; may_fail[me] = false;
        version_sum = 0; push_sum = 0; last_version_sum = 0; last_push_sum = 0;
        finished++
    }
}
