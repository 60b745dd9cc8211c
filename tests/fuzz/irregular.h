/* Idioms for scans, histograms, sparse rows and searches. Each is the `write` of an Idiom. */
#ifndef WHET_TESTS_FUZZ_IRREGULAR_H
#define WHET_TESTS_FUZZ_IRREGULAR_H

#include "tests/fuzz/expressions.h"

/* Running sums and extremes, in variables or through the element before. */
const char *running_totals(Writer *writer);

/* Updates of a few bins that the data pick. */
const char *bins(Writer *writer);

/* Updates of bins with no known bound, most of which a guess would cover. */
const char *low_bins(Writer *writer);

/* Sums over rows whose bounds and subscripts are in the data. The rows may overlap, leave gaps or run backwards. */
const char *sparse_rows(Writer *writer);

/* Rows that gather into one result each, which a draft can hold unless what they gather steers them. */
const char *gathering_rows(Writer *writer);

/* A search that keeps only the place of the best key. */
const char *place_search(Writer *writer);

#endif
