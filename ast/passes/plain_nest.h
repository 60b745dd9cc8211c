/* For passes that leave the insides of a nest's sums as they are. */
#ifndef WHET_AST_PASSES_PLAIN_NEST_H
#define WHET_AST_PASSES_PLAIN_NEST_H

#include "ast/passes/pass.h"

/* Like find_unscheduled_loop, but innermost loops that set only variables may have partial results, as the two halves
 * of a search do. */
const Stmt *find_loop_around_sums(Pass *pass, const Region *region, const Symbol *iterator);

#endif
