/* The tuning loop on one device: propose, generate, measure, and write it down. */
#include "autotune/measure/clock.h"
#include "autotune/record/digest.h"
#include "autotune/search/pending.h"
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

static void write_down(const Stint *stint, const char *digest, AnswerList choices, Trial trial, double cost)
{
    bool timed = trial.status == TRIAL_OK || trial.status == TRIAL_CUT_SHORT;
    JournalTrial line = {.device = stint->contest->label,
                         .digest = digest,
                         .choices = choices,
                         .status = trial_status_name(trial.status),
                         .message = trial.message,
                         .seconds = timed ? trial.seconds : 0,
                         .cost = cost,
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

Terms contest_terms(const Run *run, const Contest *contest, const Contender *contender, double until)
{
    const Point *leader = space_leader(&contest->search->space);
    return (Terms){leader && leader->score != &contender->score ? time_to_beat(run, leader->score->variant) : 0,
                   leader && !isinf(until) ? run->started + until + run->request->budget / 20 : 0};
}

static void take_trial(const Stint *stint, Contender *contender, Trial trial)
{
    Outcome outcome = trial.status == TRIAL_OK          ? OUTCOME_TIMED
                      : trial.status == TRIAL_CUT_SHORT ? OUTCOME_ROUGH
                                                        : OUTCOME_FAILED;
    if (outcome != OUTCOME_ROUGH || !contender->score.timing_count)
        contender->trial = trial;
    score_add(&contender->score, outcome, run_cost(stint->run, trial));
    run_reject_trial(stint->run, stint->contest, contender, trial.status, trial.message);
}

/* Returns false if the time ran out or the user interrupted, in which case nothing was learnt. With a crew, the
 * contender may be left pending. */
static bool time_contender(const Stint *stint, Contender *contender)
{
    Run *run = stint->run;
    Trial trial;
    if (!recall(stint, contender->digest, &trial)) {
        if (!has_time(stint))
            return false;
        if (run->stations.count) {
            contender->score.is_pending = true;
            PUSH(run->arena, stint->contest->waiting, contender);
            return true;
        }
        Terms terms = contest_terms(run, stint->contest, contender, stint->until);
        double began = clock_seconds();
        trial = bench_measure(run->bench, candidate_of(stint->contest, contender), terms.to_beat, terms.deadline);
        if (trial.status == TRIAL_INTERRUPTED)
            return false;
        write_down(stint, contender->digest, answers_of(run->arena, contender->variant.choices), trial,
                   clock_seconds() - began);
    }
    take_trial(stint, contender, trial);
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
        write_down(stint, digest, answers, trial, clock_seconds() - began);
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
    if (!stint->run->stations.count)
        watch_load(stint->run, stint->contest);
    double best = run_best_cost(stint->run);
    run_report(stint->run, best > 0 && (best_before == 0 || best < best_before) ? EVENT_BEST : EVENT_TRIAL,
               stint->contest, NULL);
}

static bool has_defaults(const Contest *contest)
{
    return contest->search->space.points.count || contest->search->space.pending.count;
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
    bool is_first = !has_defaults(contest);
    if (is_first)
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
    if (is_first)
        contest->first_score = &contender->score;
    if (contender->score.is_pending) {
        contest->unfinished++;
        contest->barren = 0;
    } else {
        count_trial(stint, contender, best_before);
    }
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

bool contest_step(Run *run, Contest *contest, double until)
{
    Stint stint = {run, contest, until};
    const JournalTrial *past = journal_upcoming(run->journal, contest->label);
    return past && has_defaults(contest) ? take_up(&stint, past) : (past || has_time(&stint)) && try_proposal(&stint);
}

bool contest_has_time(Run *run, Contest *contest, double until)
{
    return has_time(&(Stint){run, contest, until});
}

void contest_search(Run *run, Contest *contest, double until, int trials)
{
    int first = contest->trials;
    for (bool goes_on = !contest->exhausted; goes_on && contest->trials - first < trials && !*run->request->interrupt;)
        goes_on = contest_step(run, contest, until);
    stop_building_ahead(run);
}

void contest_finish_trial(Run *run, Contest *contest, Contender *contender, Trial trial, double cost)
{
    Stint stint = {run, contest, 0};
    double best_before = run_best_cost(run);
    bool is_first = !contender->score.timing_count;
    write_down(&stint, contender->digest, answers_of(run->arena, contender->variant.choices), trial, cost);
    take_trial(&stint, contender, trial);
    pending_settle(&contest->search->space, &contender->score);
    contest->exhausted = false; /* the result may call for a second look */
    contest->unfinished -= is_first;
    if (is_first)
        count_trial(&stint, contender, best_before);
}

void contest_forget_waiting(Contest *contest)
{
    int kept = 0;
    FOR_EACH (contender, contest->contenders)
        if ((*contender)->score.timing_count)
            contest->contenders.items[kept++] = *contender;
    contest->contenders.count = kept;
    contest->waiting.count = 0;
}
