/* Whether `x[column[at]]` overlaps what a region writes is known only once every subscript has been read. An inspection
 * before the region fetches them all from memory a second time. But a loop that stores only to a draft of its results
 * can run first: each tile's subscripts are inspected while they are still in the cache, and the draft is copied out if
 * nothing overlapped. Otherwise it has read stale numbers, which steered nothing, and has changed nothing. */
#ifndef WHET_AST_PASSES_DRAFT_H
#define WHET_AST_PASSES_DRAFT_H

#include "ast/analysis/footprint.h"
#include "ast/passes/pass.h"

/* The inspection of one array that is gathered from. */
typedef struct {
    const Symbol *array;
    StmtList start;    /* declares its extremes */
    const Stmt *notes; /* a loop with the bounds of the drafting one, which moves them */
    const Expr *apart; /* after all its iterations: the array overlaps no result */
} LateInspection;

typedef struct {
    const Symbol *iterator; /* of the loop */
    ExprList results;       /* the elements that an iteration stores */
    LIST(LateInspection) inspections;
} Draft;

/* See whet_draft_results. It only sets `schedule.draft`. */
const Region *draft_results(Pass *pass, const Region *region, const Symbol *iterator, int tile);

/* NULL if no loop asks for a draft, or if later passes have ruled it out. The inspections then come first. */
const Draft *plan_draft(const Pass *pass, const Region *original, const Region *scheduled);

bool is_inspected_late(const Draft *draft, const Symbol *array); /* `draft` may be NULL */

/* For the CPU, before threads are lowered. `*kept` becomes a variable of the prelude, which after the body says whether
 * the results were stored. */
const Region *lower_draft(Pass *pass, const Region *region, const Draft *draft, const Expr **kept);

#endif
