/* OpenCL buffers that are given as arguments. */
#ifndef WHET_AUTOTUNE_RUNTIME_BUFFERS_H
#define WHET_AUTOTUNE_RUNTIME_BUFFERS_H

#include "autotune/runtime/base.h"
#include "autotune/runtime/values.h"

/* Fills in `value->buffer`, for `value->bytes` of the argument, whose offset counts elements of `unit` bytes. Returns
 * NULL, or what is wrong, worded to follow "a buffer". */
const char *buffer_locate(const Station *station, const whet_argument *argument, size_t unit,
                          const whet_parameter *parameter, Value *value);

/* These copy the bytes [begin, end) of a root buffer to and from the same offsets in `host`, through an in-order queue.
 * They return an OpenCL status, once they are done. */
cl_int buffer_read(const Base *base, cl_command_queue queue, const BufferPart *part, char *host);
cl_int buffer_write(const Base *base, cl_command_queue queue, const BufferPart *part, const char *host);

/* These keep the buffers among the values from being freed, and let them go. */
void buffers_retain(const Station *station, const Value *values, int count);
void buffers_release(const Station *station, const Value *values, int count);

#endif
