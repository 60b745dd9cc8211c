/* The OpenCL device that a function uses, and its queues. */
#ifndef WHET_AUTOTUNE_RUNTIME_STATION_H
#define WHET_AUTOTUNE_RUNTIME_STATION_H

#include "ast/arena.h"
#include "autotune/runtime/opencl.h"

#include <whet/whet.h>

enum { DEVICE_NAME_BYTES = 256 };

typedef struct {
    OpenCL cl;
    cl_device_id device;
    cl_context context;
    char name[DEVICE_NAME_BYTES];
    bool gpu;

    cl_command_queue queue; /* the caller's, or one made in the caller's context; or NULL */
    bool in_order;
    bool direct;           /* kernels can go into `queue`: it is in order, and keeps times if they are wanted */
    cl_command_queue side; /* the function's own, which is both. It never waits for the caller */
} Station;

/* These two return an OpenCL status, and leave what they got for station_close(). */

/* On the queue or the context in the options. */
cl_int station_adopt(Station *station, const whet_options *options);

/* On the first of the `wanted` models that is here, or else the first GPU, or else the first device. */
cl_int station_find(Station *station, StringList wanted, whet_pool *pool);

/* Whether each of "A + B" is the name of a device here. */
bool station_sees(const Station *station, const char *names);

/* "there is no OpenCL device", "OpenCL error -5" */
const char *station_problem(cl_int status, char buffer[static 32]);

void station_close(Station *station);

#endif
