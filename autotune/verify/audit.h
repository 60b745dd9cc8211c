/* Checks specializers on one function: random variants that use them, each against the original at many sizes. It
 * ends at the first failure. It times nothing, prints nothing and writes nothing. */
#ifndef WHET_AUTOTUNE_VERIFY_AUDIT_H
#define WHET_AUTOTUNE_VERIFY_AUDIT_H

#include "autotune/tune/tune.h"

typedef struct {
    const char *name;
    int variants;         /* that used it, and passed */
    const char *idleness; /* with none: why, to follow its name */
} Usage;

typedef LIST(Usage) UsageList;

typedef struct {
    const char *kind; /* a trial's status, or "specializer" for a fault in generating */
    const char *message;
    const Device *device;
    AnswerList answers;   /* enough to give that variant again */
    const long *integers; /* sizes that are enough to show it; or NULL */
    StringList specializers, claims;
} Counterexample;

typedef struct {
    TuneStatus status; /* TUNE_DONE also with a counterexample */
    const char *error; /* with TUNE_BAD_INPUT and TUNE_FAILED */
    UsageList usage;
    int variants, checks; /* that passed */
    int set_aside;        /* variants that fell back to the original or, with no claim, rounded too much */
    StringList notes;
    const Counterexample *counterexample;
} Audit;

/* It reads the request as tune() does, but for what concerns timing, the search and the record. `evaluations` counts
 * for each device. `at` has the only sizes to check at, or is NULL. */
Audit audit(Arena *arena, const TuneRequest *request, StringList specializers, const long *at);

#endif
