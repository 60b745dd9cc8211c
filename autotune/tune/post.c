/* The calls of bench.h on the run's bench: its own, or that of the posted contest's home. A rank that is lost or
 * stopped in the middle of one ends the run as an interrupt does, so the journal stays open. */
#include "autotune/measure/clock.h"
#include "autotune/measure/team.h"
#include "autotune/tune/stations.h"

#include <math.h>

static const Trial INTERRUPTED = {.status = TRIAL_INTERRUPTED, .message = "interrupted"};

static Report ask_home(const Run *run, Order order, const Candidate *candidates, int count)
{
    Station *home = run->posted->home;
    order.seat = seat_for(home->member, run->posted->device);
    for (int index = 0; index < count; index++)
        PUSH(run->arena, order.texts, candidates[index].text);
    Report report = crew_ask(run->request->crew, home->member, order, run->request->interrupt);
    if (!report.error)
        home->baseline = report.baseline;
    report_losses(run);
    return report;
}

static void note_status(Run *run, TrialStatus status)
{
    run->interrupted |= status == TRIAL_INTERRUPTED && !*run->request->interrupt;
}

static Trial trial_in(Run *run, const Report *report, int index)
{
    Trial trial = index < report->trials.count ? report->trials.items[index] : INTERRUPTED;
    note_status(run, trial.status);
    return trial;
}

static Trial ask_for_trial(Run *run, OrderKind kind, Candidate candidate)
{
    Report report = ask_home(run, (Order){.kind = kind}, &candidate, 1);
    return trial_in(run, &report, 0);
}

Baseline run_baseline(const Run *run)
{
    return run->posted ? run->posted->home->baseline : run->bench ? bench_baseline(run->bench) : (Baseline){0};
}

Trial run_measure_fully(Run *run, Candidate candidate)
{
    return run->posted ? ask_for_trial(run, ORDER_MEASURE, candidate) : bench_measure(run->bench, candidate, 0, 0);
}

double run_race(Run *run, const Candidate *finalists, int count, double seconds, Trial *trials)
{
    if (!run->posted)
        return bench_race(run->bench, finalists, count, seconds, trials);
    Report report = ask_home(run, (Order){ORDER_RACE, .seconds = seconds}, finalists, count);
    for (int index = 0; index < count; index++)
        trials[index] = trial_in(run, &report, index);
    return report.number;
}

Verdict run_verify(Run *run, Candidate candidate, const int *edges, int edge_count, double seconds)
{
    if (!run->posted)
        return bench_verify(run->bench, candidate, edges, edge_count, seconds);
    Order order = {ORDER_VERIFY, .seconds = seconds, .edges = {(int *)edges, edge_count}};
    Report report = ask_home(run, order, &candidate, 1);
    Verdict verdict = report.error ? (Verdict){.status = TRIAL_INTERRUPTED, .message = report.error} : report.verdict;
    note_status(run, verdict.status);
    return verdict;
}

int run_pool_errors(Run *run, const Candidate *candidates, int count, double seconds, double *errors)
{
    if (!run->posted)
        return bench_pool_errors(run->bench, candidates, count, seconds, errors);
    Report report = ask_home(run, (Order){ORDER_POOL_ERRORS, .seconds = seconds}, candidates, count);
    for (int index = 0; index < count; index++)
        errors[index] = index < report.errors.count ? report.errors.items[index] : INFINITY;
    return (int)report.number;
}

typedef struct {
    Run *run;
    const Candidate *candidates;
} Lineup;

static Trial sample_at_home(void *user, int candidate)
{
    const Lineup *lineup = user;
    return ask_for_trial(lineup->run, ORDER_TURN, lineup->candidates[candidate]);
}

Interleaving *run_interleaving_begin(Run *run, const Candidate *candidates, int count)
{
    if (!run->posted)
        return interleaving_begin(run->arena, run->bench, candidates, count);
    Lineup *lineup = arena_copy(run->arena, &(Lineup){run, candidates}, sizeof *lineup);
    Interleaving *interleaving =
        interleaving_new(run->arena, sample_at_home, lineup, count, (unsigned long)(1e6 * clock_seconds()));
    for (int index = 0; index < count; index++) {
        interleaving->series[index].trial = ask_for_trial(run, ORDER_ADMIT, candidates[index]);
        interleaving->interrupted |= interleaving->series[index].trial.status == TRIAL_INTERRUPTED;
    }
    return interleaving;
}

void run_interleaving_end(const Run *run, Interleaving *interleaving)
{
    if (run->posted)
        ask_home(run, (Order){ORDER_DISMISS, .hush = run->posted->home->is_crowded},
                 ((const Lineup *)interleaving->user)->candidates, interleaving->count);
    else
        interleaving_end(interleaving);
}

Load run_load(const Run *run)
{
    if (!run->posted)
        return load_now(bench_worker(run->bench));
    return ask_home(run, (Order){ORDER_LOAD, .hush = run->posted->home->is_crowded}, NULL, 0).load;
}

int run_processors(const Run *run)
{
    return run->posted ? run->posted->home->member->whereabouts.processors : processor_count();
}

void run_close_bench(Run *run)
{
    bench_close(run->bench);
    run->bench = NULL;
    if (run->stations.count)
        crew_ask_all(run->request->crew, run->arena, (Order){.kind = ORDER_CLOSE});
}

Limit run_find_limit(Run *run, const Device *device)
{
    if (!run->posted)
        return find_limit(run, device);
    FOR_EACH (contest, run->contests)
        if (contest->device == device && post_contest(run, contest))
            return ask_home(run, (Order){.kind = ORDER_LIMIT}, NULL, 0).limit;
    return (Limit){0};
}
