/* Asynchronous calls. Where the variant needs nothing of the host, its kernels go straight into the caller's queue.
 * Any other call runs on the function's thread, and holds its place in the queue between a marker and a barrier. */
#include "autotune/runtime/buffers.h"
#include "autotune/runtime/call.h"
#include "autotune/runtime/failure.h"
#include "autotune/runtime/pool.h"

#include <stdlib.h>
#include <string.h>

/* It may outlive its function, which it uses only until it has ended. */
struct whet_task {
    Errand errand; /* first, so that it converts */
    atomic_int references;
    whet_function *function;
    whet_pool *pool;
    OpenCL cl;
    KernelLog log;

    cl_event ready; /* what it waits for */
    cl_event gate;  /* what the queue waits for. It never fails, since drivers differ in what that does to a queue */
    cl_event done;
    bool is_enqueued;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool in_line;
    whet_error outcome;
    Value values[];
};

void whet_task_free(whet_task *task)
{
    if (!task || --task->references > 0)
        return;
    const cl_event events[] = {task->ready, task->gate, task->done};
    for (int index = 0; index < COUNT_OF(events); index++)
        if (events[index])
            task->cl.ReleaseEvent(events[index]);
    log_close(&task->log);
    whet_pool_free(task->pool);
    pthread_cond_destroy(&task->changed);
    pthread_mutex_destroy(&task->lock);
    free(task);
}

static void leave_line(whet_task *task)
{
    pthread_mutex_lock(&task->lock);
    task->in_line = false;
    pthread_cond_broadcast(&task->changed);
    pthread_mutex_unlock(&task->lock);
    whet_task_free(task);
}

static void join_line(whet_task *task, void (*run)(Errand *errand))
{
    task->errand.run = run;
    task->in_line = true;
    task->references++;
    task_line_add(&task->function->tasks, &task->errand);
}

/* The kernels' events outlive the function. Without a queue of the caller's, it has only now found OpenCL. */
static void keep_own_functions(whet_task *task)
{
    const Base *base = task->function->base;
    if (!base_callers_station(base) && base->has_looked)
        task->cl = base->station.cl;
    task->log.cl = &task->cl;
}

static cl_int wait_for_kernels(const whet_task *task)
{
    cl_int ended = opencl_wait(&task->cl, task->done), status = log_wait(&task->log);
    return status ? status : ended;
}

static void report_kernels(Errand *errand)
{
    whet_task *task = (whet_task *)errand;
    const Base *base = task->function->base;
    if (wait_for_kernels(task) == CL_SUCCESS)
        log_report(&task->log, base->signature.function, &base->options);
    leave_line(task);
}

static void perform(Errand *errand)
{
    whet_task *task = (whet_task *)errand;
    Base *base = task->function->base;
    const char *name = base->signature.function;
    whet_status status = task->ready && opencl_wait(&task->cl, task->ready) != CL_SUCCESS
                             ? report_failure(&task->outcome, WHET_DEVICE_FAILED, "%s: what it waited for failed", name)
                             : call_perform(&(Call){task->function, task->values, NULL, &task->log}, &task->outcome);
    if (status == WHET_OK)
        log_report(&task->log, name, &base->options);
    keep_own_functions(task);
    buffers_release(&base->station, task->values, base->signature.count);
    base->queued_tasks--;
    if (task->done)
        task->cl.SetUserEventStatus(task->done, status == WHET_OK ? CL_COMPLETE : CL_OUT_OF_RESOURCES);
    if (task->gate)
        task->cl.SetUserEventStatus(task->gate, CL_COMPLETE);
    leave_line(task);
}

static whet_status report_refusal(const whet_task *task, cl_int status, whet_error *error)
{
    const char *name = task->function->base->signature.function;
    if (status == CL_OUT_OF_HOST_MEMORY)
        return report_no_memory(error);
    if (status == CL_INVALID_EVENT_WAIT_LIST || status == CL_INVALID_EVENT || status == CL_INVALID_CONTEXT)
        return report_failure(error, WHET_BAD_ARGUMENT, "%s: the wait list has an event that is not of the context",
                              name);
    return report_failure(error, WHET_DEVICE_FAILED, "%s: error %d from the queue", name, status);
}

/* The wait list, and on an in-order queue all that came before. */
static cl_int mark_start(whet_task *task, const Station *station, const cl_event *wait_list, cl_uint count)
{
    if (!count && !station->in_order)
        return CL_SUCCESS;
    return task->cl.EnqueueMarkerWithWaitList(station->queue, count, count ? wait_list : NULL, &task->ready);
}

static cl_int hold_place(whet_task *task, const Station *station)
{
    const OpenCL *cl = &task->cl;
    cl_int status = CL_SUCCESS;
    task->done = cl->CreateUserEvent(station->context, &status);
    if (status == CL_SUCCESS && station->in_order)
        task->gate = cl->CreateUserEvent(station->context, &status);
    if (status == CL_SUCCESS && (status = cl->Flush(station->queue)) == CL_SUCCESS && station->in_order)
        status = cl->EnqueueBarrierWithWaitList(station->queue, 1, &task->gate, NULL);
    return status;
}

/* A task on the function's thread may be about to change a bound array, and with it what the device should have. */
static bool may_enqueue(const whet_task *task, const Station *station)
{
    const Base *base = task->function->base;
    bool may = station->direct && !task->function->writes_mirror;
    for (int index = 0; index < base->signature.declared; index++)
        may &= !task->values[index].mirror || !base->queued_tasks;
    return may;
}

