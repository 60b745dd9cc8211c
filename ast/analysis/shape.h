/* Recovers dimensions from flat subscripts: a[i*n + j] is not affine, but a[i][j] is, provided that 0 <= j < n. */
#ifndef WHET_AST_ANALYSIS_SHAPE_H
#define WHET_AST_ANALYSIS_SHAPE_H

#include "ast/analysis/analyzer.h"

/* Gives each outer and scratch array the dimensions that fit its subscripts at the tuned sizes, and adds to the
 * assumptions whatever it cannot prove about them. An array that no shape fits stays flat. */
const Region *recover_dimensions(Analyzer *analyzer, const Region *region);

/* The inner dimensions, innermost first, that the strides of a flat array's subscripts suggest. They may not fit. */
ExprList suggested_dimensions(Analyzer *analyzer, const Region *region, const Symbol *array);

#endif
