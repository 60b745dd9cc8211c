/* The kernels and the regions that one call runs. A variant for several devices notes them from several threads. */
#ifndef WHET_AUTOTUNE_RUNTIME_KERNEL_LOG_H
#define WHET_AUTOTUNE_RUNTIME_KERNEL_LOG_H

#include "autotune/runtime/opencl.h"

#include <pthread.h>
#include <whet/whet.h>

enum { MOST_NOTING_THREADS = 16 };

typedef struct {
    pthread_t thread;
    bool is_open;
    whet_kernel kernel;
} Pending;

typedef struct {
    pthread_mutex_t lock;
    whet_pool *pool;  /* lends the list */
    const OpenCL *cl; /* needed once there is an event */
    whet_kernel *kernels;
    size_t count, capacity;
    Pending pending[MOST_NOTING_THREADS];
    double seconds; /* of the whole call */
} KernelLog;

double monotonic_seconds(void);

void log_open(KernelLog *log, whet_pool *pool, const OpenCL *cl);
void log_close(KernelLog *log);

/* This thread starts on a region, or is about to launch a kernel. */
void log_begin(KernelLog *log, const char *name, double operations, double bytes);

/* The region has ended; or, with a name and an event, the kernel is launched. */
void log_end(KernelLog *log, const char *name, cl_event event);

/* Waits for the kernels, and returns the first error among them. */
cl_int log_wait(const KernelLog *log);

/* Calls `on_kernel` for each, once they have ended. */
void log_report(const KernelLog *log, const char *function, const whet_options *options);

#endif
