/* Gets a region's arrays to the device and back. */
#ifndef WHET_CL2_COPIES
#define WHET_CL2_COPIES

/* With KEEP, a later part of the same call may find the array still on the device. */
enum { WHET_CL2_IN = 1, WHET_CL2_OUT = 2, WHET_CL2_KEEP = 4 };

/* Sharing and pinning pay from the first size on. The second spares memory that the system cannot page out. */
enum { WHET_CL2_LARGE = 1 << 18, WHET_CL2_MOST_PINNED = 1 << 30 };

/* The elements [begin, end) of a host array. With no copies it is scratch, which needs no host array. */
typedef struct {
    const void *host;
    long begin, end, element_bytes;
    int copies;

    whet_cl2_buffer *buffer; /* the session's, for this array */
    cl_mem memory;
    cl_long shift; /* element i of the array is element i + shift of `memory` */
    char *start;   /* the range in the host's memory */
    size_t bytes;
    int resident, borrowed, reused; /* `memory` is the caller's, the host's array itself, or an earlier part's */
    void *fetched;
} whet_cl2_array;

#define WHET_CL2_ARRAY(host, begin, end, type, copies)                                                                 \
    {host, begin, end, sizeof(type), copies, NULL, NULL, 0, NULL, 0, 0, 0, 0, NULL}

/* Finds the range in the host's memory. A null array is never accessed, whatever its bounds say. */
WHET_CL2_FUNCTION void whet_cl2_measure(whet_context_1 *whet, whet_cl2_array *array)
{
    long count = 0;
    array->bytes = 0;
    if (array->begin >= array->end || (array->copies && !array->host))
        return;
    if (__builtin_sub_overflow(array->end, array->begin, &count) ||
        __builtin_mul_overflow(count, array->element_bytes, &array->bytes))
        whet_cl2_require(whet, 0, "an array is too large");
    array->start = (char *)((size_t)array->host + (size_t)array->begin * (size_t)array->element_bytes);
}

#ifdef WHET_HOSTED_1
WHET_CL2_FUNCTION void whet_cl2_give_back(whet_context_1 *whet, whet_cl2_buffer *buffer)
{
    if (buffer->memory)
        whet_hosted_give_back(whet->user, buffer->memory);
    buffer->memory = NULL;
    buffer->bytes = 0;
}
#endif

