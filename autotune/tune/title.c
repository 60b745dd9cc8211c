/* Who holds the title on a device: the stored winner if there is one, and otherwise the original. The race only names a
 * challenger. Its lead there was chosen from among several, so it must show it again in a duel, and the duel with the
 * original gives the figures that are reported. */
#include "autotune/measure/clock.h"
#include "autotune/tune/duel.h"
#include "autotune/tune/run.h"

#include <math.h>

/* To replace a stored winner takes more than to beat the original, since it changes a file that people review. */
static const double CLEAR_SUCCESSION = 0.95;

/* A pooled error must be below this share of another to count as less. */
static const double CLEARLY_ACCURATE = 0.9;

/* What a duel of slow calls may take: of the budget, with none, at least, and after an interrupt. */
static const double ALLOWED_SHARE = 0.08, UNLIMITED_ALLOWANCE = 30, LEAST_ALLOWANCE = 0.5;
static const double SHORTEST_DUEL = 0.2;
static const double MOST_OVERTIME = 0.25; /* of the budget */

typedef struct {
    const Finalist *holder, *challenger;
    double clear; /* the share of the holder's cost that the challenger must stay below */
    int bias;     /* above 0 if the challenger wins whatever the times, and below 0 if the holder does */

    bool challenger_won;
    const Interleaving *pair; /* NULL if the race had to do */
} Bout;

static DuelTerms terms_for(const Run *run, const Contest *contest)
{
    double budget = run->request->budget;
    DuelTerms terms = {SHORTEST_DUEL, LEAST_ALLOWANCE, .by_energy = run->request->meter != NULL};
    if (run->interrupted || !is_in_the_running(run, contest))
        return terms;
    terms.seconds = fmax(DUELLING_SHARE * (budget > 0 ? budget : run_spent(run)) / run->contests.count, SHORTEST_DUEL);
    terms.allowance = budget > 0 ? fmax(ALLOWED_SHARE * budget, LEAST_ALLOWANCE) : UNLIMITED_ALLOWANCE;
    return terms;
}

static double pair_seconds(const Run *run, double one, double other)
{
    double window = run->request->meter ? meter_window(run->request->meter) : 0;
    return fmax(one, window) + fmax(other, window);
}

/* A duel of slow calls is not worth its time where the race has left no doubt. */
static bool is_worth_a_duel(DuelTerms terms, double seconds)
{
    bool in_doubt =
        terms.least_gain > 0 && terms.expected_gain >= terms.least_gain && terms.expected_gain < OBVIOUS_GAIN;
    return in_doubt || (double)DUEL_LEAST_PAIRS * seconds <= terms.allowance;
}

double duels_overtime(const Run *run)
{
    Baseline baseline = run_baseline(run);
    double overtime = 0;
    FOR_EACH (contest, run->contests) {
        const Point *leader = space_leader(&contest->search->space);
        if (!leader || baseline.lower_bound)
            continue;
        DuelTerms terms = terms_for(run, contest);
        terms.least_gain = run->request->forced ? 0 : 1 / CLEAR_WIN;
        terms.expected_gain = baseline.seconds / score_seconds(leader->score);
        double pair = pair_seconds(run, baseline.seconds, contender_seconds(run, leader->score->variant));
        if (is_worth_a_duel(terms, pair))
            overtime += duel_overtime(terms, pair);
    }
    return fmin(overtime, MOST_OVERTIME * run->request->budget);
}

static double mean_of(SampleList samples)
{
    double mean = 0;
    FOR_EACH (sample, samples)
        mean += *sample / samples.count;
    return mean;
}

static TitleEnding note_duel(Run *run, Contest *contest, const Bout *bout, double cost)
{
    TitleEnding ending = TITLE_SETTLED;
    const Finalist *sides[] = {[DUEL_HOLDER] = bout->holder, [DUEL_CHALLENGER] = bout->challenger};
    for (int side = 0; side < DUEL_COUNT; side++) {
        Trial trial = bout->pair->series[side].trial;
        if (!sides[side]->contender)
            continue;
        run_note_final(run, contest, "race", sides[side]->contender, trial, cost / 2);
        sides[side]->contender->final_seconds = mean_of(bout->pair->series[side].seconds);
        if (trial.status != TRIAL_OK)
            ending = TITLE_FORFEITED;
    }
    return ending;
}

static TitleEnding fight(Run *run, Contest *contest, Bout *bout)
{
    const Finalist *holder = bout->holder, *challenger = bout->challenger;
    DuelTerms terms = terms_for(run, contest);
    terms.expected_gain = run_cost(run, holder->trial) / run_cost(run, challenger->trial);
    bout->challenger_won = bout->bias ? bout->bias > 0 : terms.expected_gain * bout->clear > 1;
    terms.least_gain = bout->challenger_won && !bout->bias ? 1 / bout->clear : 0;

    bool has_original = !holder->contender || !challenger->contender;
    bool needs_interval = has_original && (bout->challenger_won ? challenger : holder)->contender;
    if ((terms.least_gain == 0 && !needs_interval) || (has_original && run_baseline(run).lower_bound) ||
        !is_worth_a_duel(terms, pair_seconds(run, holder->trial.seconds, challenger->trial.seconds)))
        return TITLE_SETTLED;

    run_report(run, EVENT_STAGE, contest, has_original ? "measuring the gain" : "racing the stored winner");
    double began = clock_seconds();
    Candidate candidates[] = {[DUEL_HOLDER] = candidate_of(contest, holder->contender),
                              [DUEL_CHALLENGER] = candidate_of(contest, challenger->contender)};
    Interleaving *pair = run_interleaving_begin(run, candidates, DUEL_COUNT);
    bool won = duel_is_won(pair, terms);
    run_interleaving_end(run, pair);
    if (pair->interrupted)
        return TITLE_INTERRUPTED;
    bout->pair = pair;
    TitleEnding ending = note_duel(run, contest, bout, clock_seconds() - began);
    if (!duel_gain(pair, false).pairs)
        bout->pair = NULL;
    else if (terms.least_gain > 0)
        bout->challenger_won = won;
    return ending;
}

