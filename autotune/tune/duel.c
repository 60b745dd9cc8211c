/* A win needs the whole 95% interval of the gain above 1, which luck gives an equal challenger 2.5% of the time at
 * most. A promising duel that falls short of that gets more samples, but only once, so the two looks stay within 5%. */
#include "autotune/tune/duel.h"

#include "autotune/measure/clock.h"

enum { USUAL_PAIRS = 40, SECOND_LOOK_FACTOR = 4 };

SpeedupInterval duel_gain(const Interleaving *pair, bool by_energy)
{
    const Series *holder = &pair->series[DUEL_HOLDER], *challenger = &pair->series[DUEL_CHALLENGER];
    SpeedupInterval by_time = series_speedup(holder, challenger);
    if (!by_energy)
        return by_time;
    bool has_energies = holder->joules.count >= by_time.pairs && challenger->joules.count >= by_time.pairs;
    return ratio_interval(holder->joules.items, challenger->joules.items, has_energies ? by_time.pairs : 0);
}

bool duel_is_won(Interleaving *pair, DuelTerms terms)
{
    double end = clock_seconds() + terms.seconds;
    interleaving_sample(pair, (Rounds){DUEL_LEAST_PAIRS, DUEL_FEW_PAIRS, terms.allowance});
    interleaving_sample(pair, (Rounds){0, USUAL_PAIRS, end - clock_seconds()});
    SpeedupInterval gain = duel_gain(pair, terms.by_energy);
    if (terms.least_gain == 0 || gain.speedup < terms.least_gain)
        return false;
    if (gain.low <= 1) {
        interleaving_sample(pair, (Rounds){pair->rounds + 1, SECOND_LOOK_FACTOR * pair->rounds, terms.allowance});
        gain = duel_gain(pair, terms.by_energy);
    }
    /* A few slow pairs give an interval too wide to show even a large gain. */
    bool obvious = gain.speedup >= OBVIOUS_GAIN && terms.expected_gain >= OBVIOUS_GAIN;
    return gain.speedup >= terms.least_gain && (gain.low > 1 || obvious);
}
