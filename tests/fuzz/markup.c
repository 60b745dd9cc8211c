#include "tests/fuzz/markup.h"

#include <string.h>

Piece piece_at(const char *begin)
{
    const char *at = begin + 1;
    for (int depth = 0; depth || *at != MARK_SIMPLE; at++)
        depth += (*at == MARK_PIECE) - (*at == MARK_END);
    return (Piece){begin, at, strchr(at, MARK_END)};
}

const char *with_simpler_piece(Arena *arena, const char *marked, Piece piece)
{
    return arena_format(arena, "%.*s%.*s%s", (int)(piece.begin - marked), marked, (int)(piece.end - piece.simple - 1),
                        piece.simple + 1, piece.end + 1);
}

const char *render(Arena *arena, const char *marked, bool reference)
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
