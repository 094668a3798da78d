/* Each thread's handler for interrupt.h. */
#include "interrupt.h"

typedef struct interrupt {
    void (*handler)(void *argument);
    void *argument;
} interrupt;

static _Thread_local interrupt armed;

void interrupt_swaps(void (*handler)(void *argument), void *argument)
{
    armed = (interrupt){handler, argument};
}

void interrupt_now(void)
{
    interrupt taken = armed;
    if (!taken.handler)
        return;
    armed = (interrupt){0};
    taken.handler(taken.argument);
    armed = taken;
}
