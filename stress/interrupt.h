/* Lets a scenario run code just before each compare-and-swap on a Treiber stack. */
#ifndef STRESS_INTERRUPT_H
#define STRESS_INTERRUPT_H

/* Sets the calling thread's handler, or removes it if NULL. A handler is not itself interrupted. */
void interrupt_swaps(void (*handler)(void *argument), void *argument);

/* Runs the calling thread's handler, if it has one. */
void interrupt_now(void);

#endif
