/* Questions about two accesses in one run of a statement. Their scopes reach up to the region's body. When isl cannot
 * decide, the answer is yes. */
#ifndef WHET_AST_ANALYSIS_PRECEDENCE_H
#define WHET_AST_ANALYSIS_PRECEDENCE_H

#include "ast/analysis/distance.h"

/* Whether they may touch the same element. */
bool may_meet_within(Analyzer *analyzer, const Region *region, const Stmt *stmt, const Access *a, const Access *b);

/* An access of `first` that may conflict with one of `second` at a lower point on their one axis; or NULL. `order`
 * compares their iterations of `loop`, which is around both. */
const Access *conflict_further_back(Analyzer *analyzer, const Region *region, const Stmt *loop, Operator order,
                                    Placed first, Placed second);

#endif
