/* The #line directives that keep __LINE__ as it was in the user's text, wherever whet puts that text. */
#ifndef WHET_AST_LINE_MARKS_H
#define WHET_AST_LINE_MARKS_H

#include "ast/program.h"

/* What must go before the function's text from `offset` on; "" if the function does not use __LINE__. */
const char *line_mark_inside(Arena *arena, const Program *program, size_t offset);

/* The variant as it can take the function's place today: its marks follow the function if that has moved, and a last
 * one sets the rest of the file right. */
const char *with_todays_lines(Arena *arena, const Program *program, const char *variant);

#endif
