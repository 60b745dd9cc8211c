#include "autotune/runtime/kernel_log.h"

#include "autotune/runtime/pool.h"

#include <string.h>
#include <time.h>

enum { FIRST_CAPACITY = 32 };

double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void log_open(KernelLog *log, whet_pool *pool, const OpenCL *cl)
{
    *log = (KernelLog){.pool = pool, .cl = cl};
    pthread_mutex_init(&log->lock, NULL);
}

void log_close(KernelLog *log)
{
    for (size_t index = 0; index < log->count; index++)
        if (log->kernels[index].event)
            log->cl->ReleaseEvent(log->kernels[index].event);
    if (log->kernels)
        pool_give(log->pool, log->kernels, NULL);
    pthread_mutex_destroy(&log->lock);
}

/* This thread's, or else a free one, or else NULL. */
static Pending *pending_for_thread(KernelLog *log)
{
    Pending *free = NULL;
    for (Pending *pending = log->pending; pending < log->pending + MOST_NOTING_THREADS; pending++) {
        if (pending->is_open && pthread_equal(pending->thread, pthread_self()))
            return pending;
        free = free || pending->is_open ? free : pending;
    }
    return free;
}

void log_begin(KernelLog *log, const char *name, double operations, double bytes)
{
    pthread_mutex_lock(&log->lock);
    Pending *pending = pending_for_thread(log);
    if (pending)
        *pending = (Pending){pthread_self(), true, {NULL, name, monotonic_seconds(), operations, bytes, NULL}};
    pthread_mutex_unlock(&log->lock);
}

static bool make_room(KernelLog *log)
{
    if (log->count < log->capacity)
        return true;
    size_t capacity = log->capacity ? 2 * log->capacity : FIRST_CAPACITY;
    whet_kernel *kernels = pool_take(log->pool, capacity * sizeof *kernels);
    if (!kernels)
        return false;
    if (log->kernels) {
        memcpy(kernels, log->kernels, log->count * sizeof *kernels);
        pool_give(log->pool, log->kernels, NULL);
    }
    log->kernels = kernels;
    log->capacity = capacity;
    return true;
}

void log_end(KernelLog *log, const char *name, cl_event event)
{
    double now = monotonic_seconds();
    pthread_mutex_lock(&log->lock);
    Pending *pending = pending_for_thread(log);
    bool was_begun = pending && pending->is_open;
    whet_kernel kernel = was_begun ? pending->kernel : (whet_kernel){0};
    if (pending)
        pending->is_open = false;
    kernel.name = event ? name : kernel.name;
    kernel.seconds = event ? 0 : now - kernel.seconds;
    kernel.event = event;
    if ((was_begun || event) && make_room(log) && (!event || log->cl->RetainEvent(event) == CL_SUCCESS))
        log->kernels[log->count++] = kernel;
    pthread_mutex_unlock(&log->lock);
}

cl_int log_wait(const KernelLog *log)
{
    cl_int status = CL_SUCCESS;
    for (size_t index = 0; index < log->count && status == CL_SUCCESS; index++)
        if (log->kernels[index].event)
            status = opencl_wait(log->cl, log->kernels[index].event);
    return status;
}

static double seconds_of(const OpenCL *cl, cl_event event)
{
    cl_ulong start = 0, end = 0;
    bool is_known = !cl->GetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) &&
                    !cl->GetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    return is_known && end > start ? 1e-9 * (double)(end - start) : 0;
}

void log_report(const KernelLog *log, const char *function, const whet_options *options)
{
    if (!options->on_kernel)
        return;
    if (!log->count)
        options->on_kernel(options->user, &(whet_kernel){function, function, log->seconds, 0, 0, NULL});
    for (size_t index = 0; index < log->count; index++) {
        whet_kernel kernel = log->kernels[index];
        kernel.function = function;
        if (kernel.event)
            kernel.seconds = seconds_of(log->cl, kernel.event);
        options->on_kernel(options->user, &kernel);
    }
}
