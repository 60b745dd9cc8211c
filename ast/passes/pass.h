/* What passes share. A pass returns a new region; or NULL, with the reason in `refusal`. */
#ifndef WHET_AST_PASSES_PASS_H
#define WHET_AST_PASSES_PASS_H

#include "ast/analysis/analyzer.h"

typedef struct {
    Arena *arena;
    Analyzer *analyzer;
    bool exact; /* floating-point results must keep their bits */
    Remark refusal;
    bool deterministic; /* no result may depend on the number of threads, or on an address */
} Pass;

/* Records the reason, and returns NULL. */
const Region *refuse(Pass *pass, Location location, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* A shallow copy, for the caller to change. */
Region *region_copy(Pass *pass, const Region *region);
Region *region_with_body(Pass *pass, const Region *region, const Stmt *body);

/* The region with `replacement`, which may be NULL or a block, in the place of the node `old`. */
Region *region_replace(Pass *pass, const Region *region, const Stmt *old, const Stmt *replacement);

/* The region without the scratch arrays that nothing uses any more. */
Region *region_without_unused(Pass *pass, const Region *region);

/* The block that has `stmt`, a node of the region, among its statements. */
const Stmt *enclosing_block(Pass *pass, const Region *region, const Stmt *stmt);

/* The loop with this iterator; refuses if an earlier pass removed it. */
const Stmt *find_loop(Pass *pass, const Region *region, const Symbol *iterator);

/* A copy that can stand beside the original: it shares no statement with it, and its loops' labels end in the suffix:
 * `i.head`, and `j.in_head` for a loop inside it.
 */
const Stmt *labelled_copy(Arena *arena, const Stmt *stmt, const char *suffix);

/* The iterator's value in the last iteration, if there is one. */
const Expr *last_iteration(Arena *arena, const Stmt *loop);

/* `stmt`, under the condition that the loop runs at all. */
const Stmt *if_loop_runs(Arena *arena, const Stmt *loop, const Stmt *stmt);

/* A schedule is checked against the loops as they stand, so a pass that moves loops must come before it. Returns false
 * after refusing if anything in `stmt` has one. */
bool require_unscheduled(Pass *pass, const Stmt *stmt);

/* The later parts of a loop that ends itself would idle on to its bound. Returns false after refusing such a loop. */
bool require_full_count(Pass *pass, const Stmt *loop);

/* The loop with this iterator; refuses if it is gone, or if anything in or around it has a schedule. */
const Stmt *find_unscheduled_loop(Pass *pass, const Region *region, const Symbol *iterator);

#endif
