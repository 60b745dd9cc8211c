/* Builds a variant's kernels, through the cache. */
#ifndef WHET_AUTOTUNE_RUNTIME_PROGRAMS_H
#define WHET_AUTOTUNE_RUNTIME_PROGRAMS_H

#include "autotune/runtime/opencl.h"

typedef struct {
    cl_context context;
    cl_device_id device;
    const char *const *lines;
    unsigned line_count;
    const char *options;
} ProgramRequest;

/* `cache` may be NULL. Returns NULL on any failure; otherwise the caller releases the program. */
cl_program build_program(const OpenCL *cl, const char *cache, const ProgramRequest *request);

#endif
