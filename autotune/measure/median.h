/* The middle of a set of timings, which a few slow ones do not move. */
#ifndef WHET_AUTOTUNE_MEASURE_MEDIAN_H
#define WHET_AUTOTUNE_MEASURE_MEDIAN_H

/* Sorts the values, of which there is at least one. Of two in the middle it takes the lower: noise only adds time. */
double median(double *values, int count);

#endif
