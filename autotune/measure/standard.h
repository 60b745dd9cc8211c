/* What the configurations of a hand-written kernel are held to. Such a kernel has no original that whet can read, and
 * is valid only on its own arguments, so this takes the place of the references and of the checks at other sizes. */
#ifndef WHET_AUTOTUNE_MEASURE_STANDARD_H
#define WHET_AUTOTUNE_MEASURE_STANDARD_H

#include "backends/device.h"

/* What the variant's error message says after a store beyond a buffer. */
#define STRAY_STORE "wrote past the end"

typedef enum {
    BOUND_ROUNDING, /* each difference is a few hundred ulp of the usual values at most, or none for integers */
    BOUND_EACH,     /* each difference is at most the threshold */
    BOUND_RELATIVE, /* each is at most that share of its expected value */
    BOUND_SUM,      /* all of them together are at most the threshold */
} Bound;

typedef struct {
    int slot;            /* a parameter's index; their count for the return value */
    const void *numbers; /* NULL for those that the reference gives */
    Bound bound;
    double threshold;
} Expectation;

/* Texts have the variants' interface. */
typedef struct Standard {
    const char *reference; /* of a C function; or NULL, and the baseline is the reference too */
    StringList baselines;  /* the default configuration, then others. The first that is right gives the time to beat */
    const Device *device;  /* on which those run */
    LIST(Expectation) expectations;
    StringList notes; /* for the user, on what is checked */
} Standard;

#endif
