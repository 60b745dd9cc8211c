/* Finds an OpenCL device and builds a variant's kernels for it. */
#ifndef WHET_CL2_SESSION
#define WHET_CL2_SESSION

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define WHET_CL2_FUNCTION static __attribute__((unused))

#ifdef WHET_HOSTED_1
#define WHET_CL2_WAITS(whet) (!whet_hosted_enqueues_only((whet)->user))
#else
#define WHET_CL2_WAITS(whet) 1
#endif

enum { WHET_CL2_EVENTS = 256 };

typedef struct {
    const char *name;
    cl_uint dimensions;
    size_t group[3];
} whet_cl2_kernel;

typedef struct {
    const char *function;
    const char *device; /* the one that it was tuned for */
    int namesakes;      /* how many devices of that name came before it */
    const char *const *lines;
    cl_uint line_count;
    const whet_cl2_kernel *kernels;
    int kernel_count;
    int buffer_count;
    int doubles, exact_floats; /* what it needs of the device */
    int may_borrow; /* its kernels need no aligned buffers, and no other device has the same arrays meanwhile */
} whet_cl2_program;

typedef struct {
    cl_mem memory;
    size_t bytes;

    cl_mem pinned; /* and mapped as `staging`, which is NULL if either failed */
    char *staging;
    size_t staging_bytes;

    const void *mirrored; /* the host's array whose elements [begin, end) it holds; or NULL */
    long begin, end, element_bytes;
} whet_cl2_buffer;

/* What whet_context_1.state points to. */
typedef struct {
    const whet_cl2_program *program;
    int owns_queue;
    int failed;                  /* sticks until the next region starts, so that calls need no error plumbing */
    int is_host, has_own_memory; /* the device */
    cl_ulong largest_buffer;
    cl_event events[WHET_CL2_EVENTS]; /* of the latest commands, in a ring */
    unsigned next_event;
    cl_context context;
    cl_program built;
    cl_kernel *kernels;
    whet_cl2_buffer *buffers;
} whet_cl2_session;

WHET_CL2_FUNCTION void whet_cl2_report(whet_context_1 *whet, const char *function, const char *problem)
{
    static char reported;
    char message[1024];
    (void)snprintf(message, sizeof message, "whet: %.100s runs without OpenCL: %.800s", function, problem);
    if (whet->on_error)
        whet->on_error(whet->user, message);
    else if (!__atomic_test_and_set(&reported, __ATOMIC_RELAXED))
        (void)fprintf(stderr, "%s\n", message);
}

/* Reports the first problem alone. Returns whether all has gone well so far. */
WHET_CL2_FUNCTION int whet_cl2_require(whet_context_1 *whet, int holds, const char *problem)
{
    whet_cl2_session *session = (whet_cl2_session *)whet->state;
    if (!holds && !session->failed) {
        session->failed = 1;
        whet_cl2_report(whet, session->program->function, problem);
    }
    return !session->failed;
}

WHET_CL2_FUNCTION int whet_cl2_check(whet_context_1 *whet, cl_int status, const char *call)
{
    char problem[800] = {0};
    if (status != CL_SUCCESS)
        (void)snprintf(problem, sizeof problem, "error %d from %.700s", (int)status, call);
    return whet_cl2_require(whet, status == CL_SUCCESS, problem);
}

/* Only its event is sure to say that a command was aborted. This takes one, which may be NULL, and looks at the oldest.
 */
WHET_CL2_FUNCTION void whet_cl2_watch(whet_context_1 *whet, cl_event event)
{
    whet_cl2_session *session = (whet_cl2_session *)whet->state;
    cl_event *oldest = &session->events[session->next_event++ % WHET_CL2_EVENTS];
    if (*oldest) {
        if (WHET_CL2_WAITS(whet))
            whet_cl2_check(whet, clWaitForEvents(1, oldest), "clWaitForEvents");
        clReleaseEvent(*oldest);
    }
    *oldest = event;
}

/* 3 for the device that was tuned for, 2 for a GPU, and 1 for any other. */
WHET_CL2_FUNCTION int whet_cl2_rank(cl_device_id device, const char *tuned_for)
{
    char name[1024] = {0};
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (__builtin_strcmp(name, tuned_for) == 0)
        return 3;
    return (type & CL_DEVICE_TYPE_GPU) ? 2 : 1;
}

