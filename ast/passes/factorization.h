/* Sum factorization. whet/specializer.h says what it does. */
#ifndef WHET_AST_PASSES_FACTORIZATION_H
#define WHET_AST_PASSES_FACTORIZATION_H

#include "ast/passes/pass.h"

/* With `shared`, every new array is scratch memory. Sets `*elements` to their total length at the tuned sizes. */
const Region *sum_first(Pass *pass, const Region *region, const Symbol *iterator, int dimensions, bool shared,
                        double *elements);

#endif
