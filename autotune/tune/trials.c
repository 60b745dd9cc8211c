/* The tuning loop on one device: propose, generate, measure, and write it down. */
#include "autotune/measure/clock.h"
#include "autotune/record/digest.h"
#include "autotune/tune/run.h"

#include <math.h>
#include <string.h>

/* A space can be vast and yet hold few texts, as when most of its choices are refused. */
enum { MAX_BARREN = 150 };

/* How many failures and refusals are sat through past the end of the budget, in the hope of one variant that works. */
enum { OVERTIME_TRIALS = 4, OVERTIME_BARREN = 20 };

/* A variant that is slower may still need less energy, as on fewer threads. */
static const double FRUGAL_SLOWDOWN = 3;

typedef struct {
    Run *run;
    Contest *contest;
    double until;
} Stint;

/* The end of the budget does not excuse an empty hand. */
static bool has_time(const Stint *stint)
{
    if (run_spent(stint->run) < fmin(stint->until, stint->run->search_ends - duels_overtime(stint->run)))
        return true;
    const Contest *contest = stint->contest;
    return !space_leader(&contest->search->space) && contest->trials < OVERTIME_TRIALS &&
           contest->barren < OVERTIME_BARREN;
}

static bool recall(const Stint *stint, const char *digest, Trial *trial)
{
    const JournalTrial *past = journal_recall(stint->run->journal, stint->contest->label, digest);
    for (TrialStatus status = TRIAL_OK; past && status < TRIAL_INTERRUPTED; status++)
        if (!strcmp(past->status, trial_status_name(status))) {
            *trial = (Trial){.status = status,
                             .message = past->message,
                             .seconds = past->seconds,
                             .error = past->error,
                             .joules = past->joules};
            stint->run->started -= past->cost;
            return true;
        }
    return false;
}

static void write_down(const Stint *stint, const char *digest, AnswerList choices, Trial trial, double began)
{
    bool timed = trial.status == TRIAL_OK || trial.status == TRIAL_CUT_SHORT;
    JournalTrial line = {.device = stint->contest->label,
                         .digest = digest,
                         .choices = choices,
                         .status = trial_status_name(trial.status),
                         .message = trial.message,
                         .seconds = timed ? trial.seconds : 0,
                         .cost = clock_seconds() - began,
                         .error = timed ? trial.error : 0,
                         .joules = timed ? trial.joules : 0};
    journal_add(stint->run->journal, "trial", &line);
}

/* The time beyond which a variant is of no interest. */
static double time_to_beat(const Run *run, const Contender *leader)
{
    Goal goal = run->request->goal;
    return contender_seconds(run, leader) * (goal.objective == OBJECTIVE_ENERGY     ? FRUGAL_SLOWDOWN
                                             : goal.objective == OBJECTIVE_ACCURACY ? goal.slowdown
                                                                                    : 1);
}

/* Returns false if the time ran out or the user interrupted, in which case nothing was learnt. */
static bool time_contender(const Stint *stint, Contender *contender)
{
    Run *run = stint->run;
    Trial trial;
    if (!recall(stint, contender->digest, &trial)) {
        if (!has_time(stint))
            return false;
        const Point *leader = space_leader(&stint->contest->search->space);
        double to_beat = leader && leader->score != &contender->score ? time_to_beat(run, leader->score->variant) : 0;
        double deadline = leader && !isinf(stint->until) ? run->started + stint->until + run->request->budget / 20 : 0;
        double began = clock_seconds();
        trial = bench_measure(run->bench, candidate_of(stint->contest, contender), to_beat, deadline);
        if (trial.status == TRIAL_INTERRUPTED)
            return false;
        write_down(stint, contender->digest, answers_of(run->arena, contender->variant.choices), trial, began);
    }
    Outcome outcome = trial.status == TRIAL_OK          ? OUTCOME_TIMED
                      : trial.status == TRIAL_CUT_SHORT ? OUTCOME_ROUGH
                                                        : OUTCOME_FAILED;
    if (outcome != OUTCOME_ROUGH || !contender->score.timing_count)
        contender->trial = trial;
    score_add(&contender->score, outcome, run_cost(run, trial));
    run_reject_trial(run, stint->contest, contender, trial.status, trial.message);
    return true;
}

/* With no text to know it by, a failure to generate is known to the journal by its answers. One that is a loaded
 * specializer's fault is no trial, and sets `*excused`. */
