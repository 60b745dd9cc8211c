/* The machine's energy counters: RAPL for the processors and their memory, and NVML for NVIDIA's cards. */
#ifndef WHET_AUTOTUNE_MEASURE_METER_H
#define WHET_AUTOTUNE_MEASURE_METER_H

#include "backends/device.h"

/* How often a meter should be read while it measures. */
#define METER_POLL_SECONDS 0.01

typedef struct Meter Meter;

/* The counters of these devices, and the host's, which may be missing unless `needs_host` or a device is the host.
 * Returns NULL, and says in `*error` which is missing and why. */
Meter *meter_open(Arena *arena, DeviceList devices, bool needs_host, const char **error);

/* NULL is allowed. */
void meter_close(Meter *meter);

bool meter_covers_host(const Meter *meter);

/* How long a measurement must last for the slowest counter to move a few times. */
double meter_window(const Meter *meter);

/* A measurement begins, is polled, and ends. `now` is in seconds. The end gives the mean power of all counters, in
 * watts; or 0 if one of them has not moved. */
void meter_begin(Meter *meter, double now);
void meter_poll(Meter *meter, double now);
double meter_end(Meter *meter, double now);

#endif
