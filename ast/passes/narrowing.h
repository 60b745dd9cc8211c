/* C computes with bytes as ints, of which a vector holds only a quarter as many. Where the types of the inputs show
 * that every int in a loop is small, all can have a narrower type. No value changes, so nothing wraps. */
#ifndef WHET_AST_PASSES_NARROWING_H
#define WHET_AST_PASSES_NARROWING_H

#include "ast/tree.h"

/* The innermost loop with no value wider than two bytes outside its subscripts; or else `loop` itself. */
const Stmt *narrowed_loop(Arena *arena, const Stmt *loop);

#endif
