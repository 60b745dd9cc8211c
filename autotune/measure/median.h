/* The middle of a set of timings, which a few slow ones do not move. */
#ifndef WHET_AUTOTUNE_MEASURE_MEDIAN_H
#define WHET_AUTOTUNE_MEASURE_MEDIAN_H

/* Sorts the values, of which there is at least one. Of two in the middle it takes the lower: noise only adds time. */
double median(double *values, int count);

/* So many values are needed for the confidence below. */
enum { MEDIAN_RANGE_COUNT = 6 };

typedef struct {
    double low, high;
} MedianRange;

/* Sorts the values, and says where the median of their source lies, with a confidence of at least 95%. With too few
 * for that, it is their whole range. */
MedianRange median_range(double *values, int count);

#endif
