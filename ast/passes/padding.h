/* A loop whose length changes from run to run costs one wrong guess of the processor's, and its remainder another. So
 * the last vector is always whole: its spare lanes repeat the last iteration, and their terms are dropped. */
#ifndef WHET_AST_PASSES_PADDING_H
#define WHET_AST_PASSES_PADDING_H

#include "ast/passes/pass.h"

/* See whet_pad. `last` is a new iterator, for the loop over the last group. */
const Region *pad_reduction(Pass *pass, const Region *region, const Symbol *iterator, int group, const Symbol *last);

#endif
