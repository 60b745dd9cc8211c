/* Counts the combinations of answers in a space that shows itself only as variants are generated. */
#ifndef WHET_AUTOTUNE_SEARCH_CENSUS_H
#define WHET_AUTOTUNE_SEARCH_CENSUS_H

#include "autotune/search/space.h"

typedef struct Census Census;

/* What to generate next: these answers, and for any further choice its default, or with a `draw` a random value. */
typedef struct {
    AnswerList answers;
    unsigned long draw;
} Probe;

typedef struct {
    double legal, refused; /* combinations that give a variant, and those that do not */
    int probes;            /* that came back */
    int lost;              /* places where none came back, behind which nothing is counted */
    bool complete;         /* every combination has been probed, so the counts are no estimates */
} Headcount;

Census *census_new(Arena *arena, AnswerList pins, unsigned long seed);

/* The first asks for the defaults, and none leads where an earlier one did. Returns false when none is left. Call one
 * of the next two before the next probe. */
bool census_next(Census *census, Arena *scratch, Probe *probe);

/* What the probe asked, which is copied, and whether it gave a variant. Returns whether that counts: one that breaks a
 * pin does not. */
bool census_add(Census *census, ChoiceList choices, bool legal);

/* It never came back. Unless this is `final`, other answers are tried from the same place. */
void census_miss(Census *census, bool final);

Headcount census_count(const Census *census);

/* A point for each probe. The score of a legal one has OUTCOME_ROUGH, and no times. */
const Space *census_space(const Census *census);

#endif
