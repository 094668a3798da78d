/* The results of a run, for bench/report/. */
#ifndef BENCH_JSON_H
#define BENCH_JSON_H

void write_json(const char *path);

#endif
