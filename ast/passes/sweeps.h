/* The body of a time loop as sweeps over one space: where each lies in it, and how far each must lag behind the others
 * for no dependence to point backwards. */
#ifndef WHET_AST_PASSES_SWEEPS_H
#define WHET_AST_PASSES_SWEEPS_H

#include "ast/passes/pass.h"

enum { MOST_AXES = 3 };

/* Dependences are followed towards both ends of each axis. */
typedef enum { BEHIND, AHEAD, SIDES } Side;

/* A nest, or a store to one element. */
typedef struct {
    const Stmt *stmt;
    const Stmt *loops[MOST_AXES]; /* NULL along an axis on which it stays in one place, as a border does */
    const Expr *point[MOST_AXES]; /* the loop's iterator, or that place */
    long shifts[MOST_AXES][SIDES];
} Sweep;

/* With `margin = slope * step + shift`, neither `point + margin[BEHIND]` falls along any dependence, nor does
 * `point - margin[AHEAD]` rise along one on the first axis. Slopes and shifts are not negative. That still holds
 * if the places of sweeps that have no loop along an axis are clamped to a range around all the loops. */
typedef struct {
    const Region *region; /* loops that set several borders have been taken apart */
    const Stmt *time;
    LIST(Sweep) sweeps;
    int rank, deepest; /* the number of axes, and the sweep that they are taken from */
    long slopes[MOST_AXES][SIDES];
} Sweeps;

/* With as many axes as the dependences allow. Returns NULL after refusing if that is none. */
const Sweeps *find_sweeps(Pass *pass, const Region *region, const Symbol *iterator);

#endif
