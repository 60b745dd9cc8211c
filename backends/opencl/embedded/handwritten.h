/* Builds and launches one hand-written kernel on the context's queue. No code on the host can stand in for it, so a
 * call that fails says why through `on_error`, and counts as a fallback. */
#ifndef WHET_HANDWRITTEN_1
#define WHET_HANDWRITTEN_1

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In tuning, the first call is audited: each buffer ends in a margin that must stay as it is, and inputs come back too.
 */
#ifdef WHET_HOSTED_1
enum { WHET_HAND_MARGIN = 0 };
#else
enum { WHET_HAND_MARGIN = 1 << 16 };
#endif
enum { WHET_HAND_CANARY = 0xA5 };

typedef enum { WHET_HAND_VALUE, WHET_HAND_INPUT, WHET_HAND_OUTPUT, WHET_HAND_LOCAL } whet_hand_role;

typedef struct {
    const char *name;
    whet_hand_role role;
    size_t bytes;
} whet_hand_argument;

typedef struct {
    const char *name, *options;
    const char *const *lines;
    cl_uint line_count, dimensions;
    size_t global[3], local[3];
    const whet_hand_argument *arguments;
    cl_uint argument_count;
} whet_hand_kernel;

typedef struct {
    void *host;
    const whet_resident_1 *resident; /* in this call; or NULL */
    size_t offset;                   /* in that */
    cl_mem own;                      /* for an array that does not start a resident buffer */
} whet_hand_array;

/* What whet_context_1.state points to. */
typedef struct {
    cl_context context;
    cl_program program;
    cl_kernel kernel;
    int audited;
    whet_hand_array arrays[];
} whet_hand_session;

/* This and the next return whether all is well. */
static int whet_hand_fail(whet_context_1 *whet, const char *problem, const char *subject)
{
    char message[1024];
    (void)snprintf(message, sizeof message, "%.200s%.800s", problem, subject);
    if (whet->on_error)
        whet->on_error(whet->user, message);
    return 0;
}

static int whet_hand_check(whet_context_1 *whet, cl_int status, const char *call)
{
    char problem[200];
    const char *cause = status == CL_INVALID_WORK_GROUP_SIZE  ? " (CL_INVALID_WORK_GROUP_SIZE)"
                        : status == CL_INVALID_WORK_ITEM_SIZE ? " (CL_INVALID_WORK_ITEM_SIZE)"
                        : status == CL_OUT_OF_RESOURCES       ? " (CL_OUT_OF_RESOURCES)"
                        : status == CL_INVALID_KERNEL_NAME    ? " (the file has no kernel of that name)"
                        : status == CL_INVALID_BUILD_OPTIONS  ? " (CL_INVALID_BUILD_OPTIONS)"
                        : status == CL_INVALID_ARG_SIZE       ? " (the kernel declares another type)"
                                                              : "";
    (void)snprintf(problem, sizeof problem, "OpenCL error %d%s from ", (int)status, cause);
    return status == CL_SUCCESS || whet_hand_fail(whet, problem, call);
}

