/* Opens a bench for a hand-written kernel, and checks its winner. All of that happens on the one set of arguments. */
#include "autotune/measure/standard_state.h"

#include "autotune/measure/io_guard.h"

#include <math.h>

/* A first call may build the kernel. */
static const double SLACK_SECONDS = 20;

enum { VERIFYING_ROUNDS = 2 };

static bool is_interrupted(const Bench *bench)
{
    return bench->request.interrupt && *bench->request.interrupt;
}

/* Returns NULL after setting `*problem`, which is worded to follow "it". */
static const Library *build(Bench *bench, Candidate candidate, bool serial, const char **problem)
{
    Trial failure;
    const Library *library = bench_build(bench, candidate, serial, &failure);
    if (!library) {
        *problem = arena_format(bench->arena, "does not build: %s", failure.message);
        return NULL;
    }
    const char *io =
        library->device < 0 && bench->request.refuses_io
            ? io_in_library(bench->arena, bench->request.arguments->program, library->path, bench->request.interrupt)
            : NULL;
    *problem = io ? arena_format(bench->arena, "is not run: %s", io) : NULL;
    return io ? NULL : library;
}

/* A configuration may use an array as scratch memory that the reference leaves alone. */
static const char *run_reference(Bench *bench, const Library *library, double seconds)
{
    const Arguments *arguments = bench->request.arguments;
    bench->checker.original = library;
    case_close(&bench->checker, &bench->tuned);
    Call call = case_open(&bench->checker, &bench->tuned, arguments->integers, 0, seconds);
    if (call.status == CALL_TIMED_OUT)
        return arena_format(bench->arena, "%s: it hangs, or needs a larger --budget", call.message);
    if (call.status != CALL_DONE)
        return call.message;
    Layout *layout = bench->tuned.sample.layout;
    for (int i = 0; i < arguments->program->parameters.count; i++)
        layout->slots[i].written =
            slot_is_memory(&layout->slots[i]) && !arguments->program->parameters.items[i].constant;
    return NULL;
}

static const char *try_baseline(Bench *bench, const char *text, double seconds)
{
    const Standard *standard = bench->request.arguments->standard;
    const char *problem = NULL;
    bench->own = build(bench, (Candidate){text, standard->device}, false, &problem);
    if (!bench->own || (!standard->reference && (problem = run_reference(bench, bench->own, seconds))))
        return problem;
    Job job = {bench->own, &bench->tuned.sample, bench->natural, seconds};
    Call call = runner_record(&bench->checker.runner, job, SECTION_TRIAL);
    if (call.status != CALL_DONE)
        return call.message;
    Trial trial = standard_judge(&bench->checker, job.sample);
    if (trial.status != TRIAL_OK)
        return trial.message;
    bench->original_seconds = call.seconds;
    Timing timing = {.seconds = TIMING_SECONDS,
                     .brief = call.seconds > TIMING_SECONDS,
                     .cold = bench->request.cold,
                     .resident = bench->request.device_data};
    call = runner_time(&bench->checker.runner, job, timing);
    bench->baseline.seconds = call.seconds;
    return call.status == CALL_DONE ? NULL : call.message;
}

static const char *find_baseline(Bench *bench, double seconds)
{
    StringList texts = bench->request.arguments->standard->baselines;
    const char *problem = try_baseline(bench, texts.items[0], seconds);
    if (!problem)
        return NULL;
    problem = arena_format(bench->arena, "the default configuration of `%s` %s",
                           bench->request.arguments->program->name, problem);
    for (int next = 1; next < texts.count && !is_interrupted(bench); next++)
        if (!try_baseline(bench, texts.items[next], seconds)) {
            bench_note(bench, arena_format(bench->arena, "%s\n    another one gives the time to beat", problem));
            return NULL;
        }
    if (texts.count > 1)
        return arena_format(bench->arena, "%s\n    %d others failed too", problem, texts.count - 1);
    return arena_format(bench->arena, "%s\n    each parameter's Default must belong to a configuration that works",
                        problem);
}

const char *standard_open(Bench *bench, double budget)
{
    const Standard *standard = bench->request.arguments->standard;
    double seconds = budget / 3 + SLACK_SECONDS;
    const char *problem = NULL;
    /* A hand-written function may count on aligned arrays, as a kernel can. */
    bench->natural = bench->checker.strictest = PLACE_AT_START;
    FOR_EACH (note, standard->notes)
        bench_note(bench, *note);
    if (standard->reference) {
        const Library *library = build(bench, (Candidate){.text = standard->reference}, true, &problem);
        if (!library || (problem = run_reference(bench, library, seconds)))
            return arena_format(bench->arena, "the reference function %s", problem);
    }
    if ((problem = find_baseline(bench, seconds)))
        return problem;
    bench->patience = fmax(bench->patience, bench->original_seconds);
    return standard_find_blind_spots(bench);
}

/* More calls give a race between threads or work-items more chances to show. */
Verdict standard_verify(Bench *bench, const Library *library)
{
    Verdict verdict = {.message = ""};
    for (; verdict.checks < VERIFYING_ROUNDS; verdict.checks++) {
        Trial trial = bench_check(bench, &bench->tuned, library, bench->natural, 0);
        if (trial.status != TRIAL_OK) {
            verdict.status = trial.status == TRIAL_CUT_SHORT ? TRIAL_HUNG : trial.status;
            verdict.message = arena_format(bench->arena, "it %s", trial.message);
            break;
        }
    }
    runner_release(&bench->checker.runner, library);
    return verdict;
}
