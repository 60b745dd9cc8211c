/* Where and when a loop's dependences occur, as expressions that can be evaluated just before it. They ignore
 * variables, and are proposals: a pass that builds on one asks about the loops that it makes. */
#ifndef WHET_AST_ANALYSIS_CROSSING_H
#define WHET_AST_ANALYSIS_CROSSING_H

#include "ast/analysis/access.h"
#include "ast/analysis/analyzer.h"

/* Formulas for the first iteration that depends on an earlier one, each right for some values of the parameters. There
 * are none if that cannot be told, or if a dependence has one distance throughout, so that no cut would remove it. */
ExprList first_dependent_iterations(Analyzer *analyzer, const Stmt *loop);

/* A condition under which that many iterations can run in lockstep, or with 0 under which all are independent. NULL if
 * it cannot be told, or could not hold for a long loop in this scope. */
const Expr *independence_condition(Analyzer *analyzer, const Scope *scope, const Stmt *loop, int iterations);

#endif
