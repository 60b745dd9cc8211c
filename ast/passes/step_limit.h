/* Keeps the steps of the loops that passes make far from overflow, whatever sizes they are asked for. */
#ifndef WHET_AST_PASSES_STEP_LIMIT_H
#define WHET_AST_PASSES_STEP_LIMIT_H

#include "ast/tree.h"

/* In a work-group, on any device. */
enum { MOST_ITEMS = 1 << 16 };

/* Whether so many iterations, at least one, can be one step of a new loop, with room in 64 bits for a schedule on it.
 */
static inline bool is_moderate_span(const Stmt *loop, long iterations)
{
    return iterations >= 1 && iterations <= (1L << 40) / loop->loop.step;
}

#endif
