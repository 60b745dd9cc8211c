/* The devices that --device can name. */
#ifndef WHET_AUTOTUNE_TUNE_DEVICES_H
#define WHET_AUTOTUNE_TUNE_DEVICES_H

#include "backends/device.h"

/* The CPU, then each OpenCL device. `*warning` is NULL unless a driver crashed or hung, which leaves only the CPU. */
DeviceList devices_present(Arena *arena, const char **warning);

/* "cpu" or "opencl", and "cpu" or "opencl:1". */
const char *device_kind_name(const Device *device);
const char *device_label(Arena *arena, const Device *device);

/* Those of `present` that "cpu", "opencl", "opencl:N" or "all" means. Returns none, and lists them all in `*error`, if
 * there is no such device. */
DeviceList devices_select(Arena *arena, DeviceList present, const char *name, const char **error);

#endif
