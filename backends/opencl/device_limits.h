/* Checks a kernel against what a device can do, before anything is built. */
#ifndef WHET_BACKENDS_OPENCL_DEVICE_LIMITS_H
#define WHET_BACKENDS_OPENCL_DEVICE_LIMITS_H

#include "backends/device.h"
#include "backends/opencl/kernel.h"

/* What a variant's kernels ask of any device that runs them. */
typedef struct {
    bool doubles;
    bool exact_floats;
    bool exact; /* products and sums must not be contracted */
} Needs;

/* Adds to `needs`. Returns false after refusing. `exact` is the outline's. */
bool check_limits(Pass *pass, const Device *device, const Kernel *kernel, bool exact, Needs *needs);

#endif