WHET_CL2_FUNCTION cl_device_id whet_cl2_pick_device(const whet_cl2_program *program)
{
    enum { MOST = 64 };
    cl_platform_id platforms[MOST];
    cl_device_id devices[MOST];
    cl_device_id best = NULL;
    cl_uint platform_count = 0;
    cl_uint device_count = 0;
    int best_rank = 0;
    int namesakes = 0;
    if (clGetPlatformIDs(MOST, platforms, &platform_count) != CL_SUCCESS)
        return NULL;
    for (cl_uint p = 0; p < platform_count && p < MOST; p++) {
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &device_count) != CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < device_count && d < MOST; d++) {
            int rank = whet_cl2_rank(devices[d], program->device);
            if ((rank == 3 && namesakes++ == program->namesakes) || rank > best_rank) {
                best = devices[d];
                best_rank = rank;
            }
        }
    }
    return best;
}

WHET_CL2_FUNCTION int whet_cl2_create_queue(whet_context_1 *whet, whet_cl2_session *session)
{
    cl_device_id device = whet_cl2_pick_device(session->program);
    cl_platform_id platform = NULL;
    cl_int status = CL_SUCCESS;
    if (!whet_cl2_require(whet, device != NULL, "there is no device"))
        return 0;
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_context context = clCreateContext(properties, 1, &device, NULL, NULL, &status);
    if (!whet_cl2_check(whet, status, "clCreateContext"))
        return 0;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    whet->queue = clCreateCommandQueue(context, device, 0, &status);
#pragma GCC diagnostic pop
    session->owns_queue = status == CL_SUCCESS;
    clReleaseContext(context); /* the queue holds it */
    return whet_cl2_check(whet, status, "clCreateCommandQueue");
}

/* CL_KERNEL_WORK_GROUP_SIZE is not asked, since NVIDIA's is lower than what its kernels can take. */
WHET_CL2_FUNCTION int whet_cl2_suits(whet_context_1 *whet, const whet_cl2_program *program, cl_device_id device)
{
    const cl_device_fp_config exact = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    cl_device_fp_config floats = 0;
    cl_device_fp_config doubles = 0;
    size_t largest = 0;
    size_t longest[16] = {0};
    int fits = 1;
    clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL);
    clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest, &largest, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof longest, longest, NULL);
    for (int k = 0; k < program->kernel_count; k++) {
        const size_t *group = program->kernels[k].group;
        fits = fits && group[0] * group[1] * group[2] <= largest;
        fits = fits && group[0] <= longest[0] && group[1] <= longest[1] && group[2] <= longest[2];
    }
    return whet_cl2_require(whet, fits, "the device's work-groups are too small") &&
           whet_cl2_require(whet, !program->doubles || doubles, "the device has no doubles") &&
           whet_cl2_require(whet, !program->exact_floats || (floats & exact) == exact,
                            "the device does not round floats as the host does");
}

WHET_CL2_FUNCTION int whet_cl2_compile(whet_context_1 *whet, whet_cl2_session *session, cl_device_id device)
{
    const whet_cl2_program *program = session->program;
    const char *options = program->exact_floats ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
    const char **lines = (const char **)(size_t)program->lines;
    cl_int status = CL_SUCCESS;
#ifdef WHET_HOSTED_1
    session->built = (cl_program)whet_hosted_build(whet->user, session->context, device, program->lines,
                                                   program->line_count, options);
    if (session->built)
        return 1;
#endif
    session->built = clCreateProgramWithSource(session->context, program->line_count, lines, NULL, &status);
    if (!whet_cl2_check(whet, status, "clCreateProgramWithSource"))
        return 0;
    status = clBuildProgram(session->built, 1, &device, options, NULL, NULL);
    if (status != CL_SUCCESS) {
        char call[700];
        size_t bytes = 0;
        clGetProgramBuildInfo(session->built, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
        char *remarks = (char *)calloc(bytes + 1, 1);
        if (remarks)
            clGetProgramBuildInfo(session->built, device, CL_PROGRAM_BUILD_LOG, bytes, remarks, NULL);
        (void)snprintf(call, sizeof call, "clBuildProgram: %.600s", remarks ? remarks : "");
        free(remarks);
        return whet_cl2_check(whet, status, call);
    }
    return 1;
}

WHET_CL2_FUNCTION int whet_cl2_build(whet_context_1 *whet, whet_cl2_session *session, cl_device_id device)
{
    const whet_cl2_program *program = session->program;
    cl_int status = CL_SUCCESS;
    if (!whet_cl2_compile(whet, session, device))
        return 0;
    for (int k = 0; k < program->kernel_count && status == CL_SUCCESS; k++)
        session->kernels[k] = clCreateKernel(session->built, program->kernels[k].name, &status);
    return whet_cl2_check(whet, status, "clCreateKernel");
}

WHET_CL2_FUNCTION int whet_cl2_learn_memory(whet_context_1 *whet, whet_cl2_session *session, cl_device_id device)
{
    cl_device_type type = 0;
    cl_bool unified = CL_TRUE;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    session->has_own_memory = !unified;
    session->is_host = unified && type == CL_DEVICE_TYPE_CPU;
    cl_int status =
        clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &session->largest_buffer, NULL);
    return whet_cl2_check(whet, status, "clGetDeviceInfo");
}

