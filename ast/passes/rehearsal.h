/* The inspection of a scatter cannot know beforehand what that scatter overwrites, so a stale value might steer it to
 * memory that the original never reads, a division by zero, or a loop with no end. A rehearsal comes first: it goes
 * through the stores in their order, and stops at the first that could change what an inspection reads. Up to there, no
 * value is stale. */
#ifndef WHET_AST_PASSES_REHEARSAL_H
#define WHET_AST_PASSES_REHEARSAL_H

#include "ast/passes/pass.h"
#include "ast/passes/watch.h"

/* `unknown` are the written arrays that are yet to be inspected, `known` the footprints that are guarded, and `tables`
 * the arrays that hold rows' pointers. If a rehearsal is needed, this appends one that runs where `valid` holds, and
 * sets `watch->clear`. Returns false after refusing. */
bool rehearse_stores(Pass *pass, const Region *region, SymbolList unknown, FootprintList known, SymbolList tables,
                     const Expr *valid, Watch *watch, StmtList *code);

#endif
