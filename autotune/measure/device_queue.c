/* The context and the resident buffers last as long as the worker: making a context takes a good part of a second, and
 * copying large arrays to a card takes a hundred times longer than the kernels that are timed on them. */
#include "autotune/measure/device_queue.h"

enum { MAX_PLATFORMS = 64, MAX_DEVICES = 256 };

/* Several times any card's last cache, whose size not all drivers tell. */
enum { SWEEP_BYTES = 256 << 20 };

static cl_device_id find_device(int index)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return NULL;
    for (cl_uint i = 0; i < platform_count && i < MAX_PLATFORMS; i++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count) != CL_SUCCESS)
            continue;
        if (index < (int)count)
            return index < MAX_DEVICES ? devices[index] : NULL;
        index -= (int)count;
    }
    return NULL;
}

cl_int device_queue_open(DeviceQueue *queue, int index, bool profiling)
{
    cl_device_id device = find_device(index);
    if (!device)
        return CL_DEVICE_NOT_FOUND;
    cl_int status = CL_SUCCESS;
    queue->context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        queue->queue = clCreateCommandQueue(queue->context, device, profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    return status;
}

static cl_int upload(DeviceQueue *queue, const Stage *stage)
{
    cl_int status = CL_SUCCESS;
    queue->stage = stage;
    for (int i = 0; i < stage->layout->slot_count && status == CL_SUCCESS; i++) {
        const Slot *slot = &stage->layout->slots[i];
        if (!slot_is_plain(slot) || slot->bytes == 0)
            continue;
        cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        void *input = (void *)stage_input(stage, i);
        cl_mem buffer = clCreateBuffer(queue->context, flags, slot->bytes, input, &status);
        if (status != CL_SUCCESS)
            break;
        queue->pristine[queue->resident_count] =
            slot->written ? clCreateBuffer(queue->context, flags, slot->bytes, input, &status) : NULL;
        queue->resident[queue->resident_count++] = (whet_resident_1){stage->pointers[i], slot->bytes, buffer};
    }
    return status;
}

cl_int device_queue_restore(DeviceQueue *queue, const Stage *stage)
{
    cl_int status = CL_SUCCESS;
    if (queue->stage != stage) {
        device_queue_forget(queue, queue->stage);
        status = upload(queue, stage);
    }
    for (unsigned long i = 0; i < queue->resident_count && status == CL_SUCCESS; i++)
        if (queue->pristine[i])
            status = clEnqueueCopyBuffer(queue->queue, queue->pristine[i], queue->resident[i].buffer, 0, 0,
                                         queue->resident[i].bytes, 0, NULL, NULL);
    return status == CL_SUCCESS ? clFinish(queue->queue) : status;
}

static cl_int make_sweep(DeviceQueue *queue)
{
    cl_device_id device = NULL;
    cl_ulong largest = 0;
    cl_int status = clGetCommandQueueInfo(queue->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&device, NULL);
    if (status == CL_SUCCESS)
        status = clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
    queue->sweep_bytes = largest < SWEEP_BYTES ? largest - largest % sizeof(cl_uint4) : SWEEP_BYTES;
    if (status == CL_SUCCESS)
        queue->sweep = clCreateBuffer(queue->context, CL_MEM_READ_WRITE, queue->sweep_bytes, NULL, &status);
    return status;
}

cl_int device_queue_evict(DeviceQueue *queue)
{
    const cl_uint4 pattern = {{1, 2, 3, 4}}; /* zeros might be written without passing through a cache */
    cl_int status = queue->sweep ? CL_SUCCESS : make_sweep(queue);
    if (status == CL_SUCCESS)
        status = clEnqueueFillBuffer(queue->queue, queue->sweep, &pattern, sizeof pattern, 0, queue->sweep_bytes, 0,
                                     NULL, NULL);
    return status == CL_SUCCESS ? clFinish(queue->queue) : status;
}

void device_queue_forget(DeviceQueue *queue, const Stage *stage)
{
    if (queue->stage != stage)
        return;
    for (unsigned long i = 0; i < queue->resident_count; i++) {
        clReleaseMemObject(queue->resident[i].buffer);
        if (queue->pristine[i])
            clReleaseMemObject(queue->pristine[i]);
    }
    queue->resident_count = 0;
    queue->stage = NULL;
}

void device_queue_note_launch(DeviceQueue *queue, cl_event event)
{
    clRetainEvent(event);
    if (queue->last)
        clReleaseEvent(queue->last);
    queue->last = event;
    if (!queue->first) {
        clRetainEvent(event);
        queue->first = event;
    }
}

cl_int device_queue_span(DeviceQueue *queue, double *seconds)
{
    cl_ulong start = 0;
    cl_ulong end = 0;
    cl_int status = clFinish(queue->queue);
    if (status == CL_SUCCESS)
        status = clGetEventProfilingInfo(queue->first, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    if (status == CL_SUCCESS)
        status = clGetEventProfilingInfo(queue->last, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(queue->first);
    clReleaseEvent(queue->last);
    queue->first = queue->last = NULL;
    *seconds = 1e-9 * (double)(end - start);
    return status;
}
