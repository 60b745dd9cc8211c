/* What the passes share that give each thread a band of rows, and walk through it tile by tile. */
#ifndef WHET_AST_PASSES_BANDS_H
#define WHET_AST_PASSES_BANDS_H

#include "ast/passes/pass.h"

enum { MOST_BANDS = 1024 };

/* Appends the declaration of a variable named `STEM_suffix`, and returns the variable. */
const Expr *declare_bound(Arena *arena, StmtList *statements, const Stmt *loop, const char *suffix, const Expr *value);

/* A new iterator, named and labelled after the loop's. */
const Symbol *derived_iterator(Arena *arena, const Stmt *loop, const char *suffix);

/* How many parts of `b` cover `a`, which must not be negative. */
const Expr *parts_in(Arena *arena, const Expr *a, const Expr *b);

/* How many bands there are at run time: `each` for every thread; or one, if that is 0 or they would share only a few
 * operations. Where a band ends decides which points vectors round, so a deterministic pass gets `each` in all. */
const Expr *band_count(const Pass *pass, const Expr *operations, int each);

/* `for (band = 0; band < count; band++) body`, on threads. The caller has shown that the bands are independent. */
const Stmt *band_loop(Arena *arena, Location location, const Symbol *band, const Expr *count, int ranges,
                      StmtList body);

/* The loop with only those of its iterations that lie from `from` up to `to`. Its step must be 1. */
const Stmt *clamped_loop(Arena *arena, const Stmt *loop, const Expr *from, const Expr *to);

#endif
