/* Whether a region is safe to run on wrong numbers. */
#ifndef WHET_AST_ANALYSIS_STEERING_H
#define WHET_AST_ANALYSIS_STEERING_H

#include "ast/program.h"

/* Whether the array's contents may decide which elements are accessed, which statements run, or whether an integer
 * division faults. If not, they only flow into the values that are stored. */
bool steers_accesses(Arena *arena, const Region *region, const Symbol *array);

#endif
