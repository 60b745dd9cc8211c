/* Temporary memory on the host and on devices, kept from call to call. */
#ifndef WHET_AUTOTUNE_RUNTIME_POOL_H
#define WHET_AUTOTUNE_RUNTIME_POOL_H

#include "autotune/runtime/opencl.h"

#include <whet/whet.h>

whet_pool *pool_retain(whet_pool *pool);

/* NULL if there is no memory. */
void *pool_take(whet_pool *pool, size_t bytes);

/* `queue` is the in-order queue in which it is to be used first; or NULL, for one that no command is using. */
cl_mem pool_take_buffer(whet_pool *pool, const OpenCL *cl, cl_context context, cl_command_queue queue, size_t bytes);

/* Takes either kind back. `busy` is a queue whose commands may still be using it, or NULL. */
void pool_give(whet_pool *pool, void *memory, cl_command_queue busy);

/* A context for functions that are given none, which they share so that they can share buffers. The pool owns it. */
cl_context pool_context(whet_pool *pool, const OpenCL *cl, cl_device_id device, cl_int *status);

#endif