static ChildEnding generate(const Stint *stint, AnswerList answers, Variant *variant, bool *excused)
{
    Run *run = stint->run;
    const char *asked = answers_text(run->arena, answers), *digest = digest_of(run->arena, asked, strlen(asked));
    Trial trial = {0};
    if (!recall(stint, digest, &trial)) {
        double began = clock_seconds();
        const char *cause = NULL;
        ChildEnding ending = run_generate(run, stint->contest->device, answers, false, variant, &cause);
        if (ending == CHILD_DONE || ending == CHILD_INTERRUPTED)
            return ending;
        if ((*excused = run->request->supervision && run->request->supervision->fault))
            return ending;
        trial.status = ending == CHILD_HUNG ? TRIAL_HUNG : TRIAL_CRASHED;
        trial.message = arena_format(run->arena, "%s, while generating the variant", cause);
        write_down(stint, digest, answers, trial, began);
    }
    bool hung = trial.status == TRIAL_HUNG;
    run_reject(run, stint->contest, answers, hung ? "a specializer hung" : "a specializer crashed", trial.message,
               true);
    return hung ? CHILD_HUNG : CHILD_CRASHED;
}

static void count_trial(const Stint *stint, const Contender *contender, double best_before)
{
    stint->contest->barren = 0;
    stint->contest->trials++;
    PUSH(stint->run->arena, stint->run->attempts, (Attempt){stint->contest, contender});
    watch_load(stint->run, stint->contest);
    double best = run_best_cost(stint->run);
    run_report(stint->run, best > 0 && (best_before == 0 || best < best_before) ? EVENT_BEST : EVENT_TRIAL,
               stint->contest, NULL);
}

/* Returns false as time_contender() does. */
static bool try_answers(const Stint *stint, AnswerList answers)
{
    Arena *arena = stint->run->arena;
    Contest *contest = stint->contest;
    Space *space = &contest->search->space;
    double best_before = run_best_cost(stint->run);

    Variant variant = {0};
    bool excused = false;
    ChildEnding ending = generate(stint, answers, &variant, &excused);
    if (ending == CHILD_INTERRUPTED)
        return false;
    if (ending != CHILD_DONE) {
        space_add(space, answers, NULL, NEW(arena, Score));
        Contender *failed = NEW(arena, Contender);
        *failed = (Contender){answers, .trial.status = ending == CHILD_HUNG ? TRIAL_HUNG : TRIAL_CRASHED};
        if (excused)
            contest->barren++;
        else
            count_trial(stint, failed, best_before);
        return true;
    }
    if (!space->points.count)
        contest->defaults = variant;

    bool runnable = variant.text && variant.outlined && !breaks_pins(space->pins, variant.choices);
    Contender *contender = runnable ? find_contender(contest, variant.text) : NULL;
    if (!runnable || contender) {
        space_add(space, answers, &variant.choices, contender ? &contender->score : NEW(arena, Score));
        contest->barren++;
        return true;
    }

    contender = NEW(arena, Contender);
    *contender = (Contender){answers, variant, .digest = digest_of(arena, variant.text, strlen(variant.text))};
    contender->score.variant = contender;
    if (!time_contender(stint, contender))
        return false;
    PUSH(arena, contest->contenders, contender);
    space_add(space, answers, &variant.choices, &contender->score);
    count_trial(stint, contender, best_before);
    return true;
}

/* The interrupted run's trials come back in their order, whatever the search would propose today. One whose choices now
 * give another text is measured like any new one. */
static bool take_up(const Stint *stint, const JournalTrial *past)
{
    Contender *known = NULL;
    FOR_EACH (contender, stint->contest->contenders)
        if (!strcmp((*contender)->digest, past->digest))
            known = *contender;
    bool goes_on = known
                       ? time_contender(stint, known)
                       : space_find(&stint->contest->search->space, past->choices) || try_answers(stint, past->choices);
    journal_pass_over(stint->run->journal, past);
    return goes_on;
}

static bool try_proposal(const Stint *stint)
{
    Contest *contest = stint->contest;
    Proposal proposal;
    contest->exhausted = contest->barren >= MAX_BARREN || !search_next(contest->search, &proposal);
    if (contest->exhausted)
        return false;
    build_ahead(stint->run, contest, proposal.answers);
    return proposal.again ? time_contender(stint, proposal.again->variant) : try_answers(stint, proposal.answers);
}

void contest_search(Run *run, Contest *contest, double until, int trials)
{
    Stint stint = {run, contest, until};
    int first = contest->trials;
    for (bool goes_on = !contest->exhausted;
         goes_on && contest->trials - first < trials && !*run->request->interrupt;) {
        const JournalTrial *past = journal_upcoming(run->journal, contest->label);
        bool has_defaults = contest->search->space.points.count > 0;
        goes_on = past && has_defaults ? take_up(&stint, past) : (past || has_time(&stint)) && try_proposal(&stint);
    }
    stop_building_ahead(run);
}
