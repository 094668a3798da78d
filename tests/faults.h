/* Stands between the library and each call by which it gets memory, through the linker's --wrap. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include <stdbool.h>
#include <stddef.h>

/* Lets `spared` more calls succeed, and fails the next `failing`. For one thread at a time. */
void faults_arm(size_t spared, size_t failing);
void faults_disarm(void);
size_t faults_injected(void);

/* What the library has mapped, and not given back. */
size_t faults_bytes_mapped(void);

#endif