WHET_CL2_FUNCTION int whet_cl2_open(whet_context_1 *whet, whet_cl2_session *session)
{
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 0;
    if (!whet->queue && !whet_cl2_create_queue(whet, session))
        return 0;
    cl_command_queue queue = (cl_command_queue)whet->queue;
    cl_int status = clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&device, NULL);
    if (status == CL_SUCCESS)
        status = clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&session->context, NULL);
    if (status == CL_SUCCESS)
        status = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    return whet_cl2_check(whet, status, "clGetCommandQueueInfo") &&
           whet_cl2_require(whet, !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                            "the queue is out of order") &&
           whet_cl2_suits(whet, session->program, device) && whet_cl2_learn_memory(whet, session, device) &&
           whet_cl2_build(whet, session, device);
}

WHET_CL2_FUNCTION void whet_cl2_unpin(whet_context_1 *whet, whet_cl2_buffer *buffer)
{
    if (buffer->staging)
        clEnqueueUnmapMemObject((cl_command_queue)whet->queue, buffer->pinned, buffer->staging, 0, NULL, NULL);
    if (buffer->pinned)
        clReleaseMemObject(buffer->pinned);
    buffer->pinned = NULL;
    buffer->staging = NULL;
}

WHET_CL2_FUNCTION void whet_cl2_release(whet_context_1 *whet)
{
    whet_cl2_session *session = (whet_cl2_session *)whet->state;
    if (!session)
        return;
    for (int b = 0; session->buffers && b < session->program->buffer_count; b++) {
        whet_cl2_unpin(whet, &session->buffers[b]);
        if (session->buffers[b].memory)
            clReleaseMemObject(session->buffers[b].memory);
    }
    if (session->built)
        clFinish((cl_command_queue)whet->queue);
    for (int k = 0; session->kernels && k < session->program->kernel_count; k++)
        if (session->kernels[k])
            clReleaseKernel(session->kernels[k]);
    if (session->built)
        clReleaseProgram(session->built);
    if (session->owns_queue) {
        clReleaseCommandQueue((cl_command_queue)whet->queue);
        whet->queue = NULL;
    }
    free(session->buffers);
    free((void *)session->kernels);
    free(session);
    whet->state = NULL;
}

/* Returns 0 on success. After a failure there is no state, and every region declines. */
WHET_CL2_FUNCTION int whet_cl2_prepare(whet_context_1 *whet, const whet_cl2_program *program)
{
    whet_cl2_session *session = (whet_cl2_session *)calloc(1, sizeof *session);
    whet->state = session;
    if (!session) {
        whet_cl2_report(whet, program->function, "out of memory");
        return 1;
    }
    session->program = program;
    session->kernels = (cl_kernel *)calloc((size_t)program->kernel_count + 1, sizeof(cl_kernel));
    session->buffers = (whet_cl2_buffer *)calloc((size_t)program->buffer_count + 1, sizeof(whet_cl2_buffer));
    if (!session->kernels || !session->buffers)
        whet_cl2_require(whet, 0, "out of memory");
    else if (whet_cl2_open(whet, session))
        return 0;
    whet_cl2_release(whet);
    return 1;
}

#endif
