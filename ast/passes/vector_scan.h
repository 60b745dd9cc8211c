/* Lanes for a loop that carries scans. Each lane is first given what the variable holds when its iteration begins, by
 * shifting and combining the terms within the vector. The body then runs as in any other loop. Private to lowering. */
#ifndef WHET_AST_PASSES_VECTOR_SCAN_H
#define WHET_AST_PASSES_VECTOR_SCAN_H

#include "ast/passes/vectorize.h"

/* vectorize_block for the loop's body. Any variable that it carries, and that is not widened yet, is taken for a scan.
 */
const Stmt *vectorize_with_scans(Vectorizer *vectorizer, const Stmt *loop);

#endif
