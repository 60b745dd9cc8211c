/* A time loop whose sweeps go back and forth between two fields, as in Jacobi's method. Each sweep sets one field
 * throughout the same box, from the other field at fixed distances and from arrays that the loop leaves alone. */
#ifndef WHET_AST_PASSES_ALTERNATION_H
#define WHET_AST_PASSES_ALTERNATION_H

#include "ast/passes/sweeps.h"

typedef struct {
    long along[MOST_AXES];
} Offset;

typedef LIST(Offset) OffsetList;

typedef struct {
    StmtList loops;     /* over the box, outermost first */
    const Stmt *work;   /* a block: what comes before the store, for one point */
    const Stmt *store;  /* at that point */
    const Expr *source; /* the field that it reads, as the element at point 0 */
    OffsetList reads;
} Relaxation;

typedef struct {
    const Symbol *round; /* the time loop's counter at the first sweep */
    long iterations;     /* of the time loop, that the sweeps make up */
    LIST(Relaxation) sweeps;
} Alternation;

/* The first `count` sweeps from any multiple of `iterations` on. `count` is even. Returns false after refusing. */
bool find_alternation(Pass *pass, const Stmt *time, int count, Alternation *found);

/* Whether the expression is an element of the sweep's source, and if so how far from the point. */
bool reads_source(Arena *arena, const Relaxation *sweep, const Expr *expr, Offset *offset);

/* -1 if it is not there. */
int offsets_index(OffsetList offsets, Offset offset);

#endif
