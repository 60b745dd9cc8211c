/* Loops that swap their pointers, as a simulation does with its old and new fields. The body is lowered once for each
 * turn until the pointers are back where they began, and each iteration runs the copy whose turn it is. */
#ifndef WHET_AST_IMPORT_ROTATION_H
#define WHET_AST_IMPORT_ROTATION_H

#include "ast/import/lower.h"

/* `target = source`, or such a declaration, which every iteration makes. */
typedef struct {
    const Node *node, *source;
    const Node *target; /* a reference, or the declaration */
} PointerCopy;

typedef struct Rotation {
    struct Rotation *outer;
    const Node *loop;
    LIST(PointerCopy) copies;
    NodeList carried;   /* a reference to each pointer that one iteration hands to the next */
    bool is_used_later; /* one of those is */
    int period;
    const Symbol *turn; /* stands for the iteration's turn until the loop has an iterator */
} Rotation;

/* NULL unless the loop swaps pointers in a way that can be modelled. Otherwise the caller lowers the body `period`
 * times, and calls end_rotation once the loop is emitted. `first` is the index of the loop's first statement. */
Rotation *begin_rotation(Lowering *lowering, const Node *loop);
StmtList in_turns(Lowering *lowering, const Rotation *rotation, const StmtList *bodies);
void end_rotation(Lowering *lowering, const Rotation *rotation, int first);

enum { LONGEST_PERIOD = 4 };

/* Carries out an assignment or a declaration if it is one of those copies, and returns whether it is. */
bool rotate_pointer(Lowering *lowering, const Node *node);

/* Whether the run changes the pointer only by a rotation that ends it, and that later code is told of. */
bool is_handed_on(const Lowering *lowering, const Variable *variable);

#endif
