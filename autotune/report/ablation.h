/* What each pass gave to an entry's winner, measured by generating the winner again without it. */
#ifndef WHET_AUTOTUNE_REPORT_ABLATION_H
#define WHET_AUTOTUNE_REPORT_ABLATION_H

#include "autotune/record/standing.h"
#include "autotune/report/rerun.h"

typedef struct {
    const char *pass;
    const char *problem;  /* why there is no time; or NULL */
    double seconds;       /* of a call without the pass */
    Ratio slowdown;       /* how many times as long that is as the winner's */
    bool leaves_original; /* nothing is rewritten without it */
    StringList lost;      /* the other passes that then do nothing either */
} Contribution;

typedef struct {
    const char *absence;              /* why nothing was measured, as a sentence; or NULL */
    double seconds;                   /* the winner's, in the same race */
    LIST(Contribution) contributions; /* the largest first */
    StringList notes;
} Ablation;

/* The winner's other choices are kept, as far as they are still asked. */
Ablation ablate(Arena *arena, Machine *machine, const Entry *entry, Source source);

/* The passes that the entry names, each once, in the order of their first steps. */
StringList passes_of(Arena *arena, const Entry *entry);

#endif
