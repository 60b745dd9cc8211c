/* One thing that a call could run: an entry, or the original. */
#ifndef WHET_AUTOTUNE_RUNTIME_CANDIDATE_H
#define WHET_AUTOTUNE_RUNTIME_CANDIDATE_H

#include "autotune/runtime/opencl.h"
#include "autotune/runtime/supply.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum { KIND_CPU, KIND_OPENCL, KIND_MIXED, KIND_ORIGINAL, KIND_COUNT } Kind;
typedef enum { UNTRIED, READY, UNUSABLE } Readiness;

enum { PROBLEM_BYTES = 1000 };

typedef struct {
    int slot;
    double value; /* 1 or more */
} TunedSize;

typedef struct Session Session;

typedef struct {
    Recipe recipe;
    Kind kind;
    LIST(TunedSize) sizes;  /* those that a call's arguments show */
    bool on_this_processor; /* it was tuned on this model */
    bool expects_device_data;
    int instruction_count;

    _Atomic Readiness readiness;
    atomic_bool on_other_device; /* the OpenCL device has been found, and is another model than it was tuned on */
    Code code;                   /* once it is READY */
    char problem[PROBLEM_BYTES]; /* once it is UNUSABLE */

    pthread_mutex_t lock; /* for the next two */
    Session *idle;
    cl_program program;
} Candidate;

static inline bool candidate_uses_opencl(const Candidate *candidate)
{
    return candidate->kind == KIND_OPENCL || candidate->kind == KIND_MIXED;
}

#endif
