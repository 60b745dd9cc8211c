/* A win needs the whole 95% interval of the gain above 1, which luck gives an equal challenger 2.5% of the time. A
 * promising duel gets more samples before that is asked, unless its interval is so far above 1 that luck hardly ever
 * puts it there. There are no further looks, each of which would give luck another chance. */
#include "autotune/tune/duel.h"

#include "autotune/measure/clock.h"
#include "autotune/measure/median.h"

#include <math.h>

/* The first pairs narrow the interval most. A few may take the whole allowance, and enough for the sign test twice the
 * usual time. */
enum { FEW_PAIRS = 3, USUAL_PAIRS = 40, SECOND_LOOK_FACTOR = 4 };

double duel_overtime(DuelTerms terms, double pair_seconds)
{
    double few = fmin(fmax(floor(terms.allowance / pair_seconds), DUEL_LEAST_PAIRS), FEW_PAIRS);
    double enough = fmin(floor(2 * terms.seconds / pair_seconds), MEDIAN_RANGE_COUNT);
    return fmax(fmax(few, enough) * pair_seconds - terms.seconds, 0);
}

SpeedupInterval duel_gain(const Interleaving *pair, bool by_energy)
{
    const Series *holder = &pair->series[DUEL_HOLDER], *challenger = &pair->series[DUEL_CHALLENGER];
    SpeedupInterval by_time = series_speedup(holder, challenger);
    if (!by_energy)
        return by_time;
    bool has_energies = holder->joules.count >= by_time.pairs && challenger->joules.count >= by_time.pairs;
    return ratio_interval(holder->joules.items, challenger->joules.items, has_energies ? by_time.pairs : 0);
}

/* Of the two medians, which one wild timing does not move. */
static double typical_gain(const Interleaving *pair, bool by_energy)
{
    Trial holder = pair->series[DUEL_HOLDER].trial, challenger = pair->series[DUEL_CHALLENGER].trial;
    return by_energy ? holder.joules / challenger.joules : holder.seconds / challenger.seconds;
}

bool duel_is_won(Interleaving *pair, DuelTerms terms)
{
    double end = clock_seconds() + terms.seconds;
    interleaving_sample(pair, (Rounds){DUEL_LEAST_PAIRS, FEW_PAIRS, terms.allowance});
    interleaving_sample(pair, (Rounds){0, MEDIAN_RANGE_COUNT, end + terms.seconds - clock_seconds()});
    interleaving_sample(pair, (Rounds){0, USUAL_PAIRS, end - clock_seconds()});
    SpeedupInterval gain = duel_gain(pair, terms.by_energy);
    if (terms.least_gain == 0 || gain.speedup < terms.least_gain)
        return false;
    bool is_expected = terms.expected_gain >= OBVIOUS_GAIN;
    if (gain.low * gain.low < gain.speedup && !(is_expected && gain.low > 1)) {
        interleaving_sample(pair, (Rounds){pair->rounds + 1, SECOND_LOOK_FACTOR * pair->rounds, terms.allowance});
        gain = duel_gain(pair, terms.by_energy);
    }
    if (gain.speedup < terms.least_gain)
        return false;
    /* A few slow pairs give an interval too wide to show even a large gain. */
    return gain.low > 1 || (is_expected && fmin(gain.speedup, typical_gain(pair, terms.by_energy)) >= OBVIOUS_GAIN);
}
