/* Entries with a function's default variant, made without timing anything, so that no race decides what a test loads.
 */
#ifndef WHET_TESTS_SUPPORT_UNTIMED_ENTRY_H
#define WHET_TESTS_SUPPORT_UNTIMED_ENTRY_H

#include "backends/device.h"
#include "tests/support/sample_entry.h"

/* y = a * x + y */
extern const char SAXPY[];

/* Writes `source` as kernel.c. Each integer parameter is tuned at `n`, and the first is the entry's size. */
Entry untimed_entry(Arena *arena, const char *source, Device device, long n);

/* Adds one for this machine's CPU, or for its OpenCL device, to config.json. */
void add_cpu_entry(Arena *arena, const char *source, long n);
void add_opencl_entry(Arena *arena, const char *source, long n);

#endif
