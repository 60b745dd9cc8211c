/* A random program is C with marks in it. They say which pieces may give way to something simpler, so that the shrinker
 * needs to know no C; and where the reference must trace an access or check a value. */
#ifndef WHET_TESTS_FUZZ_MARKUP_H
#define WHET_TESTS_FUZZ_MARKUP_H

#include "ast/text.h"

#include <stdbool.h>
#include <string.h>

/* For format strings. PIECE nests, but not inside `simple`. */
#define PIECE(full, simple) "\001" full "\002" simple "\003"
#define OPTIONAL(full) PIECE(full, "")
#define TRACED(element) "\004" element "\006"
#define CHECKED(value) "\005" value "\006"

enum { MARK_PIECE = 1, MARK_SIMPLE, MARK_END, MARK_TRACED, MARK_CHECKED, MARK_CLOSE };

typedef struct {
    const char *begin, *simple, *end; /* its three marks */
} Piece;

static Piece piece_at(const char *begin)
{
    const char *at = begin + 1;
    for (int depth = 0; depth || *at != MARK_SIMPLE; at++)
        depth += (*at == MARK_PIECE) - (*at == MARK_END);
    return (Piece){begin, at, strchr(at, MARK_END)};
}

static const char *with_simpler_piece(Arena *arena, const char *marked, Piece piece)
{
    return arena_format(arena, "%.*s%.*s%s", (int)(piece.begin - marked), marked, (int)(piece.end - piece.simple - 1),
                        piece.simple + 1, piece.end + 1);
}

/* Indented C. The reference's has the macros TRACE and CHECK in it. */
static const char *render(Arena *arena, const char *marked, bool reference)
{
    Text text = {.arena = arena};
    for (const char *at = marked; *at; at++) {
        if (*at == MARK_SIMPLE) {
            at = strchr(at, MARK_END);
        } else if (*at == MARK_TRACED || *at == MARK_CHECKED || *at == MARK_CLOSE) {
            text_add(&text, "%s", !reference ? "" : *at == MARK_TRACED ? "TRACE(" : *at == MARK_CLOSE ? ")" : "CHECK(");
        } else if (*at != MARK_PIECE) {
            text.depth -= *at == '}';
            text_add(&text, "%c", *at);
            text.depth += *at == '{';
        }
    }
    return text_string(&text);
}

#endif
