/* Whether a challenger is better than the holder of a title, by timings that played no part in choosing it. */
#ifndef WHET_AUTOTUNE_TUNE_DUEL_H
#define WHET_AUTOTUNE_TUNE_DUEL_H

#include "autotune/tune/interleave.h"

/* The candidates of a duel's interleaving. */
enum { DUEL_HOLDER, DUEL_CHALLENGER, DUEL_COUNT };

/* So many pairs are taken in any case. */
enum { DUEL_LEAST_PAIRS = 2 };

/* A gain that noise does not fake twice in a row. */
#define OBVIOUS_GAIN 1.5

typedef struct {
    double seconds;   /* about how long it should take */
    double allowance; /* how long it may take if calls are slow; and as long again if it is close */
    bool by_energy;
    double least_gain;    /* the holder's cost over the challenger's that is a win; 0 if only an interval is wanted */
    double expected_gain; /* by earlier timings */
} DuelTerms;

/* Takes the samples. A challenger that is no better than the holder wins less than 5% of duels, and none wins unless
 * both have given their samples. */
bool duel_is_won(Interleaving *pair, DuelTerms terms);

/* About how much longer than `terms.seconds` that takes, if a pair of timings takes `pair_seconds`. */
double duel_overtime(DuelTerms terms, double pair_seconds);

/* The holder's time or energy over the challenger's; {0} if either has failed. */
SpeedupInterval duel_gain(const Interleaving *pair, bool by_energy);

#endif
