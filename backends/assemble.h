/* Puts a variant's text together: the backend's code, the user's function with its regions replaced, the versioned
 * interface, and the drop-in function. docs/variants.md shows the result. */
#ifndef WHET_BACKENDS_ASSEMBLE_H
#define WHET_BACKENDS_ASSEMBLE_H

#include "backends/backend.h"

typedef struct {
    const Program *program;
    OutlineList outlines; /* in source order */
    BackendCode code;
    bool exact;    /* nothing in the text may fuse a multiplication with an addition */
    bool verbatim; /* the user's own build: keep the OpenMP pragmas, and set no compiler options */
} Assembly;

/* "whet_F" */
const char *variant_prefix(Arena *arena, const Program *program);

const char *assemble_variant(Arena *arena, const Assembly *assembly);

#endif
