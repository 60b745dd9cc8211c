/* Rough measures of a loop's work. They steer defaults and thresholds, and nothing's correctness rests on them. */
#ifndef WHET_AST_ANALYSIS_COST_H
#define WHET_AST_ANALYSIS_COST_H

#include "ast/analysis/analyzer.h"

/* Expressions that are safe to evaluate anywhere in the region. */
const Expr *typical_trips(Analyzer *analyzer, const Region *region, const Stmt *loop);
const Expr *typical_operations(Analyzer *analyzer, const Region *region, const Stmt *loop);

/* At the tuned sizes, in one run of the loop. */
long touched_bytes(Analyzer *analyzer, const Region *region, const Stmt *loop);

/* The size of the widest value that the statement computes with, subscripts aside. */
int widest_value(const Stmt *stmt);

#endif