static whet_status finish_enqueueing(whet_task *task, const Station *station, whet_error *error)
{
    const OpenCL *cl = &task->cl;
    TaskLine *line = &task->function->tasks;
    cl_int status = cl->EnqueueMarkerWithWaitList(station->queue, 0, NULL, &task->done);
    if (status != CL_SUCCESS || (status = cl->Flush(station->queue)) != CL_SUCCESS)
        return report_failure(error, WHET_DEVICE_FAILED, "%s: error %d from the queue",
                              task->function->base->signature.function, status);
    if (line->latest)
        cl->ReleaseEvent(line->latest);
    cl->RetainEvent(line->latest = task->done);
    if (task->function->base->options.on_kernel)
        join_line(task, report_kernels);
    return WHET_OK;
}

static whet_status start(whet_task *task, const cl_event *wait_list, cl_uint count, whet_error *error)
{
    whet_function *function = task->function;
    Base *base = function->base;
    const Station *station = base_callers_station(base);
    if (base->options.on_kernel && !task_line_staff(&function->tasks))
        return report_no_memory(error);
    cl_int refusal = station ? mark_start(task, station, wait_list, count) : CL_SUCCESS;
    if (refusal != CL_SUCCESS)
        return report_refusal(task, refusal, error);
    if (station && may_enqueue(task, station)) {
        whet_status status =
            call_enqueue(&(Call){function, task->values, station->queue, &task->log}, &task->is_enqueued, error);
        if (status != WHET_OK || task->is_enqueued)
            return status != WHET_OK ? status : finish_enqueueing(task, station, error);
    }
    if (!task_line_staff(&function->tasks))
        return report_no_memory(error);
    if (station && (refusal = hold_place(task, station)) != CL_SUCCESS)
        return report_refusal(task, refusal, error);
    buffers_retain(&base->station, task->values, base->signature.count);
    base->queued_tasks++;
    join_line(task, perform);
    return WHET_OK;
}

static whet_task *task_new(whet_function *function)
{
    const Base *base = function->base;
    whet_task *task =
        calloc(1, sizeof *task + (size_t)base->signature.count * sizeof(Value) + base->signature.copied_bytes);
    if (!task)
        return NULL;
    task->references = 1;
    task->function = function;
    task->pool = pool_retain(base->options.pool);
    pthread_mutex_init(&task->lock, NULL);
    pthread_cond_init(&task->changed, NULL);
    if (base_callers_station(base))
        task->cl = base->station.cl;
    log_open(&task->log, task->pool, base_callers_station(base) ? &task->cl : &base->station.cl);
    return task;
}

static whet_status check_wait_list(const whet_function *function, const cl_event *wait_list, size_t count,
                                   whet_error *error)
{
    const char *name = function->base->signature.function;
    if (count && (!wait_list || count > CL_UINT_MAX))
        return report_failure(error, WHET_BAD_ARGUMENT, "%s: the wait list is NULL, or its count is wrong", name);
    if (count && !base_callers_station(function->base))
        return report_failure(error, WHET_BAD_ARGUMENT,
                              "%s: for a wait list, the function must be opened with a queue or a context", name);
    return WHET_OK;
}

whet_task *whet_start(whet_function *function, const whet_argument *arguments, size_t count,
                      const whet_cl_event *wait_list, size_t wait_count, whet_error *error)
{
    if (!function) {
        report_failure(error, WHET_BAD_ARGUMENT, "the function is NULL");
        return NULL;
    }
    whet_task *task = task_new(function);
    whet_status status = task ? check_wait_list(function, wait_list, wait_count, error) : report_no_memory(error);
    if (task && status == WHET_OK &&
        (status = function_values(function, arguments, count, FOR_CALL, task->values, error)) == WHET_OK &&
        (status = values_check_lengths(&function->base->signature, task->values, FOR_QUESTION, error)) == WHET_OK) {
        values_copy_in(&function->base->signature, task->values,
                       (char *)(task->values + function->base->signature.count));
        pthread_mutex_lock(&function->tasks.turn);
        status = start(task, wait_list, (cl_uint)wait_count, error);
        pthread_mutex_unlock(&function->tasks.turn);
    }
    if (status == WHET_OK)
        return task;
    whet_task_free(task);
    return NULL;
}

static void wait_for_line(whet_task *task)
{
    pthread_mutex_lock(&task->lock);
    while (task->in_line)
        pthread_cond_wait(&task->changed, &task->lock);
    pthread_mutex_unlock(&task->lock);
}

whet_cl_event whet_task_event(const whet_task *task)
{
    return task ? task->done : NULL;
}

whet_cl_event whet_task_kernel_event(whet_task *task, size_t index)
{
    if (task && !task->is_enqueued)
        wait_for_line(task);
    for (size_t place = 0; task && place < task->log.count; place++)
        if (task->log.kernels[place].event && index-- == 0)
            return task->log.kernels[place].event;
    return NULL;
}

whet_status whet_task_wait(whet_task *task, whet_error *error)
{
    if (!task)
        return report_failure(error, WHET_BAD_ARGUMENT, "the task is NULL");
    wait_for_line(task);
    cl_int status = task->is_enqueued ? wait_for_kernels(task) : CL_SUCCESS;
    if (status != CL_SUCCESS)
        return report_failure(error, WHET_DEVICE_FAILED, "a kernel, or what it waited for, failed with error %d",
                              status);
    if (task->outcome.status != WHET_OK && error)
        *error = task->outcome;
    return task->outcome.status;
}
