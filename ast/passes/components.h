/* Sorts the statements of a loop's body by their dependences, for the passes that reorder or distribute them. */
#ifndef WHET_AST_PASSES_COMPONENTS_H
#define WHET_AST_PASSES_COMPONENTS_H

#include "ast/passes/pass.h"

typedef struct {
    const Region *region; /* the same, but that statements may have been taken apart to break cycles */
    const Stmt *loop;     /* in that region */

    /* Every dependence stays in a run or goes to a later one, so each could be a loop of its own. A run either has no
     * dependence between iterations, or is made of cycles, whose statements keep their order. */
    LIST(StmtList) runs;
} Components;

/* With `own_reads_too`, a statement that reads what it overwrites in a later iteration is taken apart as well, which
 * lanes do not need. Returns false after refusing. */
bool find_components(Pass *pass, const Region *region, const Symbol *iterator, bool own_reads_too,
                     Components *components);

#endif
