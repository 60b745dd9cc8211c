/* Which accesses may touch the same element, and in which iterations. Different arrays never overlap: the guards see
 * to that. When isl cannot decide, there is a dependence. */
#ifndef WHET_AST_ANALYSIS_DEPENDENCE_H
#define WHET_AST_ANALYSIS_DEPENDENCE_H

#include "ast/analysis/access.h"
#include "ast/analysis/analyzer.h"

typedef struct {
    const Symbol *symbol; /* NULL: there is none */
    Location location;
    const char *description; /* "`u[i][j]` is written here and read as `u[i][j - 1]`" */
} Dependence;

/* Between two different iterations of `loop`, through anything but the `ignored` symbols. */
Dependence carried_dependence(Analyzer *analyzer, const Region *region, const Stmt *loop, SymbolList ignored);

/* One that would be reversed if that many iterations of an innermost loop ran statement by statement, each statement
 * reading before it writes: from an access to one that stands before it in the text, in a later iteration. */
Dependence lockstep_dependence(Analyzer *analyzer, const Region *region, const Stmt *loop, int iterations);

/* From one statement of the loop's body to another, or the same, in a later iteration. */
Dependence dependence_across(Analyzer *analyzer, const Region *region, const Stmt *loop, const Stmt *earlier,
                             const Stmt *later);

/* Whether an access in the loop may conflict with one of the others, where `its iteration order theirs` holds. The
 * scopes must reach up to the region's body. */
bool is_revisited(Analyzer *analyzer, const Region *region, const Stmt *loop, const Access *access, AccessList others,
                  Operator order);

/* Between two runs of statements from one block of the region, in the same iteration of all the loops around them. */
Dependence dependence_between(Analyzer *analyzer, const Region *region, StmtList first, StmtList second);

/* Between the first `count` statements of a loop's body, and the others in an earlier iteration. These are what keeps
 * the loop from being two. Variables that the body declares do not count. */
Dependence backward_dependence(Analyzer *analyzer, const Region *region, const Stmt *loop, int count);

/* One that swapping a perfect loop with the loop inside it would reverse. */
Dependence interchange_dependence(Analyzer *analyzer, const Region *region, const Stmt *outer);

/* Whether the region, as scheduled, gives the same result when `input`, which it only reads, is the array `output`. */
bool works_in_place(Analyzer *analyzer, const Region *region, const Symbol *input, const Symbol *output);

#endif
