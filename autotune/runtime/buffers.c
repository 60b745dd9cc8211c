/* A sub-buffer is traced to its parent, so that two arguments that share memory are seen to. */
#include "autotune/runtime/buffers.h"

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
    if (!ask(cl, buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), (void *)&part->root) ||
        !ask(cl, buffer, CL_MEM_OFFSET, sizeof part->begin, &part->begin) ||
        !ask(cl, buffer, CL_MEM_SIZE, sizeof bytes, &bytes))
        return false;
    part->root = part->root ? part->root : buffer;
    part->end = part->begin + bytes;
    ask(cl, part->root, CL_MEM_HOST_PTR, sizeof host, (void *)&host);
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
    part->begin = part->start;
    part->end = part->start + value->bytes;
    return NULL;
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
