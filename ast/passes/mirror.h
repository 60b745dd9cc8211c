/* A transposed copy of an array that a nest reads down its columns, and may write meanwhile. */
#ifndef WHET_AST_PASSES_MIRROR_H
#define WHET_AST_PASSES_MIRROR_H

#include "ast/passes/pass.h"

/* whet/specializer.h says what whet_mirror does. `*reuse` becomes roughly the number of reads for each element that is
 * copied, at the tuned sizes. */
const Region *mirror_array(Pass *pass, const Region *region, const Symbol *iterator, const Symbol *array,
                           double *reuse);

#endif
