/* Finds a footprint at the call, where no formula gives it: `table[index[i]]`, or a read under a condition on the data.
 *
 * The inspection is the region itself without its stores, and with only what the subscripts and conditions need. */
#ifndef WHET_AST_PASSES_INSPECTION_H
#define WHET_AST_PASSES_INSPECTION_H

#include "ast/analysis/footprint.h"
#include "ast/passes/pass.h"
#include "ast/passes/watch.h"

/* Appends the inspection to `code`, and gives the footprint the bounds that it computes. Unless they must be `exact`,
 * they may be too wide. Returns false after refusing, if they depend on an array that the region writes, or on an
 * `unsafe` one. Where `valid` does not hold, the inspection reads nothing and the bounds are empty. They hold only if
 * `watch` stays clear. */
bool inspect_footprint(Pass *pass, const Region *region, Footprint *footprint, const Expr *valid, SymbolList unsafe,
                       bool exact, Watch *watch, StmtList *code);

/* The same for an array with a table, whose own footprint must be bounded. It also sets the array's pitch, and
 * `footprint->rows`, which at the call is 0 unless the inspection was made. */
bool inspect_rows(Pass *pass, const Region *region, Footprint *footprint, const Footprint *table, const Expr *valid,
                  SymbolList unsafe, Watch *watch, StmtList *code);

/* Not to be run: it has the loops of an array's inspection, reads what that does, and assigns one result. */
const Stmt *inspection_sketch(Arena *arena, const Region *region, const Symbol *array);

/* Appends code that makes a plain array's footprint row 0 of some rows, and gives their handle. */
const Expr *as_one_row(Arena *arena, const Footprint *footprint, StmtList *code);

#endif
