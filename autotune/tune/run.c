/* What every part of a run needs: its clock, its reports, and its interrupts. */
#include "autotune/tune/run.h"

#include "autotune/measure/clock.h"
#include "autotune/specialize/table.h"

#include <string.h>
#include <time.h>

const char *answers_text(Arena *arena, AnswerList answers)
{
    Text text = {.arena = arena};
    FOR_EACH (answer, answers)
        text_add(&text, "%s%s=%d", text.length ? " " : "", answer->name, answer->value);
    return text_string(&text);
}

AnswerList answers_of(Arena *arena, ChoiceList choices)
{
    AnswerList answers = {0};
    FOR_EACH (choice, choices)
        PUSH(arena, answers, (Answer){choice->name, choice->answer});
    return answers;
}

double run_spent(const Run *run)
{
    return clock_seconds() - run->started;
}

double run_cost(const Run *run, Trial trial)
{
    return trial.joules > 0 ? trial.joules / run_baseline(run).watts : trial.seconds;
}

double run_best_cost(const Run *run)
{
    double best = 0;
    FOR_EACH (contest, run->contests) {
        bool counts = contest->search && (!run->posted || contest == run->posted);
        const Point *leader = counts ? space_leader(&contest->search->space) : NULL;
        if (leader && (best == 0 || score_seconds(leader->score) < best))
            best = score_seconds(leader->score);
    }
    return best;
}

double contender_seconds(const Run *run, const Contender *contender)
{
    return run->request->meter ? contender->trial.seconds : score_seconds(&contender->score);
}

Candidate candidate_of(const Contest *contest, const Contender *contender)
{
    return (Candidate){contender ? contender->variant.text : NULL, contest->device};
}

Contender *find_contender(const Contest *contest, const char *text)
{
    FOR_EACH (contender, contest->contenders)
        if (!strcmp((*contender)->variant.text, text))
            return *contender;
    return NULL;
}

void run_report(const Run *run, TuneEventKind kind, const Contest *contest, const char *message)
{
    Baseline baseline = run_baseline(run);
    TuneEvent event = {
        .kind = kind,
        .message = message,
        .device = contest ? contest->label : NULL,
        .trials = run->attempts.count,
        .spent = run_spent(run),
        .original_seconds = baseline.seconds,
        .lower_bound = baseline.lower_bound,
        .best_seconds = run->request->meter ? 0 : run_best_cost(run),
        .best_joules = baseline.watts * run_best_cost(run),
    };
    run->request->report(run->request->user, &event);
}

static void note_rejection(Arena *arena, Contest *contest, const char *what, const char *message, bool is_fault)
{
    if (!contest->rejection || (is_fault && !contest->faulty))
        contest->rejection = arena_format(arena, "%s: %s", what, message);
    contest->faulty |= is_fault;
}

/* `blame` starts the second line. */
static void warn_once(Run *run, const Contest *contest, AnswerList answers, const char *what, const char *message,
                      const char *blame)
{
    Arena *arena = run->arena;
    /* One fault tends to show in many variants. */
    const char *kind = arena_format(arena, "%s %s %s", contest->label, what, blame);
    if (names_contain(run->reported, kind))
        return;
    PUSH(arena, run->reported, kind);
    run_report(run, EVENT_WARNING, contest,
               arena_format(arena,
                            "on %s, %s: %s\n"
                            "  %sThe variant is left out, and any more like it are in %s.\n"
                            "  Its choices: %s",
                            contest->label, what, message, blame, run->request->journal,
                            answers.count ? answers_text(arena, answers) : "the defaults"));
}

void run_reject(Run *run, Contest *contest, AnswerList answers, const char *what, const char *message, bool bug)
{
    note_rejection(run->arena, contest, what, message, bug);
    if (bug)
        warn_once(run, contest, answers, what, message, "This is a bug in whet. ");
}

/* whet vouches only for what it has proved. The author of a claim also wants to know if it costs accuracy. */
static void reject_contender(Run *run, Contest *contest, const Contender *contender, const char *message, bool is_fault)
{
    if (run->request->arguments->standard) { /* a hand-written kernel's failures are its own */
        note_rejection(run->arena, contest, contender->failure, message, is_fault);
        return;
    }
    StringList claims = claims_of(run->arena, contender->variant.steps);
    if (!claims.count) {
        run_reject(run, contest, contender->answers, contender->failure, message, is_fault);
        return;
    }
    note_rejection(run->arena, contest, contender->failure, message, is_fault);
    Text blame = {.arena = run->arena};
    FOR_EACH (claim, claims)
        text_add(&blame, "It rests on what %s\n  ", *claim);
    if (is_fault || contender->trial.status == TRIAL_INACCURATE)
        warn_once(run, contest, contender->answers, contender->failure, message, text_string(&blame));
}

void run_reject_trial(Run *run, Contest *contest, Contender *contender, TrialStatus status, const char *message)
{
    static const struct {
        TrialStatus status;
        const char *what;
        bool bug;
    } failures[] = {
        {TRIAL_BUILD_FAILED, "a variant did not build", true},
        {TRIAL_CRASHED, "a variant crashed", true},
        {TRIAL_HUNG, "a variant hung", true},
        {TRIAL_WRONG, "a variant gave a wrong answer", true},
        {TRIAL_INACCURATE, "a variant rounded worse than is allowed", false},
        {TRIAL_FELL_BACK, "a variant fell back to the original", false},
    };
    for (int index = 0; index < COUNT_OF(failures); index++)
        if (failures[index].status == status) {
            contender->failure = failures[index].what;
            contender->trial.status = status;
            reject_contender(run, contest, contender, message, failures[index].bug);
        }
}

void run_note_final(Run *run, Contest *contest, const char *event, Contender *contender, Trial trial, double cost)
{
    bool passed = trial.status == TRIAL_OK;
    JournalTrial line = {.device = contest->label,
                         .digest = contender->digest,
                         .choices = answers_of(run->arena, contender->variant.choices),
                         .status = trial_status_name(trial.status),
                         .message = trial.message,
                         .seconds = passed ? trial.seconds : 0,
                         .cost = cost,
                         .joules = passed ? trial.joules : 0};
    journal_add(run->journal, event, &line);
    if (line.seconds > 0)
        contender->final_seconds = line.seconds;
    if (passed)
        return;
    score_add(&contender->score, OUTCOME_FAILED, 0);
    run_reject_trial(run, contest, contender, trial.status, trial.message);
    if (contender == contest->incumbent)
        contest->incumbent = NULL;
}

bool run_take_interrupt(Run *run)
{
    if (!*run->request->interrupt || run->interrupted)
        return false;
    run->interrupted = true;
    /* `timeout` and `make` signal both the process and its group, which is still one request. */
    struct timespec rest = {.tv_nsec = 100 * 1000 * 1000};
    while (nanosleep(&rest, &rest))
        continue;
    *run->request->interrupt = 0;
    if (run_best_cost(run) > 0)
        run_report(run, EVENT_NOTE, NULL, "checking the best so far; interrupt again to leave without it");
    return true;
}
