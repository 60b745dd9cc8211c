/* The iterations in which two accesses touch the same element, as a set of isl's. Private to the analyses. */
#ifndef WHET_AST_ANALYSIS_MEETING_H
#define WHET_AST_ANALYSIS_MEETING_H

#include "ast/analysis/affine.h"

/* How the first access's iteration of a loop compares with the second's: OP_LESS, OP_GREATER and so on. */
typedef struct {
    const Stmt *loop;
    Operator order;
    long window; /* unless 0, the second is fewer than this many iterations after the first */
} Direction;

typedef LIST(Direction) DirectionList;

/* One space for the iterators around `a`, and then those around `b`. */
void visit_both(Model *model, const Access *a, const Access *b, Visit visits[2]);

/* In that space. The caller owns it. */
isl_set *meetings(Model *model, const Access *a, const Access *b, DirectionList directions);

bool may_meet(Model *model, const Access *a, const Access *b, DirectionList directions);

/* Whether they are accesses to one array, and not both reads. */
bool may_conflict(const Access *a, const Access *b);

#endif
