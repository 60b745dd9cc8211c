/* Tidies integer and boolean expressions. Floating-point arithmetic is left as it is. */
#ifndef WHET_AST_SIMPLIFY_H
#define WHET_AST_SIMPLIFY_H

#include "ast/tree.h"

/* Folds constants, and collects the terms of TYPE_I64 sums. For subscripts and sizes, not for data. */
const Expr *simplify(Arena *arena, const Expr *expr);

/* Simplifies subscripts and bounds, folds constants elsewhere, and drops the branches and loops that do nothing. */
const Stmt *simplify_stmt(Arena *arena, const Stmt *stmt);

/* `a op b`, simplified. */
const Expr *fold(Arena *arena, Operator op, const Expr *a, const Expr *b);
const Expr *fold_constant(Arena *arena, Operator op, const Expr *a, long b);

/* How many elements lie between the start of the array and this EXPR_ELEMENT. */
const Expr *element_offset(Arena *arena, const Expr *element);

/* The same from the start of its row, if its array has a table. */
const Expr *offset_in_row(Arena *arena, const Expr *element);

/* The reverse of element_offset. Its last subscript may run past its dimension, so it is for code that no analysis will
 * see. */
const Expr *element_at_offset(Arena *arena, const Symbol *array, const Expr *offset);

/* The element `count` places further in memory. As above, it is for code that no analysis will see. */
const Expr *element_further(Arena *arena, const Expr *element, long count);

/* The first dimension with which an array has at least `length` elements. */
const Expr *rows_to_reach(Arena *arena, const Symbol *array, const Expr *length);

/* The product of an array's dimensions, which must all be known. */
const Expr *array_length(Arena *arena, const Symbol *array);

/* How often a loop's body runs, where that is positive; otherwise 0 or less. */
const Expr *loop_trips(Arena *arena, const Stmt *loop);

/* Whether a loop runs at most a constant number of times, as one over a tile does. */
bool loop_most_trips(Arena *arena, const Stmt *loop, long *trips);

#endif
