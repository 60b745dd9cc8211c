/* Runs a region on the device: copies its arrays in, launches its kernels, and copies the results out. The host's
 * memory changes only once nothing can fail any more, so after an error the region can still run on the host. */
#ifndef WHET_CL1_LAUNCH
#define WHET_CL1_LAUNCH

enum { WHET_CL1_IN = 1, WHET_CL1_OUT = 2 };

/* The elements [begin, end) of a host array. With no copies it is scratch, which needs no host array. */
typedef struct {
    const void *host;
    long begin, end, element_bytes;
    int copies;

    cl_mem memory;
    cl_long shift; /* element i of the array is element i + shift of `memory` */
    char *start;   /* the range in the host's memory */
    size_t bytes;
    int resident;
    void *mapped;
} whet_cl1_array;

typedef struct {
    const void *value;
    size_t bytes;
} whet_cl1_argument;

#define WHET_CL1_ARRAY(host, begin, end, type, copies)                                                                 \
    {host, begin, end, sizeof(type), copies, NULL, 0, NULL, 0, 0, NULL}
#define WHET_CL1_BUFFER(array) {&(array).memory, sizeof(cl_mem)}
#define WHET_CL1_SHIFT(array) {&(array).shift, sizeof(cl_long)}
#define WHET_CL1_VALUE(type, value) {&(type){value}, sizeof(type)}

/* Finds the range in the host's memory. A null array is never accessed, whatever its bounds say. */
WHET_CL1_FUNCTION void whet_cl1_measure(whet_context_1 *whet, whet_cl1_array *array)
{
    long count = 0;
    array->bytes = 0;
    if (array->begin >= array->end || (array->copies && !array->host))
        return;
    if (__builtin_sub_overflow(array->end, array->begin, &count) ||
        __builtin_mul_overflow(count, array->element_bytes, &array->bytes))
        whet_cl1_require(whet, 0, "an array is too large");
    array->start = (char *)((size_t)array->host + (size_t)array->begin * (size_t)array->element_bytes);
}

