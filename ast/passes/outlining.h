/* Outlining: a region becomes a function of its own, which first tests all that its tree assumes. */
#ifndef WHET_AST_PASSES_OUTLINING_H
#define WHET_AST_PASSES_OUTLINING_H

#include "ast/analysis/footprint.h"
#include "ast/passes/draft.h"

typedef struct Outline {
    const char *name;         /* of the function */
    const Region *region;     /* scheduled, and not yet lowered; each scratch array has all its dimensions */
    FootprintList footprints; /* all bounded, but for those that `draft` inspects */
    ExprList guards;          /* over outer symbols and the prelude; to be tested in order */
    SymbolList in_place;      /* arrays that the guards allow to be the same array as another */
    SymbolList results;       /* outer scalars that the region assigns */
    bool exact;               /* floating-point results must keep their bits */
    bool unfused;             /* no compiler for the host may fuse a multiplication with an addition */
    bool has_rows;            /* the prelude inspects an array that has a table */

    const Region *original;            /* as it was normalized */
    FootprintList original_footprints; /* bounded likewise */

    const Draft *draft; /* on the CPU, the inspections that are not in the prelude; or NULL */

    const struct Outline *shortcut; /* on the CPU, a function to try first: see ast/passes/guess.h; or NULL */
    const Expr *kept;               /* for a shortcut or a lowered draft, whether the body did the work; or NULL */
} Outline;

/* `original` is the normalized region that `scheduled` was made from. `on_copies` says that the function will work on
 * copies of the arrays, as a device does, which needs exact footprints. Returns NULL after refusing. */
const Outline *outline_region(Pass *pass, const Region *original, const Region *scheduled, const char *name,
                              bool on_copies);

#endif
