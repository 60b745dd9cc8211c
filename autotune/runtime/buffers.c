/* A sub-buffer is traced to its parent, so that two arguments that share memory are seen to. */
#include "autotune/runtime/buffers.h"

#include "autotune/runtime/pool.h"

enum { WIDEST_VECTOR = 128 };

static bool ask(const OpenCL *cl, cl_mem buffer, cl_mem_info question, size_t bytes, void *answer)
{
    return cl->GetMemObjectInfo(buffer, question, bytes, answer, NULL) == CL_SUCCESS;
}

static const char *check_kind(const Station *station, cl_mem buffer, const whet_parameter *parameter)
{
    const OpenCL *cl = &station->cl;
    cl_mem_object_type type = 0;
    cl_context context = NULL;
    cl_mem_flags flags = 0;
    if (!ask(cl, buffer, CL_MEM_TYPE, sizeof type, &type) || type != CL_MEM_OBJECT_BUFFER ||
        !ask(cl, buffer, CL_MEM_CONTEXT, sizeof(cl_context), (void *)&context) ||
        !ask(cl, buffer, CL_MEM_FLAGS, sizeof flags, &flags))
        return "that OpenCL does not know as one";
    if (context != station->context)
        return "of another context";
    if (parameter->written && (flags & CL_MEM_READ_ONLY))
        return "that is CL_MEM_READ_ONLY, though it is written";
    return parameter->read && (flags & CL_MEM_WRITE_ONLY) ? "that is CL_MEM_WRITE_ONLY, though it is read" : NULL;
}

static bool find_root(const OpenCL *cl, cl_mem buffer, BufferPart *part)
{
    size_t bytes = 0;
    void *host = NULL;
    cl_mem_flags flags = 0;
    if (!ask(cl, buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), (void *)&part->root) ||
        !ask(cl, buffer, CL_MEM_OFFSET, sizeof part->begin, &part->begin) ||
        !ask(cl, buffer, CL_MEM_SIZE, sizeof bytes, &bytes))
        return false;
    part->root = part->root ? part->root : buffer;
    part->end = part->begin + bytes;
    ask(cl, part->root, CL_MEM_HOST_PTR, sizeof host, (void *)&host);
    ask(cl, part->root, CL_MEM_FLAGS, sizeof flags, &flags);
    part->closed = flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY);
    part->unaligned = (uintptr_t)host % WIDEST_VECTOR != 0;
    return ask(cl, part->root, CL_MEM_SIZE, sizeof part->root_bytes, &part->root_bytes);
}

const char *buffer_locate(const Station *station, const whet_argument *argument, size_t unit,
                          const whet_parameter *parameter, Value *value)
{
    BufferPart *part = &value->buffer;
    if (!argument->as.buffer) {
        value->bytes = value->bytes == UNKNOWN_BYTES ? UNKNOWN_BYTES : 0;
        return NULL;
    }
    const char *problem = check_kind(station, argument->as.buffer, parameter);
    if (problem)
        return problem;
    if (!find_root(&station->cl, argument->as.buffer, part))
        return "whose size OpenCL does not tell";
    if (argument->offset > (part->end - part->begin) / unit)
        return "that ends before its offset";
    part->start = part->begin + argument->offset * unit;
    if (parameter->type != WHET_OTHER && part->start % parameter->element_bytes)
        return "at an offset that is no whole number of elements";
    if (value->bytes == UNKNOWN_BYTES)
        return NULL;
    if (value->bytes > part->end - part->start)
        return "that ends before its length";
    part->end = part->start + value->bytes;
    return NULL;
}

static cl_mem take_relay(const Base *base, size_t bytes)
{
    return pool_take_buffer(base->options.pool, &base->station.cl, base->station.context, NULL, bytes);
}

/* Waits also after a failure, since a command may be using the relay. */
static cl_int finish_copy(const Base *base, cl_command_queue queue, cl_mem relay, cl_int status)
{
    cl_int waited = base->station.cl.Finish(queue);
    if (relay)
        pool_give(base->options.pool, relay, NULL);
    return status ? status : waited;
}

cl_int buffer_read(const Base *base, cl_command_queue queue, const BufferPart *part, char *host)
{
    const OpenCL *cl = &base->station.cl;
    size_t begin = part->begin, bytes = part->end - begin;
    if (!bytes || !part->closed)
        return bytes ? cl->EnqueueReadBuffer(queue, part->root, CL_TRUE, begin, bytes, host + begin, 0, NULL, NULL)
                     : CL_SUCCESS;
    cl_mem relay = take_relay(base, bytes);
    cl_int status = relay ? cl->EnqueueCopyBuffer(queue, part->root, relay, begin, 0, bytes, 0, NULL, NULL)
                          : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (status == CL_SUCCESS)
        status = cl->EnqueueReadBuffer(queue, relay, CL_TRUE, 0, bytes, host + begin, 0, NULL, NULL);
    return finish_copy(base, queue, relay, status);
}

cl_int buffer_write(const Base *base, cl_command_queue queue, const BufferPart *part, const char *host)
{
    const OpenCL *cl = &base->station.cl;
    size_t begin = part->begin, bytes = part->end - begin;
    if (!bytes)
        return CL_SUCCESS;
    cl_mem relay = part->closed ? take_relay(base, bytes) : NULL;
    if (part->closed && !relay)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    cl_int status = cl->EnqueueWriteBuffer(queue, relay ? relay : part->root, CL_TRUE, relay ? 0 : begin, bytes,
                                           host + begin, 0, NULL, NULL);
    if (relay && status == CL_SUCCESS)
        status = cl->EnqueueCopyBuffer(queue, relay, part->root, 0, begin, bytes, 0, NULL, NULL);
    return finish_copy(base, queue, relay, status);
}

void buffers_retain(const Station *station, const Value *values, int count)
{
    for (int index = 0; index < count; index++)
        if (values[index].buffer.root)
            station->cl.RetainMemObject(values[index].buffer.root);
}

void buffers_release(const Station *station, const Value *values, int count)
{
    for (int index = 0; index < count; index++)
        if (values[index].buffer.root)
            station->cl.ReleaseMemObject(values[index].buffer.root);
}
