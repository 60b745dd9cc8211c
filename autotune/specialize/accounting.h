/* Works out the accounts of a variant's loops. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_ACCOUNTING_H
#define WHET_AUTOTUNE_SPECIALIZE_ACCOUNTING_H

#include "ast/passes/pass.h"
#include "autotune/specialize/generate.h"

/* One region's way through the pipeline. */
typedef struct {
    const Region *normalized;
    const Region *scheduled; /* NULL if it stays as written */
    StepList steps;
    Remark obstacle; /* with a message if it cannot be outlined */
} RegionHistory;

/* `histories` has one for each of the program's regions. The loops come in the order of the function's text. */
AccountList account_for_loops(Pass *pass, const Program *program, const RegionHistory *histories);

#endif