/* Gives arrays[index] the session's buffer of that number, which only ever grows. */
WHET_CL1_FUNCTION int whet_cl1_allocate(whet_context_1 *whet, whet_cl1_array *arrays, int index)
{
    whet_cl1_session *session = (whet_cl1_session *)whet->state;
    whet_cl1_buffer *buffer = &session->buffers[index];
    size_t bytes = arrays[index].bytes ? arrays[index].bytes : (size_t)arrays[index].element_bytes;
    cl_int status = CL_SUCCESS;
    if (!session->failed && buffer->bytes < bytes) {
        if (buffer->memory)
            clReleaseMemObject(buffer->memory);
        buffer->memory = clCreateBuffer(session->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
        buffer->bytes = status == CL_SUCCESS ? bytes : 0;
    }
    arrays[index].memory = buffer->memory;
    arrays[index].shift = -arrays[index].begin;
    return whet_cl1_check(whet, status, "clCreateBuffer");
}

/* Makes a scratch array hold `length` elements, with no contents. */
WHET_CL1_FUNCTION void whet_cl1_resize(whet_context_1 *whet, whet_cl1_array *arrays, int index, long length)
{
    arrays[index].end = length;
    whet_cl1_measure(whet, &arrays[index]);
    whet_cl1_allocate(whet, arrays, index);
}

WHET_CL1_FUNCTION int whet_cl1_overlaps(const whet_cl1_array *array, const void *start, size_t bytes)
{
    return array->copies && array->bytes && bytes && (size_t)array->start < (size_t)start + bytes &&
           (size_t)start < (size_t)array->start + array->bytes;
}

/* Whether a kernel may write the memory of arrays[index] under another name. */
WHET_CL1_FUNCTION int whet_cl1_is_clobbered(const whet_cl1_array *arrays, int count, int index)
{
    for (int other = 0; other < count; other++)
        if (other != index && (arrays[other].copies & WHET_CL1_OUT) &&
            whet_cl1_overlaps(&arrays[other], arrays[index].start, arrays[index].bytes))
            return 1;
    return 0;
}

WHET_CL1_FUNCTION void whet_cl1_use_resident(whet_context_1 *whet, whet_cl1_array *arrays, int count, int index,
                                             const whet_resident_1 *resident)
{
    whet_cl1_array *array = &arrays[index];
    size_t offset = (size_t)array->start - (size_t)resident->host;
    int inside = offset <= resident->bytes && array->bytes <= resident->bytes - offset;
    if (!whet_cl1_require(whet, inside, "only part of an array is resident") ||
        !whet_cl1_require(whet, offset % (size_t)array->element_bytes == 0, "a resident array is misaligned"))
        return;
    array->resident = 1;
    if (!whet_cl1_is_clobbered(arrays, count, index)) {
        array->memory = (cl_mem)resident->buffer;
        array->shift = (long)offset / array->element_bytes - array->begin;
    } else if (whet_cl1_require(whet, !(array->copies & WHET_CL1_OUT), "two resident outputs overlap") &&
               whet_cl1_allocate(whet, arrays, index)) {
        /* The kernels take their arrays to be separate. */
        cl_int status = clEnqueueCopyBuffer((cl_command_queue)whet->queue, (cl_mem)resident->buffer, array->memory,
                                            offset, 0, array->bytes, 0, NULL, NULL);
        whet_cl1_check(whet, status, "clEnqueueCopyBuffer");
    }
}

WHET_CL1_FUNCTION void whet_cl1_place(whet_context_1 *whet, whet_cl1_array *arrays, int count, int index)
{
    whet_cl1_array *array = &arrays[index];
    for (unsigned long r = 0; r < whet->resident_count; r++) {
        if (whet_cl1_overlaps(array, whet->resident[r].host, whet->resident[r].bytes)) {
            whet_cl1_use_resident(whet, arrays, count, index, &whet->resident[r]);
            return;
        }
    }
    if (whet_cl1_allocate(whet, arrays, index) && (array->copies & WHET_CL1_IN) && array->bytes) {
        cl_int status = clEnqueueWriteBuffer((cl_command_queue)whet->queue, array->memory, CL_FALSE, 0, array->bytes,
                                             array->start, 0, NULL, NULL);
        whet_cl1_check(whet, status, "clEnqueueWriteBuffer");
    }
}

/* Returns 0 if there is no device. Otherwise whet_cl1_finish must follow, and says whether all went well. */
WHET_CL1_FUNCTION int whet_cl1_start(whet_context_1 *whet, whet_cl1_array *arrays, int count)
{
    whet_cl1_session *session = (whet_cl1_session *)whet->state;
    if (!session)
        return 0;
    session->failed = 0;
    for (int index = 0; index < count; index++)
        whet_cl1_measure(whet, &arrays[index]);
    for (int index = 0; index < count; index++)
        whet_cl1_place(whet, arrays, count, index);
    return 1;
}

/* `groups` counts the work-groups along each of the kernel's dimensions. `arguments` ends with a null value. */
WHET_CL1_FUNCTION void whet_cl1_launch(whet_context_1 *whet, int number, const long *groups,
                                       const whet_cl1_argument *arguments)
{
    whet_cl1_session *session = (whet_cl1_session *)whet->state;
    const whet_cl1_kernel *kernel = &session->program->kernels[number];
    size_t global[3] = {1, 1, 1};
    cl_event event = NULL;
    cl_int status = CL_SUCCESS;
    if (session->failed)
        return;
    for (cl_uint d = 0; d < kernel->dimensions; d++) {
        if (groups[d] <= 0)
            return;
        global[d] = (size_t)groups[d] * kernel->group[d];
    }
    for (cl_uint a = 0; arguments[a].value && status == CL_SUCCESS; a++)
        status = clSetKernelArg(session->kernels[number], a, arguments[a].bytes, arguments[a].value);
    if (!whet_cl1_check(whet, status, "clSetKernelArg"))
        return;
    status = clEnqueueNDRangeKernel((cl_command_queue)whet->queue, session->kernels[number], kernel->dimensions, NULL,
                                    global, kernel->group, 0, NULL, whet->on_launch ? &event : NULL);
    if (whet_cl1_check(whet, status, "clEnqueueNDRangeKernel") && whet->on_launch) {
        whet->on_launch(whet->user, kernel->name, event);
        clReleaseEvent(event);
    }
}

/* Returns 1 with every output in place, or 0 with the host's memory untouched. */
WHET_CL1_FUNCTION int whet_cl1_finish(whet_context_1 *whet, whet_cl1_array *arrays, int count)
{
    cl_command_queue queue = (cl_command_queue)whet->queue;
    int done = whet_cl1_check(whet, clFinish(queue), "clFinish");
    for (int index = 0; index < count && done; index++) {
        whet_cl1_array *array = &arrays[index];
        cl_int status = CL_SUCCESS;
        if ((array->copies & WHET_CL1_OUT) && array->bytes && !array->resident)
            array->mapped =
                clEnqueueMapBuffer(queue, array->memory, CL_TRUE, CL_MAP_READ, 0, array->bytes, 0, NULL, NULL, &status);
        done = whet_cl1_check(whet, status, "clEnqueueMapBuffer");
    }
    for (int index = 0; index < count; index++) {
        whet_cl1_array *array = &arrays[index];
        if (array->mapped && done)
            __builtin_memcpy(array->start, array->mapped, array->bytes);
        if (array->mapped)
            clEnqueueUnmapMemObject(queue, array->memory, array->mapped, 0, NULL, NULL);
    }
    clFinish(queue); /* the results are whole by now; a device that fails here is reported by the next call */
    return done;
}

#endif
