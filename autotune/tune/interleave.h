/* Fresh timings of several candidates, taken in turns so that a machine whose speed drifts treats them alike. */
#ifndef WHET_AUTOTUNE_TUNE_INTERLEAVE_H
#define WHET_AUTOTUNE_TUNE_INTERLEAVE_H

#include "autotune/measure/bench.h"
#include "autotune/tune/interval.h"

typedef LIST(double) SampleList;

/* One candidate's raw samples, one a round, until it fails. */
typedef struct {
    Trial trial; /* its status and errors, and the medians of its samples */
    SampleList seconds;
    SampleList joules; /* empty unless the bench has a meter */
} Series;

/* One sample of the candidate with this index. */
typedef Trial (*Sampler)(void *user, int candidate);

typedef struct {
    Arena *arena;
    Sampler sampler;
    void *user;
    int count;
    Series *series; /* one a candidate */
    int rounds;
    double round_seconds; /* of the last */
    bool interrupted;
    int *order;
    unsigned short random[3];
} Interleaving;

typedef struct {
    int least, most; /* rounds, with those already taken */
    double seconds;  /* between these bounds, no round starts that would end later than this from now */
} Rounds;

/* Builds and checks the candidates, and samples them. One whose `text` is NULL is the original in the user's own build;
 * if that was too slow to finish, its status is TRIAL_CUT_SHORT and it has no samples. */
Interleaving *interleave(Arena *arena, Bench *bench, const Candidate *candidates, int count, Rounds rounds);

/* How many times as long `base` takes as `other`; {0} if either has failed. */
SpeedupInterval series_speedup(const Series *base, const Series *other);

/* The steps of interleave(), for a caller that looks at the samples before it takes more. The candidates must last
 * until the end. */
Interleaving *interleaving_begin(Arena *arena, Bench *bench, const Candidate *candidates, int count);
void interleaving_sample(Interleaving *interleaving, Rounds rounds);
void interleaving_end(Interleaving *interleaving);

/* On any source of samples. It needs no end. */
Interleaving *interleaving_new(Arena *arena, Sampler sampler, void *user, int count, unsigned long seed);

#endif