/* A bout whose holder is the stored winner. */
static TitleEnding defend(Run *run, Contest *contest, Bout *bout)
{
    TitleEnding ending = fight(run, contest, bout);
    if (ending != TITLE_SETTLED || !bout->challenger_won || bout->bias)
        return ending;
    Trial challenger = bout->pair ? bout->pair->series[DUEL_CHALLENGER].trial : bout->challenger->trial;
    if (load_shields_stored(run, contest, challenger)) {
        bout->challenger_won = false;
        run_report(
            run, EVENT_NOTE, contest,
            arena_format(run->arena,
                         "on %s, the stored winner lost to %s, but stays: the machine is busier than when it was tuned",
                         contest->label, bout->challenger->contender ? "a variant" : "the original"));
    }
    return ending;
}

/* Under --objective accuracy, times decide only between equal errors, or against a holder that is too slow. */
static Bout bout_between(const Finalist *holder, const Finalist *challenger, double clear)
{
    Bout bout = {holder, challenger, .clear = clear};
    if (holder->too_slow || challenger->too_slow)
        bout.bias = holder->too_slow ? 0 : -1;
    else if (challenger->error < CLEARLY_ACCURATE * holder->error)
        bout.bias = 1;
    else if (holder->error < CLEARLY_ACCURATE * challenger->error)
        bout.bias = -1;
    return bout;
}

/* The variant's gain over the original, on whichever side that stood. */
static SpeedupInterval gain_over_original(const Bout *bout, bool by_energy)
{
    SpeedupInterval gain = bout->pair ? duel_gain(bout->pair, by_energy) : (SpeedupInterval){0};
    if (!bout->holder->contender || !gain.pairs)
        return gain;
    return (SpeedupInterval){1 / gain.speedup, 1 / gain.high, 1 / gain.low, gain.confidence, gain.pairs};
}

static const char *why_the_original_stays(const Run *run, const Finalist *variant, double gain,
                                          SpeedupInterval interval)
{
    Arena *arena = run->arena;
    Objective objective = run->request->goal.objective;
    if (objective == OBJECTIVE_ACCURACY)
        return variant->too_slow ? "no variant is within the slowdown"
                                 : "no variant is clearly more accurate, or as accurate and faster";
    const char *range = interval.pairs ? arena_format(arena, " (%s)", speedup_range_text(arena, interval)) : "";
    gain = interval.pairs ? interval.speedup : gain;
    return objective == OBJECTIVE_ENERGY
               ? arena_format(arena, "it needs %sx%s the best variant's energy", factor_text(arena, gain), range)
               : arena_format(arena, "the best variant ran at %sx%s its speed", factor_text(arena, gain), range);
}

static void give_figures(const Run *run, const Bout *bout, DeviceResult *result)
{
    bool original_holds = !bout->holder->contender;
    const Finalist *variant = original_holds ? bout->challenger : bout->holder,
                   *original = original_holds ? bout->holder : bout->challenger;
    const Series *series = bout->pair ? bout->pair->series : NULL;
    Trial own = series ? series[original_holds ? DUEL_HOLDER : DUEL_CHALLENGER].trial : original->trial;
    result->trial = series ? series[original_holds ? DUEL_CHALLENGER : DUEL_HOLDER].trial : variant->trial;
    if (variant->error + original->error > 0 && isfinite(variant->error + original->error)) {
        result->trial.error = variant->error;
        result->trial.original_error = original->error;
    }
    Baseline baseline = run_baseline(run); /* the race may have let the original finish */
    result->original_seconds = own.seconds;
    result->lower_bound = baseline.lower_bound;
    bool counts_energy = result->original_joules > 0;
    if (counts_energy)
        result->original_joules = baseline.watts * run_cost(run, own);

    result->original_won = original_holds != bout->challenger_won;
    if (result->original_won) {
        result->reason = why_the_original_stays(run, variant, run_cost(run, own) / run_cost(run, result->trial),
                                                gain_over_original(bout, counts_energy));
        result->trial.seconds = own.seconds;
        result->trial.joules = result->original_joules;
        result->trial.error = result->trial.original_error;
    } else {
        result->interval = gain_over_original(bout, false);
        result->energy_interval = counts_energy ? gain_over_original(bout, true) : (SpeedupInterval){0};
    }
}

TitleEnding settle_title(Run *run, Contest *contest, const Finalist *finalist, const Finalist *stored,
                         const Finalist *original, Contender **best, DeviceResult *result)
{
    if (stored && stored != finalist) {
        Bout succession = bout_between(stored, finalist, CLEAR_SUCCESSION);
        TitleEnding ending = defend(run, contest, &succession);
        if (ending != TITLE_SETTLED)
            return ending;
        finalist = succession.challenger_won ? finalist : stored;
    }
    *best = finalist->contender;
    bool original_is_stored = contest->stored && contest->stored->original_won;
    double clear = original_is_stored ? CLEAR_SUCCESSION : CLEAR_WIN;
    Bout bout =
        finalist == stored ? bout_between(stored, original, CLEAR_SUCCESSION) : bout_between(original, finalist, clear);
    if (run->request->forced)
        bout.bias = finalist == stored ? -1 : 1;
    TitleEnding ending = (finalist == stored || original_is_stored ? defend : fight)(run, contest, &bout);
    if (ending == TITLE_SETTLED)
        give_figures(run, &bout, result);
    return ending;
}
