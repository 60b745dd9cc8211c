/* Which part of each array a region touches, as expressions that can be evaluated before it runs. */
#ifndef WHET_AST_ANALYSIS_FOOTPRINT_H
#define WHET_AST_ANALYSIS_FOOTPRINT_H

#include "ast/analysis/access.h"
#include "ast/analysis/analyzer.h"

typedef struct {
    const Symbol *array;
    bool read, written;

    /* Offsets in elements: every access lies in [begin, end), and begin >= end if there is none. Both are NULL when a
     * subscript has no known bound; `unbounded` is then such an element. */
    const Expr *begin, *end;
    const Expr *unbounded;
    Location location; /* of that element, or else of the first access */

    const Expr *rows; /* once an array with a table is inspected, the handle of its rows; offsets are a packed copy's */
    bool merged;      /* of its packed copy, only the bytes that change are to be stored */

    bool exact;       /* the first and last elements are certain to be accessed, so the whole range is valid memory */
    bool rough;       /* interval arithmetic gave an end, which no access need come near */
    bool overwritten; /* every element of the range is certain to be written, and none is read before it is */
} Footprint;

typedef LIST(Footprint) FootprintList;

/* For each STORAGE_OUTER and STORAGE_SCRATCH array that the region uses. The caller may change the list. */
FootprintList region_footprints(Analyzer *analyzer, const Region *region);

/* The same, but a STORAGE_OUTER array with more accesses counts as unbounded. */
FootprintList quick_footprints(Analyzer *analyzer, const Region *region, int most_accesses);

const Footprint *footprint_of(FootprintList footprints, const Symbol *array); /* or NULL */

/* Conditions on the region's parameters. Both are NULL if nothing is certain. */
typedef struct {
    const Expr *certain;  /* one of `evidence` is made */
    const Expr *suffices; /* that holds, or none of `uses` is made */
} Certainty;

Certainty access_certainty(Analyzer *analyzer, const Region *region, AccessList evidence, AccessList uses);

/* Whether `write` is certain to reach, at some time, every element that `read` may touch. */
bool access_covers(Analyzer *analyzer, const Region *region, const Access *write, const Access *read);

#endif
