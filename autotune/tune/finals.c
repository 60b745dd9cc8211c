/* From a device's trials to its winner.
 *
 * The search's best time is the luckiest of many, so the few best are raced afresh against the original. They then face
 * the thorough check in the order they finished, and the first to pass it wins. */
#include "autotune/measure/clock.h"
#include "autotune/tune/run.h"

#include <math.h>

enum { BEST_FINALISTS = 4, MAX_FINALISTS = BEST_FINALISTS + 1, MAX_HEATS = 6 };

/* Noise seldom hides a winner that is further behind than this. */
static const double FINALIST_RANGE = 1.25;

/* But a host may be slower for many seconds on end, and the defaults are timed when it is coldest. They are the
 * likeliest to be good, so they race from further behind. */
static const double DEFAULTS_RANGE = 2.5;

/* The best of four near equals is ahead by luck as often as not, and by choices that suit this hour's load. So to
 * finish before the defaults, a finalist must take less than this share of their time. */
static const double CLEAR_GAIN = 0.93;

/* A variant must take less than this share of the original's time; anything nearer is a tie. */
static const double CLEAR_WIN = 0.97;

typedef struct {
    Contender *contender;
    Trial trial;
    double counted; /* from placing_seconds */
} Finalist;

typedef struct {
    Finalist finalists[MAX_FINALISTS]; /* in the order they finished */
    int count;
    double original_seconds;
} Heat;

static Candidate candidate_of(const Contest *contest, const Contender *contender)
{
    return (Candidate){contender->variant.text, contest->device};
}

static void write_down(Run *run, Contest *contest, const char *event, Contender *contender, Trial trial, double cost)
{
    JournalTrial line = {.device = contest->label,
                         .digest = contender->digest,
                         .choices = answers_of(run->arena, contender->variant.choices),
                         .status = trial_status_name(trial.status),
                         .message = trial.message,
                         .seconds = trial.status == TRIAL_OK ? trial.seconds : 0,
                         .cost = cost};
    journal_add(run->journal, event, &line);
    if (trial.status != TRIAL_OK) {
        score_add(&contender->score, OUTCOME_FAILED, 0);
        run_reject_trial(run, contest, contender, trial.status, trial.message);
    }
}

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
        Trial trial = bench_measure(run->bench, candidate_of(contest, contender), 0, 0);
        if (trial.status == TRIAL_INTERRUPTED)
            return false;
        contender->score = (Score){.variant = contender};
        score_add(&contender->score, OUTCOME_TIMED, trial.seconds);
        write_down(run, contest, "race", contender, trial, clock_seconds() - began);
    }
}

static bool is_defaults(const Contest *contest, const Score *score)
{
    return score == contest->search->space.points.items[0]->score;
}

static int pick_finalists(const Run *run, const Contest *contest, Contender **picked)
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

static bool beats_original(double seconds, double original_seconds)
{
    return seconds < CLEAR_WIN * original_seconds;
}

double placing_seconds(double seconds, bool defaults, double original_seconds)
{
    /* Defaults that only tie with the original must not hide a finalist that beats it. */
    return defaults && beats_original(seconds, original_seconds) ? CLEAR_GAIN * seconds : seconds;
}

static void add_in_order(Heat *heat, Finalist finalist)
{
    int place = heat->count++;
    for (; place > 0 && heat->finalists[place - 1].counted > finalist.counted; place--)
        heat->finalists[place] = heat->finalists[place - 1];
    heat->finalists[place] = finalist;
}

/* Returns false if it was interrupted. */
static bool race(Run *run, Contest *contest, double seconds, Heat *heat)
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
    heat->original_seconds = bench_race(run->bench, candidates, count, run->interrupted ? 0 : seconds, trials);
    for (int index = 0; index < count; index++) {
        if (trials[index].status == TRIAL_INTERRUPTED)
            return false;
        write_down(run, contest, "race", picked[index], trials[index], (clock_seconds() - began) / count);
        /* A GPU's own clock leaves little to luck. */
        bool defaults =
            is_defaults(contest, &picked[index]->score) && !(contest->device->gpu && run->request->device_data);
        double counted = placing_seconds(trials[index].seconds, defaults, heat->original_seconds);
        if (trials[index].status == TRIAL_OK)
            add_in_order(heat, (Finalist){picked[index], trials[index], counted});
    }
    return true;
}

