/* Measures how fast the host can compute and move data at best. It starts threads and takes much memory, so call it in
 * a child process. */
#ifndef WHET_AUTOTUNE_MEASURE_PEAK_H
#define WHET_AUTOTUNE_MEASURE_PEAK_H

#include "backends/device.h"

/* A second, on all the device's threads. */
typedef struct {
    double float_operations; /* doubles go at half of this */
    double bytes_read;
    double bytes_updated; /* where each is read and written back, and counts twice */
} Peak;

/* Each rate is the best of the rounds that fit in about `seconds`. Returns {0} if threads or memory cannot be had. */
Peak measure_peak(const Device *device, double working_set, double seconds);

#endif
