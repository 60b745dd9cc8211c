/* In the worker: the OpenCL queue that variants are lent, and what --data device needs to time only their kernels.
 *
 * Functions that return a cl_int give CL_SUCCESS or the first error. After an error the worker is replaced. */
#ifndef WHET_AUTOTUNE_MEASURE_DEVICE_QUEUE_H
#define WHET_AUTOTUNE_MEASURE_DEVICE_QUEUE_H

#include "autotune/measure/stage.h"

#include <CL/cl.h>
#include <whet/variant.h>

/* {0} is one that is not open. */
typedef struct {
    cl_context context;
    cl_command_queue queue;

    /* The arrays of one stage. `pristine` has a second buffer for those that calls write, to restore them from. */
    const Stage *stage;
    whet_resident_1 resident[MAX_SLOTS];
    cl_mem pristine[MAX_SLOTS];
    unsigned long resident_count;

    cl_mem sweep; /* for device_queue_evict, which makes it */
    size_t sweep_bytes;

    cl_event first, last; /* of the launches since device_queue_span */
} DeviceQueue;

/* `index` is Device.index. */
cl_int device_queue_open(DeviceQueue *queue, int index, bool profiling);

/* Makes the buffers hold the stage's inputs, copying from the host only if they are not there yet. */
cl_int device_queue_restore(DeviceQueue *queue, const Stage *stage);

/* Pushes the buffers out of the device's caches. */
cl_int device_queue_evict(DeviceQueue *queue);

/* Lets go of the stage's buffers, if it has any here. */
void device_queue_forget(DeviceQueue *queue, const Stage *stage);

void device_queue_note_launch(DeviceQueue *queue, cl_event event);

/* Waits for the launches noted, of which there must be one. Gives the time from the first's start to the last's end. */
cl_int device_queue_span(DeviceQueue *queue, double *seconds);

#endif
