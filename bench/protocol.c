/* The runner's side of the protocol. */
#include "protocol.h"

#include "support.h"

#include <math.h>
#include <stdio.h>

struct sample blank_sample(void)
{
    struct sample sample = {.trip_before = NAN, .trip_after = NAN};
    for (size_t i = 0; i < METRICS; i++)
        sample.values[i] = NAN;
    return sample;
}

struct job receive_job(void)
{
    struct job job;
    if (fread(&job, sizeof job, 1, stdin) != 1)
        die("no job on stdin: a runner is started by `make bench`");
    return job;
}

bool receive_request(enum request *request)
{
    return fread(request, sizeof *request, 1, stdin) == 1;
}

void send_sample(struct sample sample)
{
    if (fwrite(&sample, sizeof sample, 1, stdout) != 1 || fflush(stdout) != 0)
        die("the driver has gone");
}
