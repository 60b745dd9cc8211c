/* The passes that move work out of the loops that repeat it: factorization.c and tabulation.c. whet/specializer.h says
 * what they do. With `shared`, every new array is scratch memory. `*elements` becomes their total length at the tuned
 * sizes. */
#ifndef WHET_AST_PASSES_FACTORIZATION_H
#define WHET_AST_PASSES_FACTORIZATION_H

#include "ast/passes/pass.h"

const Region *sum_first(Pass *pass, const Region *region, const Symbol *iterator, int dimensions, bool shared,
                        double *elements);
const Region *tabulate_calls(Pass *pass, const Region *region, const Symbol *iterator, bool shared, double *elements);

#endif
