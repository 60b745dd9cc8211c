/* Idioms in which each point is computed from its neighbours. Each is the `write` of an Idiom. */
#ifndef WHET_TESTS_FUZZ_STENCILS_H
#define WHET_TESTS_FUZZ_STENCILS_H

#include "tests/fuzz/expressions.h"

/* A time loop around sweeps and borders, whose buffers change places in one of the usual ways. */
const char *time_steps(Writer *writer);

/* A time loop in which two fields take turns, and nothing else happens. */
const char *alternating_steps(Writer *writer);

/* Nests that hand temporaries to each other. */
const char *filter_stages(Writer *writer);

/* A sweep in place, in which each point needs the one before it and some in other rows. */
const char *dependent_points(Writer *writer);

/* Loops over a window around each point, which is clamped, mirrored, wrapped or cut at the edges. */
const char *window_filter(Writer *writer);

#endif
