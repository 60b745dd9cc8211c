/* A run from start to finish. */
#include "autotune/record/digest.h"
#include "autotune/tune/run.h"

#include <math.h>
#include <string.h>

static const char *describe_value(Arena *arena, const Parameter *parameter, const Argument *value)
{
    if (value->null || parameter->kind != PARAMETER_ARRAY)
        return value->null ? "NULL" : value->text;
    const char *text = value->contents ? digest_of(arena, value->contents, value->elements * parameter->element_bytes)
                                       : arena_format(arena, "%zu random", value->elements);
    if (value->rows.lengths)
        text = arena_format(arena, "%s in rows %s", text,
                            digest_of(arena, value->rows.lengths, value->rows.count * sizeof(size_t)));
    return value->inside < 0 ? text : arena_format(arena, "%s, %zu bytes into %d", text, value->offset, value->inside);
}

static json_t *describe_arguments(Arena *arena, const Arguments *arguments)
{
    json_t *described = json_object();
    for (int index = 0; index < arguments->program->parameters.count; index++) {
        const Parameter *parameter = &arguments->program->parameters.items[index];
        const Argument *value = &arguments->values[index];
        if (parameter->origin == ORIGIN_DECLARED || value->given)
            json_object_set_new(described, parameter->name, json_from_text(describe_value(arena, parameter, value)));
    }
    return described;
}

/* Everything that a time depends on, or the course of the search. The budget is not part of it, so a run can be resumed
 * with a larger one. */
static json_t *describe_run(const Run *run)
{
    Arena *arena = run->arena;
    const TuneRequest *request = run->request;
    const Toolchain *toolchain = request->toolchain;
    json_t *devices = json_object();
    FOR_EACH (contest, run->contests) {
        const Device *device = contest->device;
        if (device->kind == DEVICE_MIXED && run->contests.count > 1)
            continue;
        json_object_set_new(devices, contest->label,
                            json_pack("{s:o, s:o, s:i}", "name", json_from_text(device->name), "driver",
                                      json_from_text(device->driver), "threads", device->cores));
    }
    json_t *build = json_pack("{s:o, s:o, s:o}", "compiler", json_from_text(toolchain->identity), "flags",
                              json_from_texts(toolchain->user_flags), "link", json_from_texts(toolchain->links));
    json_t *settings = json_pack("{s:b, s:f, s:b, s:b}", "exact", request->exact, "tolerance", request->tolerance,
                                 "device_data", request->device_data, "forced", request->forced);
    /* These are left out at their defaults, so that journals from before they existed still resume. */
    if (strcmp(toolchain->command, DEFAULT_COMPILER) != 0)
        json_object_set_new(build, "cc", json_from_texts(toolchain->compiler));
    if (request->deterministic)
        json_object_set_new(settings, "deterministic", json_true());
    json_t *search =
        json_pack("{s:I, s:o, s:o, s:o}", "seed", (json_int_t)request->seed, "choose", json_from_answers(request->pins),
                  "without", json_from_texts(request->without), "only", json_from_texts(request->only));
    const Program *program = request->arguments->program;
    return json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:o}", "function", program->name, "hash", program->hash,
                     "arguments", describe_arguments(arena, request->arguments), "devices", devices, "build", build,
                     "settings", settings, "search", search);
}

static TuneStatus open_bench(Run *run, TuneResult *result)
{
    const TuneRequest *request = run->request;
    BenchRequest bench = {.arguments = request->arguments,
                          .toolchain = request->toolchain,
                          .exact = request->exact,
                          .tolerance = request->tolerance,
                          .device_data = request->device_data,
                          .refuses_io = request->refuses_io,
                          .seed = request->seed,
                          .budget = request->budget,
                          .interrupt = request->interrupt};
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
    BenchError error = {0};
    run->bench = bench_open(run->arena, &bench, &error);
    if (!run->bench) {
        result->error = error.message;
        return error.fault == BENCH_BAD_INPUT ? TUNE_BAD_INPUT
               : error.fault == BENCH_BROKEN  ? TUNE_FAILED
                                              : TUNE_INTERRUPTED;
    }

    Baseline baseline = bench_baseline(run->bench);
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
    if (run_generate(run, result->device, answers, true, &again, &cause) == CHILD_DONE)
        result->snapshots = again.steps;
    else
        run_report(run, EVENT_WARNING, NULL, arena_format(run->arena, "cannot show the winner's steps (%s)", cause));
}

static TuneStatus decide_devices(Run *run, TuneResult *result)
{
    run_take_interrupt(run);
    double race_seconds = fmin(fmax(RACING_SHARE * run->request->budget / run->contests.count, 0.2), 15);
    FOR_EACH (contest, run->contests) {
        DeviceResult device;
        if (is_idle_mix(run, contest))
            continue;
        if (contest_decide(run, contest, is_in_the_running(run, contest) ? race_seconds : 0.2, &device,
                           &result->error)) {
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

static TuneStatus search_and_decide(Run *run, TuneResult *result)
{
    const TuneRequest *request = run->request;
    run->journal = journal_open(run->arena, request->journal, describe_run(run), &result->error);
    if (!run->journal)
        return TUNE_BAD_INPUT;
    if (journal_pending(run->journal))
        run_report(run, EVENT_NOTE, NULL,
                   arena_format(run->arena, "resuming an interrupted run: %d measurements are in %s",
                                journal_pending(run->journal), request->journal));

    search_devices(run);
    result->trials = run->trials;
    result->status = decide_devices(run, result);
    bench_close(run->bench); /* its worker's threads may still be spinning */
    run->bench = NULL;
    FOR_EACH (device, result->devices)
        if (device->device->kind == DEVICE_CPU && result->status == TUNE_DONE)
            device->limit = find_limit(run, device->device);
    bool kept = !result->devices.count || request->keep(request->user, result, &result->error);

    const char *failure = journal_close(run->journal, kept && result->status != TUNE_INTERRUPTED);
    if (failure)
        run_report(run, EVENT_WARNING, NULL, failure);
    return kept ? result->status : TUNE_FAILED;
}

TuneResult tune(Arena *arena, const TuneRequest *request)
{
    Run run = {.arena = arena, .request = request, .started = request->started};
    TuneResult result = {0};
    if (!open_contests(&run, &result.error))
        result.status = *request->interrupt ? TUNE_INTERRUPTED : TUNE_BAD_INPUT;
    else if ((result.status = open_bench(&run, &result)) == TUNE_DONE)
        result.status = search_and_decide(&run, &result);
    bench_close(run.bench);
    return result;
}
