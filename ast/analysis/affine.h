/* Translates between trees and isl. Private to the analyses.
 *
 * What is not affine is left out, so a set may hold more points than the program visits, and never fewer. An isl error
 * gives NULL, which isl passes along; callers treat it as the cautious answer. */
#ifndef WHET_AST_ANALYSIS_AFFINE_H
#define WHET_AST_ANALYSIS_AFFINE_H

#include "ast/analysis/analyzer.h"
#include "ast/analysis/interval.h"

#include <isl/aff.h>
#include <isl/set.h>
#include <isl/space.h>

typedef struct {
    Analyzer *analyzer;
    Variation variation;
} Model;

Model model_of(Analyzer *analyzer, const Region *region);

/* One visit to a scope: its iterators are the dimensions from `first` on, in a space of `dimensions`. */
typedef struct {
    const Scope *scope;
    StmtList loops;
    int first, dimensions;
} Visit;

/* The only visit in its space. This starts a new question, with a new allowance of isl's operations. */
Visit visit_of(Model *model, const Scope *scope);

/* The caller owns the results. `affine_value` gives NULL for what is not affine. */
isl_pw_aff *affine_value(Model *model, const Visit *visit, const Expr *expr);

/* Where `a op b` holds. Takes both. */
isl_set *affine_comparison(Operator op, isl_pw_aff *a, isl_pw_aff *b);

/* Clears `*exact` if it leaves something out. */
isl_set *affine_domain(Model *model, const Visit *visit, bool *exact);

/* Back to trees, from functions and sets of the parameters alone. These take their argument; NULL on failure. */
const Expr *value_expr(Model *model, isl_pw_aff *value);
const Expr *condition_expr(Model *model, isl_set *set);

#endif
