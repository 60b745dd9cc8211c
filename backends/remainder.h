/* What a variant keeps as the user wrote it: the function's text outside the outlined regions, and the sizes in its
 * parameters' types. */
#ifndef WHET_BACKENDS_REMAINDER_H
#define WHET_BACKENDS_REMAINDER_H

#include "backends/backend.h"

typedef struct {
    bool is_opaque;  /* it may do anything, and the rest is incomplete */
    bool may_repeat; /* it has a loop or a jump */
    bool *names;     /* for each declared parameter, whether it names that */
} Remainder;

/* Unless it is opaque, it calls nothing with an effect, and reaches memory only through the variables that it names. */
Remainder read_remainder(Arena *arena, const Program *program, OutlineList outlines);

/* Whether a piece of C has this identifier. */
bool has_word(const char *text, const char *word);

#endif
