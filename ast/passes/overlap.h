/* Rows without remainders. The first and last vectors of a row overlap those between them, which are then free to start
 * on a vector's boundary in memory. Both ends are computed first and stored last, so a loop may update in place. */
#ifndef WHET_AST_PASSES_OVERLAP_H
#define WHET_AST_PASSES_OVERLAP_H

#include "ast/tree.h"

/* Makes vector code of the loops that overlap_ends has marked. It comes between the lowering of threads and of lanes.
 */
const Stmt *lower_overlaps(Arena *arena, const Stmt *stmt);

#endif
