/* Divides a region into parts, each of which is a region of its own and can go to another device. What passes between
 * them lies in the host's memory. */
#ifndef WHET_AST_PASSES_PARTS_H
#define WHET_AST_PASSES_PARTS_H

#include "ast/passes/pass.h"

typedef struct {
    const Region *region; /* with the whole's prelude, and none of its assumptions */
    SymbolList arguments; /* what the whole calls each of the part's outer symbols */
    int begin, end;       /* its statements in the whole's body */
    int place;
    int wave; /* the parts of one wave are independent, and have different places. They rest on earlier waves alone */
} Part;

typedef struct {
    const Region *whole; /* means what the region does. Before the first part, it declares all that parts share */
    LIST(Part) parts;
} Division;

/* The loop that names each run of statements which can have a place of its own. */
StmtList placeable_nests(Arena *arena, const Region *region);

/* `places` has a number for each of those. Neighbours with the same one make one part, unless the earlier
 * could run beside a part that the later must wait for. */
Division divide_region(Pass *pass, const Region *region, const int *places);

#endif
