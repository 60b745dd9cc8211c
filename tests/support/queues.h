/* A context, a queue and buffers of a program's own, on the first OpenCL device. Any failure fails the test. */
#ifndef WHET_TESTS_SUPPORT_QUEUES_H
#define WHET_TESTS_SUPPORT_QUEUES_H

#include "tests/support/workspace.h"

#include <CL/cl.h>

typedef struct {
    cl_context context;
    cl_command_queue queue;
} Queue;

static inline Queue queue_open(cl_command_queue_properties properties)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    assert_int_equal(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    assert_int_equal(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), CL_SUCCESS);
    Queue queue = {.context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)};
    queue.queue = clCreateCommandQueue(queue.context, device, properties, NULL);
    assert_non_null(queue.queue);
    return queue;
}

static inline void queue_close(Queue queue)
{
    clFinish(queue.queue);
    clReleaseCommandQueue(queue.queue);
    clReleaseContext(queue.context);
}

static inline cl_mem buffer_of(Queue queue, const void *contents, size_t bytes)
{
    cl_mem buffer = clCreateBuffer(queue.context, CL_MEM_COPY_HOST_PTR, bytes, (void *)contents, NULL);
    assert_non_null(buffer);
    return buffer;
}

/* Element i is `first + i`. */
static inline cl_mem counting_buffer(Arena *arena, Queue queue, int count, float first)
{
    float *contents = NEW_ARRAY(arena, float, count);
    for (int index = 0; index < count; index++)
        contents[index] = first + (float)index;
    return buffer_of(queue, contents, (size_t)count * sizeof *contents);
}

/* Read in the queue's order. */
static inline long element_of(Queue queue, cl_mem buffer, size_t index)
{
    float value = 0;
    assert_false(
        clEnqueueReadBuffer(queue.queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, 0, NULL, NULL));
    return (long)value;
}

static inline bool has_ended(cl_event event)
{
    cl_int status = CL_QUEUED;
    assert_false(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status <= CL_COMPLETE;
}

#endif
