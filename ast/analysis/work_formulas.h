/* Counts what some statements do, as code that works the counts out from a call's sizes. They are those of workload.h:
 * exact for a rectangular nest, and otherwise estimates. They are for people, and steer nothing. */
#ifndef WHET_AST_ANALYSIS_WORK_FORMULAS_H
#define WHET_AST_ANALYSIS_WORK_FORMULAS_H

#include "ast/analysis/footprint.h"

/* All in TYPE_F64. None of it reads memory, or can trap. */
typedef struct {
    StmtList definitions; /* declare the variables that the others use */
    const Expr *operations, *bytes;
} WorkFormulas;

/* They are for the place just before `stmt`, and use no variable but the `visible` ones. An array's bytes count if it
 * is among `footprints`. */
WorkFormulas work_formulas(Arena *arena, const Stmt *stmt, FootprintList footprints, SymbolList visible);

#endif
