/* The devices that --device can name. */
#ifndef WHET_AUTOTUNE_TUNE_DEVICES_H
#define WHET_AUTOTUNE_TUNE_DEVICES_H

#include "backends/device.h"

/* The CPU, then each OpenCL device. `*warning` is NULL unless a driver crashed or hung, which leaves only the CPU. */
DeviceList devices_present(Arena *arena, const char **warning);

/* Those of `present` that "cpu", "opencl", "opencl:N", "mixed" or "all" means. "all" ends in the mixed one, if there
 * are several. Returns none, and lists them all in `*error`, if there is no such device. */
DeviceList devices_select(Arena *arena, DeviceList present, const char *name, const char **error);

#endif
