#include "autotune/tune/untuned.h"

#include "autotune/tune/edges.h"
#include "autotune/tune/generation.h"
#include "autotune/tune/references.h"

/* Someone is waiting, so a slow original gets as little patience as under this budget. */
static const double LIKE_A_BUDGET = 20;
static const double GENERATING_SECONDS = 30;

/* For each size. The checks around the edges of tiles fit well within it; what goes are repeats at large sizes. */
static const double CHECKING_SECONDS = 0.4;

static double time_for_checks(const Arguments *arguments)
{
    int sizes = 0;
    for (int index = 0; index < arguments->program->parameters.count; index++)
        sizes += arguments->values[index].is_size;
    return CHECKING_SECONDS * (sizes ? sizes : 1);
}

static Bench *open_bench(Arena *arena, const TuneRequest *request, TuneResult *result)
{
    BenchRequest wanted = request_for_bench(request);
    wanted.budget = LIKE_A_BUDGET;
    const char *cause = NULL;
    if (generate_references(arena, request_for_device(request, NULL), GENERATING_SECONDS, NULL, &wanted.references,
                            &cause) != CHILD_DONE) {
        result->status = TUNE_FAILED;
        result->error =
            arena_format(arena, "whet failed while preparing the function (%s); this is a bug in whet", cause);
        return NULL;
    }
    BenchError error = {0};
    Bench *bench = bench_open(arena, &wanted, &error);
    result->original_text = wanted.references.original;
    result->error = error.message;
    result->status = bench ? TUNE_DONE : error.fault == BENCH_BAD_INPUT ? TUNE_BAD_INPUT : TUNE_FAILED;
    return bench;
}

/* Returns NULL, or why the variant will not do. */
static const char *try_defaults(Arena *arena, const TuneRequest *request, Bench *bench, DeviceResult *result)
{
    VariantRequest wanted = request_for_device(request, result->device);
    wanted.answers = request->pins;
    wanted.snapshots = request->snapshots;
    const char *cause = NULL;
    Variant variant;
    if (generate_apart(arena, request, &wanted, GENERATING_SECONDS, &variant, &cause) != CHILD_DONE)
        return arena_format(arena, "generating the variant failed: %s", cause);
    result->variant = variant;
    result->snapshots = request->snapshots ? variant.steps : (StepList){0};
    if (!variant.text || !variant.outlined)
        return variant.text ? "whet found no loop that it can rewrite there" : variant.refusal.message;

    Candidate candidate = {variant.text, result->device};
    result->trials = 1;
    result->trial = bench_measure(bench, candidate, 0, 0);
    Verdict verdict = {result->trial.status, .message = result->trial.message};
    ValueList edges = edges_of(arena, NULL, answers_of(arena, variant.choices));
    if (verdict.status == TRIAL_OK)
        verdict = bench_verify(bench, candidate, edges.items, edges.count, time_for_checks(request->arguments));
    if (verdict.status != TRIAL_OK)
        return arena_format(arena, "the default variant did not pass (%s): %s", trial_status_name(verdict.status),
                            verdict.message);
    result->skipped = verdict.skipped;
    result->loops = variant.loops;
    return NULL;
}

TuneResult take_defaults(Arena *arena, const TuneRequest *request)
{
    TuneResult result = {0};
    Bench *bench = open_bench(arena, request, &result);
    if (!bench)
        return result;
    Baseline baseline = bench_baseline(bench);
    FOR_EACH (device, request->devices) {
        /* Only a race can tell that a mix is worth having. */
        if (device->kind == DEVICE_MIXED && request->devices.count > 1)
            continue;
        DeviceResult own = {device, .original_seconds = baseline.seconds, .lower_bound = baseline.lower_bound};
        own.reason = try_defaults(arena, request, bench, &own);
        own.original_won = own.reason != NULL;
        if (own.original_won)
            own.trial = (Trial){.seconds = baseline.seconds};
        result.trials += own.trials;
        PUSH(arena, result.devices, own);
    }
    bench_close(bench);
    return result;
}
