/* From a device's trials to its winner. In the order that they finished their race, the finalists face the duels of
 * title.c and the thorough check, and the first to get through wins. */
#include "autotune/measure/clock.h"
#include "autotune/tune/edges.h"
#include "autotune/tune/run.h"

#include <math.h>

enum { MAX_HEATS = 6, MAX_REPLAYS = 2 };

/* A race that is run again has no share of the budget. */
static const double REPLAY_SECONDS = 1;

static Verdict check(Run *run, Contest *contest, Contender *contender)
{
    ValueList edges = edges_of(run->arena, run->request->script, answers_of(run->arena, contender->variant.choices));
    double budget = run->request->budget, seconds = run->interrupted ? 3 : budget > 0 ? fmax(budget / 5, 8) : 60;

    run_report(run, EVENT_STAGE, contest, "checking the winner");
    double began = clock_seconds();
    Verdict verdict = run_verify(run, candidate_of(contest, contender), edges.items, edges.count, seconds);
    if (verdict.status != TRIAL_INTERRUPTED)
        run_note_final(run, contest, "check", contender, (Trial){.status = verdict.status, .message = verdict.message},
                       clock_seconds() - began);
    return verdict;
}

typedef enum { HEAT_DECIDED, HEAT_ALL_FAILED, HEAT_UPSET, HEAT_INTERRUPTED } HeatEnding;

static const Finalist *stored_finalist(const Contest *contest, const Heat *heat)
{
    for (int place = 0; place < heat->count; place++)
        if (heat->finalists[place].contender == contest->incumbent)
            return &heat->finalists[place];
    return NULL;
}

/* A stored winner that the search never met has no timing, and no failure either. */
static bool has_failed(const Finalist *finalist)
{
    const Score *score = &finalist->contender->score;
    return score->outcome == OUTCOME_FAILED && score->timing_count > 0;
}

static HeatEnding run_heat(Run *run, Contest *contest, double race_seconds, bool may_replay, DeviceResult *result)
{
    Heat heat;
    if (!race_finalists(run, contest, race_seconds, &heat))
        return HEAT_INTERRUPTED;
    for (int place = 0; place < heat.count;) {
        const Finalist *finalist = &heat.finalists[place], *stored = stored_finalist(contest, &heat);
        if (has_failed(finalist)) {
            place++;
            continue;
        }
        /* Whatever goes wrong below, the finalist or the stored winner has failed. */
        DeviceResult trying = *result;
        Contender *best = NULL;
        TitleEnding ending = settle_title(run, contest, finalist, stored, &heat.original, &best, &trying);
        if (ending == TITLE_SETTLED && may_replay &&
            is_an_upset(run, contest, &heat, trying.original_won ? NULL : best))
            return HEAT_UPSET;
        Verdict verdict = {.status = TRIAL_OK};
        if (ending == TITLE_SETTLED && !trying.original_won)
            verdict = check(run, contest, best);
        if (ending == TITLE_INTERRUPTED || verdict.status == TRIAL_INTERRUPTED)
            return HEAT_INTERRUPTED;
        if (ending == TITLE_SETTLED && verdict.status == TRIAL_OK) {
            *result = trying;
            bool is_heir = best == contest->heir;
            result->variant = is_heir && result->original_won ? contest->defaults : best->variant;
            result->inherited = is_heir && !result->original_won ? contest->bequest : NULL;
            result->skipped = verdict.skipped;
            result->stored = !result->original_won && best == contest->incumbent ? contest->stored : NULL;
            return HEAT_DECIDED;
        }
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

/* The search has probably met the stored winner's text, and one text is one contender. */
static void merge_incumbent(Contest *contest)
{
    Contender *same = contest->incumbent ? find_contender(contest, contest->incumbent->variant.text) : NULL;
    if (same)
        contest->incumbent = same->score.outcome == OUTCOME_FAILED ? NULL : same;
}

static bool find_winner(Run *run, Contest *contest, double race_seconds, DeviceResult *result, const char **error)
{
    for (int heats = 0, replays = 0;
         heats < MAX_HEATS && (contest->incumbent || space_ranking(run->arena, &contest->search->space).count);) {
        HeatEnding ending = run_heat(run, contest, race_seconds, replays < MAX_REPLAYS && !run->interrupted, result);
        if (ending == HEAT_DECIDED)
            return true;
        if (ending == HEAT_INTERRUPTED && !run_take_interrupt(run))
            return false;
        heats += ending == HEAT_ALL_FAILED;
        if (ending == HEAT_UPSET && !replays++) {
            race_seconds = fmin(race_seconds, REPLAY_SECONDS);
            run_report(run, EVENT_NOTE, contest,
                       arena_format(run->arena,
                                    "on %s, a finalist was far slower than before, so the finals are run again",
                                    contest->label));
        }
    }
    /* A search that was cut off before it found anything says nothing, and must not replace an older entry. */
    if (run->interrupted && !contest->exhausted)
        return false;
    if (run->request->forced && contest->faulty) {
        *error = arena_format(run->arena, "on %s, %s", contest->label, why_no_variant(run, contest));
        return false;
    }
    result->original_won = true;
    result->reason = why_no_variant(run, contest);
    result->trial = (Trial){.seconds = result->original_seconds, .joules = result->original_joules};
    return true;
}

bool contest_decide(Run *run, Contest *contest, double race_seconds, DeviceResult *result, const char **error)
{
    Baseline baseline = run_baseline(run);
    bool counts_host = run->request->meter && meter_covers_host(run->request->meter);
    *result = (DeviceResult){.device = contest->device,
                             .trials = contest->trials,
                             .variant = contest->defaults,
                             .original_seconds = baseline.seconds,
                             .lower_bound = baseline.lower_bound,
                             .original_joules = counts_host ? baseline.watts * baseline.seconds : 0};
    merge_incumbent(contest);
    bool is_decided = find_winner(run, contest, race_seconds, result, error);
    bool had_title = contest->heir || (contest->stored && !contest->stored->original_won);
    result->stored_failed = had_title && !contest->incumbent;
    if (result->stored_failed)
        run_report(run, EVENT_WARNING, contest,
                   arena_format(run->arena, "on %s, the stored winner no longer passes its checks", contest->label));
    if (!is_decided)
        return false;
    if (result->original_won && contest->stored && contest->stored->original_won)
        result->stored = contest->stored;
    return true;
}