static int whet_hand_build(whet_context_1 *whet, const whet_hand_kernel *kernel, cl_device_id device)
{
    whet_hand_session *session = whet->state;
    cl_int status = CL_SUCCESS;
#ifdef WHET_HOSTED_1
    session->program =
        whet_hosted_build(whet->user, session->context, device, kernel->lines, kernel->line_count, kernel->options);
    if (session->program)
        return 1;
#endif
    session->program =
        clCreateProgramWithSource(session->context, kernel->line_count, (const char **)kernel->lines, NULL, &status);
    if (!whet_hand_check(whet, status, "clCreateProgramWithSource"))
        return 0;
    status = clBuildProgram(session->program, 1, &device, kernel->options, NULL, NULL);
    if (status == CL_SUCCESS)
        return 1;
    size_t bytes = 0;
    char call[700];
    clGetProgramBuildInfo(session->program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *remarks = calloc(bytes + 1, 1);
    if (remarks)
        clGetProgramBuildInfo(session->program, device, CL_PROGRAM_BUILD_LOG, bytes, remarks, NULL);
    (void)snprintf(call, sizeof call, "clBuildProgram: %.600s", remarks ? remarks : "");
    free(remarks);
    return whet_hand_check(whet, status, call);
}

static int whet_hand_open(whet_context_1 *whet, const whet_hand_kernel *kernel)
{
    whet_hand_session *session = whet->state;
    cl_device_id device = NULL;
    size_t largest = 0;
    cl_uint count = 0;
    char figures[100];
    cl_int status = clGetCommandQueueInfo(whet->queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    if (status == CL_SUCCESS)
        status = clGetCommandQueueInfo(whet->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &session->context, NULL);
    if (!whet_hand_check(whet, status, "clGetCommandQueueInfo"))
        return 0;
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest, &largest, NULL);
    (void)snprintf(figures, sizeof figures, "%zu work-items", largest);
    if ((double)kernel->local[0] * (double)kernel->local[1] * (double)kernel->local[2] > (double)largest)
        return whet_hand_fail(whet, "its work-group is larger than the device's ", figures);
    if (!whet_hand_build(whet, kernel, device))
        return 0;
    session->kernel = clCreateKernel(session->program, kernel->name, &status);
    if (!whet_hand_check(whet, status, "clCreateKernel"))
        return 0;
    clGetKernelInfo(session->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    (void)snprintf(figures, sizeof figures, "%u arguments, and the problem gives it %u", count, kernel->argument_count);
    return count == kernel->argument_count || whet_hand_fail(whet, "the kernel takes ", figures);
}

static void whet_hand_release(whet_context_1 *whet, const whet_hand_kernel *kernel)
{
    whet_hand_session *session = whet->state;
    if (!session)
        return;
    for (cl_uint a = 0; a < kernel->argument_count; a++)
        if (session->arrays[a].own)
            clReleaseMemObject(session->arrays[a].own);
    if (session->kernel)
        clReleaseKernel(session->kernel);
    if (session->program)
        clReleaseProgram(session->program);
    free(session);
    whet->state = NULL;
}

static int whet_hand_prepare(whet_context_1 *whet, const whet_hand_kernel *kernel)
{
    whet->state = calloc(1, sizeof(whet_hand_session) + kernel->argument_count * sizeof(whet_hand_array));
    if (whet->state ? whet_hand_open(whet, kernel) : whet_hand_fail(whet, "out of memory", ""))
        return 0;
    whet_hand_release(whet, kernel);
    return 1;
}

static int whet_hand_locate(whet_context_1 *whet, const whet_hand_argument *argument, whet_hand_array *array)
{
    array->resident = NULL;
    for (const whet_resident_1 *r = whet->resident; r && r < whet->resident + whet->resident_count; r++) {
        size_t start = (size_t)array->host, first = (size_t)r->host;
        if (start >= first + r->bytes || first >= start + argument->bytes)
            continue;
        if (start < first || start + argument->bytes > first + r->bytes)
            return whet_hand_fail(whet, "its buffer does not hold all of ", argument->name);
        array->resident = r;
        array->offset = start - first;
        break;
    }
    return 1;
}

/* An output goes in too, since the kernel may leave parts of it alone. */
static cl_int whet_hand_send(whet_context_1 *whet, size_t bytes, whet_hand_array *array, cl_mem *memory)
{
    whet_hand_session *session = whet->state;
    const unsigned char canary = WHET_HAND_CANARY;
    cl_int status = CL_SUCCESS;
    if (array->resident && !array->offset) {
        *memory = array->resident->buffer;
        return status;
    }
    if (!array->own) {
        array->own = clCreateBuffer(session->context, CL_MEM_READ_WRITE, bytes + WHET_HAND_MARGIN, NULL, &status);
        if (status == CL_SUCCESS && WHET_HAND_MARGIN)
            status = clEnqueueFillBuffer(whet->queue, array->own, &canary, 1, bytes, WHET_HAND_MARGIN, 0, NULL, NULL);
    }
    *memory = array->own;
    if (status != CL_SUCCESS)
        return status;
    return array->resident
               ? clEnqueueCopyBuffer(whet->queue, array->resident->buffer, array->own, array->offset, 0, bytes, 0, NULL,
                                     NULL)
               : clEnqueueWriteBuffer(whet->queue, array->own, CL_TRUE, 0, bytes, array->host, 0, NULL, NULL);
}

static int whet_hand_pass(whet_context_1 *whet, const whet_hand_argument *argument, cl_uint index, void *value)
{
    whet_hand_session *session = whet->state;
    whet_hand_array *array = &session->arrays[index];
    cl_mem memory = NULL;
    char call[200];
    (void)snprintf(call, sizeof call, "passing `%.150s`", argument->name);
    if (argument->role == WHET_HAND_VALUE || argument->role == WHET_HAND_LOCAL)
        return whet_hand_check(whet, clSetKernelArg(session->kernel, index, argument->bytes, value), call);
    array->host = value;
    return whet_hand_locate(whet, argument, array) &&
           whet_hand_check(whet, whet_hand_send(whet, argument->bytes, array, &memory), call) &&
           whet_hand_check(whet, clSetKernelArg(session->kernel, index, sizeof memory, &memory), call);
}

static int whet_hand_audit(whet_context_1 *whet, const whet_hand_argument *argument, const whet_hand_array *array)
{
    unsigned char margin[WHET_HAND_MARGIN + 1] = {WHET_HAND_CANARY};
    cl_int status = clEnqueueReadBuffer(whet->queue, array->own, CL_TRUE, argument->bytes, WHET_HAND_MARGIN, margin + 1,
                                        0, NULL, NULL);
    return whet_hand_check(whet, status, "clEnqueueReadBuffer") &&
           (!memcmp(margin, margin + 1, WHET_HAND_MARGIN) ||
            whet_hand_fail(whet, "wrote past the end of ", argument->name));
}

static int whet_hand_fetch(whet_context_1 *whet, const whet_hand_argument *argument, const whet_hand_array *array)
{
    int audits = WHET_HAND_MARGIN && array->host && !array->resident && !((whet_hand_session *)whet->state)->audited;
    if ((argument->role != WHET_HAND_OUTPUT && !audits) || (array->resident && !array->offset))
        return 1;
    cl_int status = array->resident ? clEnqueueCopyBuffer(whet->queue, array->own, array->resident->buffer, 0,
                                                          array->offset, argument->bytes, 0, NULL, NULL)
                                    : clEnqueueReadBuffer(whet->queue, array->own, CL_TRUE, 0, argument->bytes,
                                                          array->host, 0, NULL, NULL);
    return whet_hand_check(whet, status, "copying a result") && (!audits || whet_hand_audit(whet, argument, array));
}

static int whet_hand_launch(whet_context_1 *whet, const whet_hand_kernel *kernel)
{
    whet_hand_session *session = whet->state;
    cl_event event = NULL;
#ifdef WHET_HOSTED_1
    if (whet_hosted_counts_work(whet->user))
        whet_hosted_announce(whet->user, 0, 0);
#endif
    cl_int status = clEnqueueNDRangeKernel(whet->queue, session->kernel, kernel->dimensions, NULL, kernel->global,
                                           kernel->local, 0, NULL, &event);
    if (!whet_hand_check(whet, status, "launching it"))
        return 0;
    if (whet->on_launch)
        whet->on_launch(whet->user, kernel->name, event);
    status = clWaitForEvents(1, &event);
    clReleaseEvent(event);
    return whet_hand_check(whet, status, "running it");
}

/* `values` has nothing for the arguments in local memory. */
static void whet_hand_run(whet_context_1 *whet, const whet_hand_kernel *kernel, void *const *values)
{
    whet_hand_session *session = whet->state;
    int done = session || whet_hand_fail(whet, "the kernel could not be built", "");
    for (cl_uint a = 0; done && a < kernel->argument_count; a++)
        done = whet_hand_pass(whet, &kernel->arguments[a], a,
                              kernel->arguments[a].role == WHET_HAND_LOCAL ? NULL : *values++);
    done = done && whet_hand_launch(whet, kernel);
    for (cl_uint a = 0; done && a < kernel->argument_count; a++)
        done = whet_hand_fetch(whet, &kernel->arguments[a], &session->arrays[a]);
    cl_int status = clFinish(whet->queue);
    if (done && whet_hand_check(whet, status, "clFinish"))
        session->audited = 1;
    else
        whet->fallbacks++;
}

#endif
