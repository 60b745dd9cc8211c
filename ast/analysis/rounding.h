/* Integer results must be the original's. Where a float decides one, a last bit could change it, so the function must
 * be tuned as under --math exact. */
#ifndef WHET_AST_ANALYSIS_ROUNDING_H
#define WHET_AST_ANALYSIS_ROUNDING_H

#include "ast/program.h"

/* Says where that may happen; the message is NULL if nowhere. `regions` are the program's, normalized. */
Remark floats_decide_integers(Arena *arena, const Program *program, RegionList regions);

#endif
