/* whet's end of the worker. It starts one when there is none, and gives it the library and the sample that a call
 * needs, so callers need not know that workers come and go. */
#ifndef WHET_AUTOTUNE_MEASURE_RUNNER_H
#define WHET_AUTOTUNE_MEASURE_RUNNER_H

#include "autotune/measure/meter.h"
#include "autotune/measure/process.h"
#include "autotune/measure/protocol.h"

/* A built variant or reference. */
typedef struct {
    const char *path;
    int device;  /* an OpenCL device's index, or -1 */
    bool serial; /* built as a reference */
} Library;

/* What the worker has on one stage. */
typedef struct {
    const Sample *sample;
    unsigned long version;
    Placement placement;
    uintptr_t addresses[MAX_SLOTS];
} Staged;

/* Zero it, and set the first group of fields. */
typedef struct {
    Arena *arena; /* for messages */
    Interrupt interrupt;
    double deadline;    /* a call that passes it counts as interrupted; may be INFINITY */
    bool profiling;     /* device queues can time kernels */
    const Sample *kept; /* stays in the worker while others are used */
    Meter *meter;       /* is read during each call; or NULL */

    pid_t process; /* 0 while there is no worker */
    int socket, log;
    const Library *loaded[MAX_LOADS]; /* NULL once released */
    int load_count;
    Staged staged[STAGE_COUNT];
    double watts; /* during the last call that was long enough to tell; or 0 */
} Runner;

typedef enum {
    CALL_DONE,
    CALL_NOT_READY, /* the library did not load or prepare, or there was no room for the arrays */
    CALL_CRASHED,
    CALL_STRAYED,    /* it wrote where it must not, and lived */
    CALL_COMPLAINED, /* it reported an error, or the device failed */
    CALL_TIMED_OUT,
    CALL_INTERRUPTED,
} CallStatus;

typedef struct {
    CallStatus status;
    const char *message; /* follows "it": "crashed: Segmentation fault"; "" with CALL_DONE */
    double seconds;      /* with CALL_TIMED_OUT, how long it was given */
    double watts;        /* while it ran, if the meter could tell; or 0 */
    bool fell_back, gave_up;
    bool left_array; /* it crashed or strayed just outside an array */
} Call;

typedef struct {
    const Library *library;
    const Sample *sample; /* its address must not be used for another sample without runner_forget */
    Placement placement;
    double seconds; /* that one call may take */
} Job;

/* Loads and prepares it. The calls below do that themselves. */
Call runner_load(Runner *runner, const Library *library);

/* One call, whose results go to a section of the sample. */
Call runner_record(Runner *runner, Job job, Section section);

/* The same, with floats rounded up if `lean` is 1, and down if it is -1. */
Call runner_record_leaning(Runner *runner, Job job, Section section, int lean);

/* Copies the library's globals, as they are now, to a section of the sample. */
Call runner_read_globals(Runner *runner, const Library *library, const Sample *sample, Section section);

Call runner_time(Runner *runner, Job job, Timing timing);

/* Lets a device variant free its kernels and buffers. It can still be called again. */
void runner_release(Runner *runner, const Library *library);

/* Call it before a sample is closed. */
void runner_forget(Runner *runner, const Sample *sample);

/* Ends the worker, if there is one. */
void runner_stop(Runner *runner);

#endif
