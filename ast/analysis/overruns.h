/* Whether subscripts stay inside their dimensions. Every other analysis takes that for granted. */
#ifndef WHET_AST_ANALYSIS_OVERRUNS_H
#define WHET_AST_ANALYSIS_OVERRUNS_H

#include "ast/analysis/access.h"
#include "ast/analysis/analyzer.h"

typedef struct {
    const Expr *element;
    int dimension;
    const Expr *avoided; /* a condition on the region's parameters; where it fails, the subscript is sure to leave */
} Overrun;

typedef LIST(Overrun) OverrunList;

/* Those that isl can describe exactly, among the accesses of `stmt` when it stands in `scope`. */
OverrunList find_overruns(Analyzer *analyzer, const Region *region, const Stmt *stmt, const Scope *scope);

#endif
