/* Time that only moves forward. */
#ifndef WHET_AUTOTUNE_MEASURE_CLOCK_H
#define WHET_AUTOTUNE_MEASURE_CLOCK_H

/* Seconds since some fixed moment, the same in every process on this machine. */
double clock_seconds(void);

#endif