static Verdict check(Run *run, Contest *contest, Contender *contender)
{
    LIST(int) edges = {0};
    FOR_EACH (choice, contender->variant.choices)
        PUSH(run->arena, edges, choice->answer);
    double budget = run->request->budget, seconds = run->interrupted ? 3 : budget > 0 ? fmax(budget / 5, 8) : 60;

    run_report(run, EVENT_STAGE, contest, "checking the winner");
    double began = clock_seconds();
    Verdict verdict = bench_verify(run->bench, candidate_of(contest, contender), edges.items, edges.count, seconds);
    if (verdict.status != TRIAL_INTERRUPTED)
        write_down(run, contest, "check", contender, (Trial){.status = verdict.status, .message = verdict.message},
                   clock_seconds() - began);
    return verdict;
}

static void award_to_original(DeviceResult *result, const char *reason)
{
    result->original_won = true;
    result->reason = reason;
    result->trial.seconds = result->original_seconds;
    result->trial.error = result->trial.original_error;
}

typedef enum { HEAT_DECIDED, HEAT_ALL_FAILED, HEAT_INTERRUPTED } HeatEnding;

static HeatEnding run_heat(Run *run, Contest *contest, double race_seconds, DeviceResult *result)
{
    Heat heat;
    if (!race(run, contest, race_seconds, &heat))
        return HEAT_INTERRUPTED;
    for (int place = 0; place < heat.count; place++) {
        const Finalist *finalist = &heat.finalists[place];
        bool ahead = run->request->forced || beats_original(finalist->trial.seconds, heat.original_seconds);
        Verdict verdict = ahead ? check(run, contest, finalist->contender) : (Verdict){.status = TRIAL_OK};
        if (verdict.status == TRIAL_INTERRUPTED)
            return HEAT_INTERRUPTED;
        if (verdict.status != TRIAL_OK)
            continue;

        result->variant = finalist->contender->variant;
        result->trial = finalist->trial;
        result->original_seconds = heat.original_seconds;
        result->lower_bound = bench_baseline(run->bench).lower_bound; /* the race may have let the original finish */
        result->skipped = verdict.skipped;
        if (!ahead)
            award_to_original(result, arena_format(run->arena, "the best variant ran at %.2fx its speed",
                                                   heat.original_seconds / finalist->trial.seconds));
        return HEAT_DECIDED;
    }
    return HEAT_ALL_FAILED;
}

static const char *why_no_variant(const Run *run, const Contest *contest)
{
    if (contest->rejection)
        return arena_format(run->arena, "no variant passed; %s", contest->rejection);
    if (contest->contenders.count)
        return "no variant finished in time; a larger --budget gives each call longer";
    if (!contest->defaults.text && contest->defaults.refusal.message)
        return arena_format(run->arena, "every variant was refused: %s", contest->defaults.refusal.message);
    return contest->device->kind == DEVICE_CPU ? "whet found no loop that it can rewrite"
                                               : "no part of the function can run on this device";
}

bool contest_decide(Run *run, Contest *contest, double race_seconds, DeviceResult *result, const char **error)
{
    *result = (DeviceResult){.device = contest->device,
                             .trials = contest->trials,
                             .variant = contest->defaults,
                             .original_seconds = bench_baseline(run->bench).seconds,
                             .lower_bound = bench_baseline(run->bench).lower_bound};
    for (int heats = 0; heats < MAX_HEATS && space_ranking(run->arena, &contest->search->space).count;) {
        HeatEnding ending = run_heat(run, contest, race_seconds, result);
        if (ending == HEAT_DECIDED)
            return true;
        if (ending == HEAT_INTERRUPTED && !run_take_interrupt(run))
            return false;
        heats += ending == HEAT_ALL_FAILED;
    }
    /* A search that was cut off before it found anything says nothing, and must not replace an older entry. */
    if (run->interrupted && !contest->exhausted)
        return false;
    if (run->request->forced && contest->faulty) {
        *error = arena_format(run->arena, "on %s, %s", contest->label, why_no_variant(run, contest));
        return false;
    }
    award_to_original(result, why_no_variant(run, contest));
    return true;
}
