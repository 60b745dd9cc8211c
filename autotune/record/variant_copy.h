/* Several variants of one function, side by side in one file. */
#ifndef WHET_AUTOTUNE_RECORD_VARIANT_COPY_H
#define WHET_AUTOTUNE_RECORD_VARIANT_COPY_H

#include "ast/program.h"
#include "ast/text.h"

/* Start one with `text` and `program`. */
typedef struct {
    Text *text;
    const Program *program;
    StringList written; /* the guards and typedefs that the text has already */
} Copier;

/* Whether the text has the frame that whet gives a variant. */
bool has_known_frame(Arena *arena, const Program *program, const char *variant);

/* "whet_2_F", which no variant of any function starts its names with. */
const char *copy_prefix(Arena *arena, const Program *program, int number);

/* Adds a variant with a known frame. Its names start with copy_prefix(), and its drop-in function is a static one,
 * PREFIX_call. If this returns true, that does not prepare the variant: the caller must first, once, with
 * PREFIX_prepare(&PREFIX_shared). */
bool add_variant_copy(Copier *copier, const char *variant, int number);

#endif
