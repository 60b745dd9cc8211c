/* From a schedule back to a tree. */
#ifndef WHET_AUTOTUNE_SCHEDULE_REBUILD_H
#define WHET_AUTOTUNE_SCHEDULE_REBUILD_H

#include "autotune/schedule/constraints.h"

typedef struct {
    const Region *region;
    SymbolList iterators; /* of all the loops in the place of the nest */
    TagList tags;         /* with one for each further entry of a tagged loop */
} Rebuilt;

/* The moves must be a schedule of the problem. No tag is applied yet. */
Rebuilt rebuild_nest(Pass *pass, const Nest *nest, const Problem *problem, TagList tags, MoveList moves);

#endif