/* Puts a larger buffer in the place of one. */
WHET_CL2_FUNCTION void whet_cl2_grow(whet_context_1 *whet, whet_cl2_buffer *buffer, size_t bytes)
{
    cl_int status = CL_SUCCESS;
#ifdef WHET_HOSTED_1
    if (whet_hosted_lends_buffers(whet->user)) {
        whet_cl2_give_back(whet, buffer);
        buffer->memory = (cl_mem)whet_hosted_borrow(whet->user, bytes);
        buffer->bytes = whet_cl2_require(whet, buffer->memory != NULL, "no buffer can be had") ? bytes : 0;
        return;
    }
#endif
    if (buffer->memory)
        clReleaseMemObject(buffer->memory);
    buffer->memory =
        clCreateBuffer(((whet_cl2_session *)whet->state)->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    buffer->bytes = whet_cl2_check(whet, status, "clCreateBuffer") ? bytes : 0;
}

/* Puts the array in its buffer, which only ever grows. */
WHET_CL2_FUNCTION int whet_cl2_allocate(whet_context_1 *whet, whet_cl2_array *array)
{
    whet_cl2_session *session = (whet_cl2_session *)whet->state;
    whet_cl2_buffer *buffer = array->buffer;
    size_t bytes = array->bytes ? array->bytes : (size_t)array->element_bytes;
    if (!session->failed && buffer->bytes < bytes &&
        whet_cl2_require(whet, bytes <= session->largest_buffer, "an array is larger than the device's largest buffer"))
        whet_cl2_grow(whet, buffer, bytes);
    buffer->mirrored = NULL;
    array->memory = buffer->memory;
    array->shift = -array->begin;
    return !session->failed;
}

/* Makes a scratch array hold `length` elements, with no contents. */
WHET_CL2_FUNCTION void whet_cl2_resize(whet_context_1 *whet, whet_cl2_array *array, long length)
{
    array->end = length;
    whet_cl2_measure(whet, array);
    whet_cl2_allocate(whet, array);
}

WHET_CL2_FUNCTION int whet_cl2_overlaps(const whet_cl2_array *array, const void *start, size_t bytes)
{
    return array->copies && array->bytes && bytes && (size_t)array->start < (size_t)start + bytes &&
           (size_t)start < (size_t)array->start + array->bytes;
}

/* Whether the memory of `array` is also that of another, which has one of these `copies`. */
WHET_CL2_FUNCTION int whet_cl2_is_aliased(const whet_cl2_array *arrays, int count, const whet_cl2_array *array,
                                          int copies)
{
    for (const whet_cl2_array *other = arrays; other < arrays + count; other++)
        if (other != array && (other->copies & copies) && whet_cl2_overlaps(other, array->start, array->bytes))
            return 1;
    return 0;
}

WHET_CL2_FUNCTION void whet_cl2_use_resident(whet_context_1 *whet, whet_cl2_array *array, int clobbered,
                                             const whet_resident_1 *resident)
{
    size_t offset = (size_t)array->start - (size_t)resident->host;
    int inside = offset <= resident->bytes && array->bytes <= resident->bytes - offset;
    if (!whet_cl2_require(whet, inside, "only part of an array is resident") ||
        !whet_cl2_require(whet, offset % (size_t)array->element_bytes == 0, "a resident array is misaligned"))
        return;
    array->resident = 1;
    if (!clobbered) {
        array->memory = (cl_mem)resident->buffer;
        array->shift = (long)offset / array->element_bytes - array->begin;
    } else if (whet_cl2_require(whet, !(array->copies & WHET_CL2_OUT), "two resident outputs overlap") &&
               whet_cl2_allocate(whet, array)) {
        /* The kernels take their arrays to be separate. */
        cl_event event = NULL;
        cl_int status = clEnqueueCopyBuffer((cl_command_queue)whet->queue, (cl_mem)resident->buffer, array->memory,
                                            offset, 0, array->bytes, 0, NULL, &event);
        if (whet_cl2_check(whet, status, "clEnqueueCopyBuffer"))
            whet_cl2_watch(whet, event);
    }
}

/* The host's copy of an array has changed; with NULL, that of any. */
WHET_CL2_FUNCTION void whet_cl2_forget(whet_context_1 *whet, const void *host)
{
    whet_cl2_session *session = (whet_cl2_session *)whet->state;
    for (int b = 0; session && b < session->program->buffer_count; b++)
        if (!host || session->buffers[b].mirrored == host)
            session->buffers[b].mirrored = NULL;
}

/* Returns whether an earlier part left the whole range in a buffer, which the array then uses. */
WHET_CL2_FUNCTION int whet_cl2_use_kept(whet_context_1 *whet, whet_cl2_array *array)
{
    whet_cl2_session *session = (whet_cl2_session *)whet->state;
    for (int b = 0; (array->copies & WHET_CL2_KEEP) && array->bytes && b < session->program->buffer_count; b++) {
        whet_cl2_buffer *kept = &session->buffers[b];
        if (kept->mirrored == array->host && kept->element_bytes == array->element_bytes &&
            kept->begin <= array->begin && array->end <= kept->end) {
            array->reused = 1;
            array->buffer = kept;
            array->memory = kept->memory;
            array->shift = -kept->begin;
            return 1;
        }
    }
    return 0;
}

/* For an array that the device and the host agree on, once all has gone well. */
WHET_CL2_FUNCTION void whet_cl2_keep(whet_context_1 *whet, const whet_cl2_array *array)
{
    whet_cl2_buffer *buffer = array->buffer;
    if (!(array->copies & WHET_CL2_KEEP) || !array->bytes || array->borrowed)
        return;
    if (!array->reused) {
        buffer->begin = array->begin;
        buffer->end = array->end;
        buffer->element_bytes = array->element_bytes;
    }
    if (array->copies & WHET_CL2_OUT)
        whet_cl2_forget(whet, array->host);
    buffer->mirrored = array->host;
}

/* Host memory that the device reaches at full speed; or NULL, where there is none or it would not pay. */
WHET_CL2_FUNCTION char *whet_cl2_staging(whet_context_1 *whet, const whet_cl2_array *array)
{
    whet_cl2_session *session = (whet_cl2_session *)whet->state;
    whet_cl2_buffer *buffer = array->buffer;
    cl_int status = CL_SUCCESS;
    if (!session->has_own_memory || array->bytes < WHET_CL2_LARGE || array->bytes > WHET_CL2_MOST_PINNED)
        return NULL;
    if (buffer->staging_bytes >= array->bytes)
        return buffer->staging;
    whet_cl2_unpin(whet, buffer);
    buffer->pinned = clCreateBuffer(session->context, CL_MEM_ALLOC_HOST_PTR, array->bytes, NULL, &status);
    if (status == CL_SUCCESS)
        buffer->staging =
            (char *)clEnqueueMapBuffer((cl_command_queue)whet->queue, buffer->pinned, CL_TRUE,
                                       CL_MAP_READ | CL_MAP_WRITE, 0, array->bytes, 0, NULL, NULL, &status);
    buffer->staging_bytes = array->bytes;
    return buffer->staging;
}

/* One core cannot keep up with the bus. */
WHET_CL2_FUNCTION void whet_cl2_copy(char *to, const char *from, size_t bytes)
{
    const size_t share = (size_t)1 << 20;
#ifdef _OPENMP
#pragma omp parallel for if (bytes > 2 * share)
#endif
    for (size_t done = 0; done < bytes; done += share)
        __builtin_memcpy(to + done, from + done, bytes - done < share ? bytes - done : share);
}

/* Each piece crosses the bus while the next is staged. */
WHET_CL2_FUNCTION void whet_cl2_upload(whet_context_1 *whet, const whet_cl2_array *array)
{
    char *staging = whet_cl2_staging(whet, array);
    const size_t piece = staging ? (size_t)1 << 24 : array->bytes;
    cl_int status = CL_SUCCESS;
    for (size_t done = 0; done < array->bytes && status == CL_SUCCESS; done += piece) {
        size_t bytes = array->bytes - done < piece ? array->bytes - done : piece;
        cl_event event = NULL;
        if (staging)
            whet_cl2_copy(staging + done, array->start + done, bytes);
        status = clEnqueueWriteBuffer((cl_command_queue)whet->queue, array->memory, CL_FALSE, done, bytes,
                                      (staging ? staging : array->start) + done, 0, NULL, &event);
        if (status == CL_SUCCESS)
            whet_cl2_watch(whet, event);
        if (staging && status == CL_SUCCESS)
            status = clFlush((cl_command_queue)whet->queue);
    }
    whet_cl2_check(whet, status, "clEnqueueWriteBuffer");
}

/* A device that is the host's own processor reads an input where it lies. */
WHET_CL2_FUNCTION int whet_cl2_borrow(whet_context_1 *whet, whet_cl2_array *array)
{
    whet_cl2_session *session = (whet_cl2_session *)whet->state;
    cl_int status = CL_SUCCESS;
    if (!session->is_host || !session->program->may_borrow || (array->copies & WHET_CL2_OUT) || !array->copies ||
        array->bytes < WHET_CL2_LARGE)
        return 0;
    array->memory =
        clCreateBuffer(session->context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, array->bytes, array->start, &status);
    array->shift = -array->begin;
    array->borrowed = status == CL_SUCCESS;
    return array->borrowed;
}

WHET_CL2_FUNCTION void whet_cl2_place(whet_context_1 *whet, whet_cl2_array *arrays, int count, whet_cl2_array *array)
{
    for (unsigned long r = 0; r < whet->resident_count; r++) {
        if (whet_cl2_overlaps(array, whet->resident[r].host, whet->resident[r].bytes)) {
            whet_cl2_use_resident(whet, array, whet_cl2_is_aliased(arrays, count, array, WHET_CL2_OUT),
                                  &whet->resident[r]);
            return;
        }
    }
    if (!whet_cl2_is_aliased(arrays, count, array, WHET_CL2_IN | WHET_CL2_OUT) &&
        (whet_cl2_use_kept(whet, array) || whet_cl2_borrow(whet, array)))
        return;
    if (whet_cl2_allocate(whet, array) && (array->copies & WHET_CL2_IN))
        whet_cl2_upload(whet, array);
}

/* Brings an output into memory from which it can be copied with no risk of failure. */
WHET_CL2_FUNCTION int whet_cl2_fetch(whet_context_1 *whet, whet_cl2_array *array)
{
    cl_command_queue queue = (cl_command_queue)whet->queue;
    cl_int status = CL_SUCCESS;
    if (!(array->copies & WHET_CL2_OUT) || !array->bytes || array->resident)
        return 1;
    size_t offset = (size_t)((array->begin + array->shift) * array->element_bytes);
    array->fetched = whet_cl2_staging(whet, array);
    if (array->fetched)
        return whet_cl2_check(
            whet,
            clEnqueueReadBuffer(queue, array->memory, CL_TRUE, offset, array->bytes, array->fetched, 0, NULL, NULL),
            "clEnqueueReadBuffer");
    array->fetched =
        clEnqueueMapBuffer(queue, array->memory, CL_TRUE, CL_MAP_READ, offset, array->bytes, 0, NULL, NULL, &status);
    return whet_cl2_check(whet, status, "clEnqueueMapBuffer");
}

WHET_CL2_FUNCTION void whet_cl2_put_away(whet_context_1 *whet, whet_cl2_array *array, int succeeded)
{
    if (array->fetched && succeeded)
        whet_cl2_copy(array->start, (const char *)array->fetched, array->bytes);
    if (array->fetched && array->fetched != array->buffer->staging)
        clEnqueueUnmapMemObject((cl_command_queue)whet->queue, array->memory, array->fetched, 0, NULL, NULL);
    if (array->borrowed)
        clReleaseMemObject(array->memory);
    if (succeeded)
        whet_cl2_keep(whet, array);
}

#endif
