/* A run from start to finish. */
#include "autotune/tune/exclusions.h"
#include "autotune/tune/generation.h"
#include "autotune/tune/stations.h"

#include <math.h>

static TuneStatus open_own_bench(Run *run, const BenchRequest *bench, const char **message)
{
    BenchError error = {0};
    double began = run_spent(run);
    run->bench = bench_open(run->arena, bench, &error);
    run->opening_seconds = run_spent(run) - began;
    if (run->bench)
        return TUNE_DONE;
    *message = error.message;
    return error.fault == BENCH_BAD_INPUT ? TUNE_BAD_INPUT
           : error.fault == BENCH_BROKEN  ? TUNE_FAILED
                                          : TUNE_INTERRUPTED;
}

TuneStatus run_open_bench(Run *run, TuneResult *result)
{
    const TuneRequest *request = run->request;
    BenchRequest bench = request_for_bench(request);
    bench.budget = request->budget;
    bench.interrupt = request->interrupt;
    bench.meter = request->meter;
    run_report(run, EVENT_STAGE, NULL, "timing the original");
    const char *cause = NULL;
    ChildEnding ending = run_generate_references(run, &bench.references, &cause);
    if (ending == CHILD_INTERRUPTED)
        return TUNE_INTERRUPTED;
    if (ending != CHILD_DONE) {
        result->error =
            arena_format(run->arena, "whet failed while preparing the function (%s); this is a bug in whet", cause);
        return TUNE_FAILED;
    }
    TuneStatus status =
        request->crew ? open_stations(run, &result->error) : open_own_bench(run, &bench, &result->error);
    if (status != TUNE_DONE)
        return status;

    Baseline baseline = run_baseline(run);
    result->original_text = bench.references.original;
    FOR_EACH (note, baseline.notes)
        run_report(run, EVENT_NOTE, NULL, *note);
    return TUNE_DONE;
}

static void add_snapshots(const Run *run, DeviceResult *result)
{
    Variant again;
    const char *cause = NULL;
    AnswerList answers = answers_of(run->arena, result->variant.choices);
    if (result->inherited)
        run_report(run, EVENT_WARNING, NULL, "cannot show the winner's steps without its specializer");
    else if (run_generate(run, result->device, answers, true, &again, &cause) == CHILD_DONE)
        result->snapshots = again.steps;
    else
        run_report(run, EVENT_WARNING, NULL, arena_format(run->arena, "cannot show the winner's steps (%s)", cause));
}

/* During the search, its neighbours' work would have counted as other programs'. A contest that has lost all its ranks
 * is left for the run that resumes this one. */
static bool move_to_home(Run *run, Contest *contest)
{
    if (!post_contest(run, contest)) {
        run->interrupted = true;
        return false;
    }
    run->first_load = run->finals_load = run_load(run);
    return true;
}

static TuneStatus decide_devices(Run *run, TuneResult *result)
{
    run_take_interrupt(run);
    double race_seconds = fmin(fmax(RACING_SHARE * run->request->budget / run->contests.count, 0.2), 15);
    run->finals_load = run_load(run);
    FOR_EACH (contest, run->contests) {
        DeviceResult device;
        if (is_idle_mix(run, contest) || (run->stations.count && !move_to_home(run, contest)))
            continue;
        if (contest_decide(run, contest, is_in_the_running(run, contest) ? race_seconds : 0.2, &device,
                           &result->error)) {
            device.busy = busy_processors(run, contest);
            device.specializers = origins_of(run, &device);
            device.loops = judge_loops(run, contest, &device);
            if (run->request->snapshots)
                add_snapshots(run, &device);
            PUSH(run->arena, result->devices, device);
        } else if (result->error) {
            return TUNE_FAILED;
        }
    }
    return run->interrupted ? TUNE_INTERRUPTED : TUNE_DONE;
}

static void list_trials(const Run *run, TuneResult *result)
{
    result->trials = run->attempts.count;
    FOR_EACH (attempt, run->attempts) {
        const Contender *contender = attempt->contender;
        AnswerList choices =
            contender->digest ? answers_of(run->arena, contender->variant.choices) : contender->answers;
        PUSH(run->arena, result->tried,
             (TuneTrial){attempt->contest->label, choices, contender->trial.status, contender_seconds(run, contender)});
    }
}

static void close_journal(const Run *run, bool finished, TuneResult *result)
{
    if (finished && run->request->has_sequel) {
        result->journal = run->journal;
        return;
    }
    const char *failure = journal_close(run->journal, finished);
    if (failure)
        run_report(run, EVENT_WARNING, NULL, failure);
}

static TuneStatus search_and_decide(Run *run, TuneResult *result)
{
    const TuneRequest *request = run->request;
    run->journal = journal_open(run->arena, request->journal, describe_run(run), &result->error);
    if (!run->journal)
        return TUNE_BAD_INPUT;
    if (request->fresh)
        journal_start_afresh(run->journal);
    if (journal_pending(run->journal))
        run_report(run, EVENT_NOTE, NULL,
                   arena_format(run->arena, "resuming an interrupted run: %d measurement%s in %s",
                                journal_pending(run->journal), journal_pending(run->journal) == 1 ? " is" : "s are",
                                request->journal));

    run->first_load = run_load(run);
    start_searches(run);
    search_devices(run);
    if (request->supervision && !*request->interrupt) {
        VariantRequest searched = request_for_device(request, NULL);
        supervision_conclude(request->supervision, &searched);
    }
    result->status = decide_devices(run, result);
    result->leads = leads_from(run);
    list_trials(run, result);
    run_close_bench(run); /* its worker's threads may still be spinning */
    FOR_EACH (device, result->devices)
        if (device->device->kind == DEVICE_CPU && result->status == TUNE_DONE && !request->arguments->standard)
            device->limit = run_find_limit(run, device->device);
    bool kept = !result->devices.count || request->keep(request->user, result, &result->error);
    close_journal(run, kept && result->status != TUNE_INTERRUPTED, result);
    return kept ? result->status : TUNE_FAILED;
}

static void tell(void *user, bool is_warning, const char *message)
{
    run_report(user, is_warning ? EVENT_WARNING : EVENT_NOTE, NULL, message);
}

static Listener swap_listener(Supervision *supervision, Listener listener)
{
    Listener before = supervision ? supervision->listener : (Listener){0};
    if (supervision)
        supervision->listener = listener;
    return before;
}

TuneResult tune(Arena *arena, const TuneRequest *request)
{
    Run run = {.arena = arena, .request = request, .started = request->started};
    TuneResult result = {0};
    Listener callers = swap_listener(request->supervision, (Listener){tell, &run});
    if ((result.error = check_own_passes(arena, request)) || !open_contests(&run, &result.error))
        result.status = *request->interrupt ? TUNE_INTERRUPTED : TUNE_BAD_INPUT;
    else if ((result.status = run_open_bench(&run, &result)) == TUNE_DONE)
        result.status = search_and_decide(&run, &result);
    run_close_bench(&run);
    swap_listener(request->supervision, callers);
    result.spent = run_spent(&run);
    return result;
}
