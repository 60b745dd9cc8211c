/* The two functions with which a recorder finds the lengths of a call's arrays: `length` and `walk` in embedded/call.h.
 */
#ifndef WHET_AUTOTUNE_CAPTURE_LENGTH_CODE_H
#define WHET_AUTOTUNE_CAPTURE_LENGTH_CODE_H

#include "ast/program.h"

typedef struct {
    const char *text; /* defines whet_length_of_F and whet_walk_F */
    bool *is_size;    /* one a parameter: calls that differ in it count as distinct */
} LengthCode;

/* `runnable` is the same program with a runnable sketch. `extents` are as typed: "x=2*n+1". Returns NULL, or a message
 * of one or more lines about bad input. */
const char *length_code(Arena *arena, const Program *program, const Program *runnable, StringList extents,
                        LengthCode *code);

#endif
