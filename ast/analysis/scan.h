/* Finds the running sums, products, minima and maxima of a loop: variables that accumulate as in a reduction, but that
 * the loop also reads on the way. */
#ifndef WHET_AST_ANALYSIS_SCAN_H
#define WHET_AST_ANALYSIS_SCAN_H

#include "ast/tree.h"

typedef struct {
    const Symbol *variable;
    const Stmt *update;

    /* Says how terms combine. Its symbol is a new variable of their type, which is unsigned where a signed result of
     * only some of them could overflow. */
    Reduction total;

    /* What one iteration folds in; the identity where it skips the update. It uses no variable that the loop's body
     * sets. Whether the elements that it reads are still the same at the update is for the caller to check. */
    const Expr *term;
} Scan;

typedef LIST(Scan) ScanList;

/* The variables that the loop assigns and does not declare. */
SymbolList carried_variables(Arena *arena, const Stmt *loop);

/* Whether the loop sets `variable` in one place, outside inner loops, by folding in a term with an associative
 * operator.
 */
bool find_scan(Arena *arena, const Stmt *loop, const Symbol *variable, Scan *scan);

/* The value of the scan's variable once `terms` are folded into `value`. Both may be vectors. */
const Expr *scan_advance(Arena *arena, const Scan *scan, const Expr *value, const Expr *terms);

#endif
