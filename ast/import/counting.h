/* Finds the counter of a loop that has been lowered piece by piece, and rebuilds the loop around an iterator. */
#ifndef WHET_AST_IMPORT_COUNTING_H
#define WHET_AST_IMPORT_COUNTING_H

#include "ast/import/lower.h"

/* while (condition) body */
typedef struct {
    const Node *node;
    const Expr *condition;
    StmtList body;
    SymbolList changed; /* by the body */
    int first;          /* the index of the first emitted statement that belongs to the loop's header */
    bool ends_early;    /* sketch: a jump out of it was dropped */
} Loop;

/* A variable that each iteration moves by the same amount. */
typedef struct {
    const Symbol *symbol;
    const Expr *step; /* TYPE_I64 */
    bool wraps;       /* C defines its overflow */
    int updates;
} Induction;

/* The counter runs from `start` toward `limit`, which it does not reach. */
typedef struct {
    Induction counter;
    bool downward;
    const Expr *start; /* in the counter's type */
    const Expr *limit; /* TYPE_I64 */
    const Expr *guard; /* the loop's condition on entry, where the two ends alone do not say whether it runs */
    bool modular;      /* the ends may lie beyond LONG_MAX, so only their distance counts */
    bool is_ordered;   /* the test is the same as to compare the counter with `limit`, in the type `order` */
    Scalar order;
} Range;

/* induction.c */

bool find_induction(Lowering *lowering, const Loop *loop, const Symbol *symbol, Induction *induction);

/* What a statement adds to the variable, as TYPE_I64; NULL if it does anything else. */
const Expr *increment_of(Lowering *lowering, const Stmt *statement, const Symbol *symbol, bool *wraps);

/* Drops the variable's updates from the body, and computes it from `value`, a TYPE_I64, where it is used. */
void replace_induction(Lowering *lowering, Loop *loop, const Induction *induction, const Expr *value, bool is_exact);

/* The value of the variable where the loop starts: the expression that was last assigned to it, or else itself. */
const Expr *starting_value(Lowering *lowering, const Loop *loop, const Symbol *symbol);

bool is_invariant(const Lowering *lowering, const Loop *loop, const Expr *expr);

/* Whether it is known to lie between 0 and LONG_MAX. */
bool is_natural(const Lowering *lowering, const Expr *expr);

/* range.c */

/* Returns NULL, or why `test`, the loop's condition, gives no range. In a sketch it may move a part of the condition
 * into the body. */
const char *find_range(Lowering *lowering, Loop *loop, const Expr *test, Range *range);

/* exits.c */

/* The ways out of a loop, other than by its condition. */
typedef struct {
    Exit on_break, on_return;
    const Symbol *going; /* 0 once the loop has ended */
} Leaving;

Leaving leaving_new(Lowering *lowering);
bool has_exits(const Leaving *leaving);

/* The body, in which each jump out of the loop clears `going` and then jumps to `next`. */
StmtList redirect_exits(Lowering *lowering, const Leaving *leaving, Exit *next, StmtList body);

/* For any loop. Its body is without `step`; `effects` are those of its condition. */
void emit_flagged_loop(Lowering *lowering, Loop loop, const Leaving *leaving, StmtList effects, StmtList step);

/* counting.c */

/* Emits the loop as a STMT_FOR and returns NULL; or emits nothing and returns why it is not a counted one. */
const char *emit_counted_loop(Lowering *lowering, Loop loop);

/* Whether code after the loop may read the symbol's value. */
bool is_read_later(const Lowering *lowering, const Node *loop, const Symbol *symbol);

#endif
