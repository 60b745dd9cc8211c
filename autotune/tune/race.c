/* The search's best time is the luckiest of many, so the few best are raced afresh against the original. */
#include "autotune/measure/clock.h"
#include "autotune/tune/run.h"

#include <math.h>

/* Noise seldom hides a winner that is further behind than this. */
static const double FINALIST_RANGE = 1.25;

/* But a host may be slower for many seconds on end, and the defaults are timed when it is coldest. They are the
 * likeliest to be good, so they race from further behind. */
static const double DEFAULTS_RANGE = 2.5;

/* The best of four near equals is ahead by luck as often as not, and by choices that suit this hour's load. So to
 * finish before the defaults, a finalist must take less than this share of their time. */
static const double CLEAR_GAIN = 0.93;

/* A stored winner near the limit of --slowdown is not given up for one night's noise. */
static const double STORED_LEEWAY = 1.05;

/* A variant that was cut short comes first once those that beat it have been thrown out, and is then owed a full trial.
 * Returns false if that was interrupted. */
static bool complete_front_runner(Run *run, Contest *contest)
{
    for (;;) {
        PointList ranking = space_ranking(run->arena, &contest->search->space);
        if (!ranking.count || ranking.items[0]->score->outcome != OUTCOME_ROUGH)
            return true;
        Contender *contender = ranking.items[0]->score->variant;
        double began = clock_seconds();
        Trial trial = run_measure_fully(run, candidate_of(contest, contender));
        if (trial.status == TRIAL_INTERRUPTED)
            return false;
        contender->score = (Score){.variant = contender};
        contender->trial = trial;
        score_add(&contender->score, OUTCOME_TIMED, run_cost(run, trial));
        run_note_final(run, contest, "race", contender, trial, clock_seconds() - began);
    }
}

static bool is_defaults(const Contest *contest, const Score *score)
{
    /* On several ranks, trials do not end in the order in which they began. */
    PointList points = contest->search->space.points;
    return contest->first_score ? score == contest->first_score : points.count && score == points.items[0]->score;
}

static int pick_fastest(const Run *run, const Contest *contest, Contender **picked)
{
    int count = 0, limit = run->interrupted ? 1 : BEST_FINALISTS;
    PointList ranking = space_ranking(run->arena, &contest->search->space);
    FOR_EACH (point, ranking) {
        const Score *score = (*point)->score;
        double behind = count ? score_seconds(score) / score_seconds(&picked[0]->score) : 1;
        bool defaults = is_defaults(contest, score) && !run->interrupted;
        if (score->outcome == OUTCOME_TIMED &&
            (defaults ? behind <= DEFAULTS_RANGE : count < limit && behind <= FINALIST_RANGE))
            picked[count++] = score->variant;
    }
    return count;
}

static int add_pick(Contender **picked, int count, Contender *contender)
{
    for (int index = 0; index < count; index++)
        if (picked[index] == contender)
            return count;
    if (contender)
        picked[count++] = contender;
    return count;
}

static int pick_finalists(Run *run, Contest *contest, Contender **picked)
{
    int count = pick_fastest(run, contest, picked);
    if (run->request->goal.objective == OBJECTIVE_ACCURACY) {
        count = count > 0; /* the fastest sets the limit */
        PointList accurate = most_accurate(run, contest, BEST_FINALISTS);
        FOR_EACH (point, accurate)
            count = add_pick(picked, count, (*point)->score->variant);
    }
    return add_pick(picked, count, contest->incumbent);
}

static bool beats_original(double seconds, double original_seconds)
{
    return seconds < CLEAR_WIN * original_seconds;
}

double placing_seconds(double seconds, bool defaults, double original_seconds)
{
    /* Defaults that only tie with the original must not hide a finalist that beats it. */
    return defaults && beats_original(seconds, original_seconds) ? CLEAR_GAIN * seconds : seconds;
}

/* A GPU's own clock leaves little to luck, and a stored winner is guarded by its duel. */
static bool is_favoured(const Run *run, const Contest *contest, const Contender *contender)
{
    return is_defaults(contest, &contender->score) && !contest->incumbent &&
           !(contest->device->gpu && run->request->device_data);
}

static void apply_slowdown(const Run *run, const Contest *contest, Heat *heat)
{
    Goal goal = run->request->goal;
    if (goal.objective != OBJECTIVE_ACCURACY)
        return;
    bool stopped = run_baseline(run).lower_bound;
    double fastest = run->request->forced || stopped ? INFINITY : heat->original.trial.seconds;
    for (int index = 0; index < heat->count; index++)
        fastest = fmin(fastest, heat->finalists[index].trial.seconds);
    for (Finalist *finalist = heat->finalists; finalist < heat->finalists + heat->count; finalist++) {
        double leeway = finalist->contender == contest->incumbent ? STORED_LEEWAY : 1;
        finalist->too_slow = finalist->trial.seconds > leeway * goal.slowdown * fastest;
    }
    heat->original.too_slow = stopped || heat->original.trial.seconds > goal.slowdown * fastest;
}

static bool finishes_before(const Finalist *a, const Finalist *b)
{
    if (a->too_slow != b->too_slow)
        return b->too_slow;
    return a->error != b->error && !a->too_slow ? a->error < b->error : a->counted < b->counted;
}

static void give_out_places(Heat *heat)
{
    for (int next = 1; next < heat->count; next++) {
        Finalist finalist = heat->finalists[next];
        int place = next;
        for (; place > 0 && finishes_before(&finalist, &heat->finalists[place - 1]); place--)
            heat->finalists[place] = heat->finalists[place - 1];
        heat->finalists[place] = finalist;
    }
}

bool race_finalists(Run *run, Contest *contest, double seconds, Heat *heat)
{
    Contender *picked[MAX_FINALISTS];
    Candidate candidates[MAX_FINALISTS];
    Trial trials[MAX_FINALISTS];
    if (!complete_front_runner(run, contest))
        return false;
    int count = pick_finalists(run, contest, picked);
    *heat = (Heat){0};
    if (!count)
        return true;
    for (int index = 0; index < count; index++)
        candidates[index] = candidate_of(contest, picked[index]);

    run_report(run, EVENT_STAGE, contest, "racing the finalists");
    double began = clock_seconds();
    double original_seconds = run_race(run, candidates, count, run->interrupted ? 0 : seconds, trials);
    heat->original = (Finalist){.trial.seconds = original_seconds, .error = contest->original_error};
    for (int index = 0; index < count; index++) {
        if (trials[index].status == TRIAL_INTERRUPTED)
            return false;
        run_note_final(run, contest, "race", picked[index], trials[index], (clock_seconds() - began) / count);
        double counted =
            placing_seconds(run_cost(run, trials[index]), is_favoured(run, contest, picked[index]), original_seconds);
        if (trials[index].status == TRIAL_OK)
            heat->finalists[heat->count++] =
                (Finalist){picked[index], trials[index], counted, .error = picked[index]->error};
    }
    apply_slowdown(run, contest, heat);
    give_out_places(heat);
    return true;
}
