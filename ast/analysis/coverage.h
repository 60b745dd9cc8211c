/* Exactly which elements of an array some accesses reach, for a pass that is to touch them at another time. The
 * accesses are to one array, and their scopes reach up to the region's body. */
#ifndef WHET_AST_ANALYSIS_COVERAGE_H
#define WHET_AST_ANALYSIS_COVERAGE_H

#include "ast/analysis/access.h"
#include "ast/analysis/analyzer.h"

/* Both ends are included, and mean nothing unless `any` holds. All are NULL if they are not known. */
typedef struct {
    const Expr *any, *first, *last;
} SubscriptRange;

/* Of one subscript, in terms of the region's parameters. It may start a little early. */
SubscriptRange subscript_range(Analyzer *analyzer, const Region *region, AccessList accesses, int dimension);

/* The bounds of a nest that visits those elements and no others: a range for each subscript, in terms of the
 * `iterators` of those before it. Returns false if there is no such nest. */
bool scan_elements(Analyzer *analyzer, const Region *region, AccessList accesses, const Symbol *const *iterators,
                   SubscriptRange *ranges);

/* Whether the region is sure to touch, at some time, every element that the access may. So they exist. */
bool is_touched_anyway(Analyzer *analyzer, const Region *region, const Access *access);

#endif
