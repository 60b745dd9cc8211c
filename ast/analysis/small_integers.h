/* How large the ints get in a loop that starts from bytes and shorts. */
#ifndef WHET_AST_ANALYSIS_SMALL_INTEGERS_H
#define WHET_AST_ANALYSIS_SMALL_INTEGERS_H

#include "ast/tree.h"

/* A type of one or two bytes that holds every TYPE_I32 value outside the loop's subscripts, whichever branches are
 * taken, and is wider than any shift. TYPE_I32 if there is none, or if the loop has other wide values, holds a loop or
 * an array, or assigns a variable from outside. */
Scalar narrowest_int(Arena *arena, const Stmt *loop);

#endif
