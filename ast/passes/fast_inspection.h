/* An inspection reads every subscript that the region will follow, so on one thread and without lanes it can take
 * longer than the scheduled region does. Its loops only gather minima and maxima, and so can have both. */
#ifndef WHET_AST_PASSES_FAST_INSPECTION_H
#define WHET_AST_PASSES_FAST_INSPECTION_H

#include "ast/program.h"

/* The region's prelude for the CPU, already lowered: with lanes if the body has any schedule, and with threads if it
 * has those. It reads the same elements as before. */
StmtList fast_prelude(Arena *arena, const Region *region);

/* One of its loops, with lanes alone. */
const Stmt *inspection_in_lanes(Arena *arena, const Stmt *loop);

/* What the loop leaves behind, if that is only extremes of integers; otherwise nothing. */
ReductionList inspected_extremes(Arena *arena, const Stmt *loop);

#endif
