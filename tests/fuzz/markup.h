/* A random program is C with marks in it. They say which pieces may give way to something simpler, so that the shrinker
 * needs to know no C; and where the reference must trace an access or check a value. */
#ifndef WHET_TESTS_FUZZ_MARKUP_H
#define WHET_TESTS_FUZZ_MARKUP_H

#include "ast/text.h"

#include <stdbool.h>

/* For format strings. PIECE nests, but not inside `simple`. */
#define PIECE(full, simple) "\001" full "\002" simple "\003"
#define OPTIONAL(full) PIECE(full, "")
#define TRACED(element) "\004" element "\006"
#define CHECKED(value) "\005" value "\006"

enum { MARK_PIECE = 1, MARK_SIMPLE, MARK_END, MARK_TRACED, MARK_CHECKED, MARK_CLOSE };

typedef struct {
    const char *begin, *simple, *end; /* its three marks */
} Piece;

/* `begin` must point at a MARK_PIECE. */
Piece piece_at(const char *begin);

/* A copy of `marked` in which the piece has given way to its simple form. */
const char *with_simpler_piece(Arena *arena, const char *marked, Piece piece);

/* Indented C. The reference's has the macros TRACE and CHECK in it. */
const char *render(Arena *arena, const char *marked, bool reference);

#endif
