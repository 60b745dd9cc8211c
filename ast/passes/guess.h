/* Where `counts[key[i]]++` reaches is known only once every key has been read, and an inspection reads them all a
 * second time. But bins are mostly few, and start at 0. So a shortcut accumulates into a window of scratch memory, and
 * notes the highest bin. If the window held them all, it does what the region did before the loop, folds the window
 * into the bins, and does the rest. Otherwise it has changed nothing, and the scheduled region runs, with its
 * inspection. */
#ifndef WHET_AST_PASSES_GUESS_H
#define WHET_AST_PASSES_GUESS_H

#include "ast/passes/pass.h"

/* See whet_guess_bins. It only sets the `guess` of `region`, which was made from `original`. */
const Region *guess_bins(Pass *pass, const Region *original, const Region *region, const Symbol *iterator, int count);

typedef struct {
    const Region *region; /* scheduled. It equals the original only if no array that it writes overlaps another */
    const Stmt *loop;     /* the one that counts, before it was scheduled */
    const Expr *kept;     /* after its body: the guess was right */
} Shortcut;

/* The region is NULL if `scheduled` asks for no guess, or if its loop cannot be scheduled. */
Shortcut plan_shortcut(const Pass *pass, const Region *original, const Region *scheduled);

#endif
