/* A region in higher precision: the yardstick for the errors of the original and of its variants. */
#ifndef WHET_AST_PASSES_PRECISION_H
#define WHET_AST_PASSES_PRECISION_H

#include "ast/passes/outlining.h"

/* Computes in double for float, and in long double for double. What the region stores and reads back keeps that
 * precision too. The result is for a backend alone. */
const Outline *raise_precision(Pass *pass, const Outline *outline);

#endif
