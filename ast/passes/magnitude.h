/* Bounds and tests that a pass builds add and subtract values that the user only compared. Those may be anything: a
 * limit of LONG_MAX means "none". */
#ifndef WHET_AST_PASSES_MAGNITUDE_H
#define WHET_AST_PASSES_MAGNITUDE_H

#include "ast/passes/pass.h"

/* The region, with the assumption that the terms of `expr` are far from overflowing. Those of the loop's own bounds
 * are taken to be. NULL, with no refusal, if that cannot be tested before the region or is not so at the tuned sizes.
 */
const Region *assume_moderate(Pass *pass, const Region *region, const Stmt *loop, const Expr *expr);

#endif
