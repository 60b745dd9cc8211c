/* What whet knows about the host's CPU or an OpenCL device, read from the hardware at run time. */
#ifndef WHET_BACKENDS_DEVICE_H
#define WHET_BACKENDS_DEVICE_H

#include "ast/arena.h"

#include <stdbool.h>

typedef enum { DEVICE_CPU, DEVICE_OPENCL, DEVICE_MIXED } DeviceKind;

typedef struct whet_device {
    DeviceKind kind;
    int index;          /* N in opencl:N, counted over all platforms */
    const char *name;   /* the model */
    const char *driver; /* OpenCL: the platform and its version. CPU: "" */
    bool gpu;
    int cores;           /* threads that OpenMP will start, or compute units */
    int vector_bytes;    /* of the widest register; an OpenCL device's preferred vector of floats */
    long cache_bytes[3]; /* data caches, nearest first; 0 where there is none */

    const char *instructions; /* CPU: what variants may use, as in gcc's target attribute: "avx2,fma"; or "" */

    /* OpenCL. */
    int namesakes; /* how many devices of that name come before it */
    int largest_group;
    long local_bytes, largest_buffer;
    bool doubles;
    bool exact_floats; /* it has denormals, and correctly rounded division and roots */
    bool wide_atomics; /* of 64 bits */
    bool matrix_units; /* NVIDIA's, for doubles */

    /* DEVICE_MIXED: the CPU and then the OpenCL devices, among which a function's parts are placed. */
    const struct whet_device *members;
    int member_count;
} Device;

typedef LIST(Device) DeviceList;

Device cpu_device(Arena *arena);

/* Empty where there is no platform. This loads the drivers, which a forked child cannot then use. */
DeviceList opencl_devices(Arena *arena);

/* `members` has the CPU and then at least one OpenCL device, whose `index` the result takes. */
Device mixed_device(Arena *arena, DeviceList members);

/* "cpu", "opencl" or "mixed" */
const char *device_kind_name(const Device *device);

/* As --device takes it: "opencl:0" */
const char *device_label(Arena *arena, const Device *device);

#endif
