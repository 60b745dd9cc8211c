/* Narrows an array's footprint to the row that one run of a loop stays in. */
#ifndef WHET_AST_ANALYSIS_LOOP_FOOTPRINT_H
#define WHET_AST_ANALYSIS_LOOP_FOOTPRINT_H

#include "ast/analysis/footprint.h"

typedef struct {
    const Expr *begin, *length; /* in elements; they can be evaluated just before the loop */
    const Expr *longest;        /* of any run; it can be evaluated before the region */
} LoopFootprint;

/* The whole footprint, unless all the loop's accesses start with the same fixed subscripts. */
LoopFootprint loop_footprint(Arena *arena, const Stmt *loop, const Footprint *footprint);

#endif
