/* Opening a bench: learning what the original gives, how accurate it is and how long it takes, before any variant is
 * tried. Each step returns false after filling in the error. */
#include "autotune/measure/bench_state.h"

#include "ast/walk.h"
#include "autotune/measure/io_guard.h"
#include "autotune/measure/shape.h"
#include "autotune/measure/standard_state.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    PLAIN_ULPS = 4,
    LIBRARY_ULPS = 12, /* a vector exp or a refined root is good to 4 ulp, and formulas multiply a few of them */
    SMALLEST_CAP = 7,
};

static const double PRECISE_PATIENCE = 3;
static const double UNLIMITED_BUDGET = 300; /* even then, an original that hangs must be found out */
static const double LEAST_PATIENCE = 2;
static const double LAST_RESORT_SECONDS = 5;
static const double SMALLER_CALL_SECONDS = 0.02;

typedef struct {
    Bench *bench;
    BenchError *error;
    double budget;
    const Library *imported;
} Opening;

static bool fail(const Opening *opening, BenchFault fault, const char *message)
{
    Interrupt interrupt = opening->bench->request.interrupt;
    *opening->error =
        interrupt && *interrupt ? (BenchError){BENCH_INTERRUPTED, "interrupted"} : (BenchError){fault, message};
    return false;
}

static const char *function_name(const Bench *bench)
{
    return bench->request.arguments->program->name;
}

static bool make_folder(const Opening *opening)
{
    const char *problem = folder_make(opening->bench->arena, &opening->bench->folder);
    return !problem || fail(opening, BENCH_BROKEN, problem);
}

static bool build_users_text(const Opening *opening, bool serial, const Library **library)
{
    Bench *bench = opening->bench;
    Trial failure;
    *library = bench_build(bench, (Candidate){.text = bench->request.references.original}, serial, &failure);
    if (*library)
        return true;

    /* The file as it is gives errors at the user's own lines. */
    BuildRequest request = {.arguments = bench->request.arguments,
                            .library = arena_format(bench->arena, "%s/plain.so", bench->folder.path),
                            .serial = serial,
                            .seconds = BUILD_SECONDS,
                            .interrupt = bench->request.interrupt};
    ProcessResult plain = toolchain_build(bench->arena, bench->request.toolchain, &request);
    return fail(opening, BENCH_BAD_INPUT,
                arena_format(bench->arena, "`%s` does not build: %s", function_name(bench),
                             plain.succeeded ? failure.message : plain.output));
}

static bool build_whets_text(const Opening *opening, const char *text, const Library **library)
{
    Bench *bench = opening->bench;
    Trial failure;
    *library = bench_build(bench, (Candidate){.text = text}, true, &failure);
    return *library || fail(opening, BENCH_BROKEN,
                            arena_format(bench->arena, "a bug in whet: `%s`, as whet read it, does not build: %s",
                                         function_name(bench), failure.message));
}

static bool needs_precise_run(const Checker *checker)
{
    return !checker->exact && checker->outputs.count > 0;
}

static bool build_references(Opening *opening)
{
    Bench *bench = opening->bench;
    References texts = bench->request.references;
    return build_users_text(opening, true, &bench->checker.original) && build_users_text(opening, false, &bench->own) &&
           build_whets_text(opening, texts.imported, &opening->imported) &&
           (!needs_precise_run(&bench->checker) || build_whets_text(opening, texts.precise, &bench->checker.precise));
}

/* Nothing has been loaded yet, so not even a constructor has run. */
static bool check_io(const Opening *opening)
{
    const Bench *bench = opening->bench;
    const Program *program = bench->request.arguments->program;
    if (!bench->request.refuses_io)
        return true;
    const char *problem = NULL;
    const Library *builds[] = {bench->checker.original, bench->own};
    for (int i = 0; i < COUNT_OF(builds) && !problem; i++)
        problem = io_in_library(bench->arena, program, builds[i]->path, bench->request.interrupt);
    return !problem || fail(opening, BENCH_BAD_INPUT, problem);
}

static bool has_random_array(const Bench *bench, bool of_integers)
{
    const Arguments *arguments = bench->request.arguments;
    for (int i = 0; i < arguments->program->parameters.count; i++) {
        const Parameter *parameter = &arguments->program->parameters.items[i];
        if (!of_integers && draw_fills_floats(bench->checker.draw, arguments, i))
            return true;
        bool is_random = parameter->kind == PARAMETER_ARRAY && !arguments->values[i].contents &&
                         !(parameter->origin == ORIGIN_GLOBAL && parameter->own_elements);
        FOR_EACH (field, parameter->fields)
            if (of_integers && is_random && scalar_is_integer(field->scalar))
                return true;
    }
    return false;
}

static bool fail_original(const Opening *opening, const char *build, Call call)
{
    const Bench *bench = opening->bench;
    const char *message = arena_format(bench->arena, "on the given arguments, the original `%s`%s %s",
                                       function_name(bench), build, call.message);
    if (call.left_array)
        message = arena_format(bench->arena, "%s\n    if the array must be longer, add --extent NAME=LENGTH", message);
    const Arguments *arguments = bench->request.arguments;
    for (int i = 0; call.status == CALL_CRASHED && !call.left_array && i < arguments->program->parameters.count; i++) {
        const Parameter *handle = &arguments->program->parameters.items[i];
        if (handle->kind == PARAMETER_ADDRESS && !handle->unused && arguments->values[i].null &&
            !arguments->values[i].given)
            message = arena_format(bench->arena, "%s\n    `%s` is null; name a function or a variable with --set %s",
                                   message, handle->name, assignment_text(bench->arena, handle->name, "NAME"));
    }
    if (call.status != CALL_NOT_READY && has_random_array(bench, true))
        message = arena_format(
            bench->arena,
            "%s\n    arrays of integers are random; give subscripts and counts with --input NAME=FILE.npy, "
            "or record a real call with `whet capture`",
            message);
    return fail(opening, call.status == CALL_NOT_READY ? BENCH_BROKEN : BENCH_BAD_INPUT, message);
}

static Call reopen(Bench *bench, Case *checked, const long *integers, double seconds)
{
    case_close(&bench->checker, checked);
    return case_open(&bench->checker, checked, integers, 0, seconds);
}

static Call open_tuned(Bench *bench)
{
    return reopen(bench, &bench->tuned, bench->request.arguments->integers, bench->patience);
}

static bool gives_nan(const Bench *bench)
{
    FOR_EACH (output, bench->checker.outputs)
        if (compare_magnitude(&bench->tuned.sample, *output).has_nan)
            return true;
    return false;
}

/* A function may divide by its integers or take the logarithm of its floats. NaNs would check little and time badly. */
static Call try_positive_inputs(Bench *bench, Call first)
{
    bool crashed = first.status == CALL_CRASHED && !first.left_array && has_random_array(bench, true);
    bool undefined = first.status == CALL_DONE && first.seconds < bench->patience / 4 &&
                     has_random_array(bench, false) && gives_nan(bench);
    if (!crashed && !undefined)
        return first;
    bench->checker.draw.positive = true;
    Call second = open_tuned(bench);
    if (second.status == CALL_DONE && (crashed || !gives_nan(bench))) {
        bench_note(bench, arena_format(bench->arena, "random inputs are positive, since on others the original %s",
                                       crashed ? first.message : "gives NaN"));
        return second;
    }
    bench->checker.draw.positive = false;
    return crashed ? first : open_tuned(bench);
}

/* A function that uses aligned loads faults on an array that merely ends at a page. */
static Call try_aligned_arrays(Bench *bench, Call first)
{
    if (first.status != CALL_CRASHED || first.left_array)
        return first;
    bench->checker.strictest = PLACE_AT_START;
    Call second = open_tuned(bench);
    if (second.status != CALL_DONE) {
        bench->checker.strictest = PLACE_AT_END;
        return first;
    }
    bench->natural = PLACE_AT_START;
    bench_note(bench, "arrays start at a page, since the original crashes on less aligned ones");
    return second;
}

static bool can_shrink(Bench *bench, long cap)
{
    const Arguments *arguments = bench->request.arguments;
    return !shape_equal(arguments, shape_capped(bench->arena, arguments, cap), arguments->integers);
}

/* Doubles the sizes from tiny ones until a call takes long enough to mean something. They stay odd, to leave a part of
 * a tile at every edge. The original must finish at the first that it survives: that tells a slow one from a hung one.
 */
static Call open_smaller(Bench *bench)
{
    Call call = {.status = CALL_CRASHED, .message = "crashed at every smaller size"};
    long best = 0;
    for (long cap = SMALLEST_CAP; can_shrink(bench, cap) && cap < LONG_MAX / 4; cap = 2 * cap + 5) {
        call =
            reopen(bench, &bench->smaller, shape_capped(bench->arena, bench->request.arguments, cap), bench->patience);
        if (call.status == CALL_DONE)
            best = cap;
        else if (best || call.status == CALL_TIMED_OUT || call.status == CALL_INTERRUPTED)
            break;
        if (call.seconds > SMALLER_CALL_SECONDS)
            break;
    }
    if (best && call.status != CALL_DONE)
        call =
            reopen(bench, &bench->smaller, shape_capped(bench->arena, bench->request.arguments, best), bench->patience);
    return call;
}

/* For an original that is slow and cannot be run at smaller sizes. */
static Call wait_for_original(const Opening *opening)
{
    Bench *bench = opening->bench;
    bench->patience = bench->checker.precise_seconds = opening->budget / 3 + LAST_RESORT_SECONDS;
    Call call = open_tuned(bench);
    if (call.status == CALL_TIMED_OUT)
        call.message = arena_format(bench->arena, "%s: it hangs, or needs a larger --budget", call.message);
    return call;
}

static bool run_original(const Opening *opening)
{
    Bench *bench = opening->bench;
    Call call = try_aligned_arrays(bench, try_positive_inputs(bench, open_tuned(bench)));
    if (call.status == CALL_TIMED_OUT) {
        Call smaller = open_smaller(bench);
        bench->slow = bench->baseline.lower_bound = smaller.status == CALL_DONE;
        if (smaller.status == CALL_TIMED_OUT)
            call.message =
                arena_format(bench->arena, "%s, nor at %s: it seems to hang", call.message,
                             shape_text(bench->arena, bench->request.arguments, bench->smaller.sample.integers));
        else if (!bench->slow)
            call = wait_for_original(opening);
    }
    bench->original_seconds = call.seconds;
    return call.status == CALL_DONE || bench->slow || fail_original(opening, "", call);
}

/* Nothing says how long such memory is, so it cannot be compared, nor freed between calls. */
static bool check_pointers(const Opening *opening)
{
    Bench *bench = opening->bench;
    const char *problem =
        compare_find_allocation(bench->arena, bench->slow ? &bench->smaller.sample : &bench->tuned.sample);
    return !problem || fail(opening, BENCH_BAD_INPUT,
                            arena_format(bench->arena,
                                         "the original `%s` %s, which whet cannot check\n    move the loops to a "
                                         "function that is given the memory, and tune that",
                                         function_name(bench), problem));
}

static bool calibrate(const Opening *opening)
{
    Bench *bench = opening->bench;
    if (!needs_precise_run(&bench->checker))
        return true;
    Call call = case_calibrate(&bench->checker, bench->slow ? &bench->smaller : &bench->tuned);
    bench->tuned.too_slow = bench->slow || call.status == CALL_TIMED_OUT;
    if (call.status == CALL_TIMED_OUT && !bench->slow && open_smaller(bench).status == CALL_DONE) {
        bench->slow = true;
        call = case_calibrate(&bench->checker, &bench->smaller);
        case_extrapolate(&bench->checker, &bench->tuned, &bench->smaller);
    }
    if (call.status == CALL_INTERRUPTED)
        return fail(opening, BENCH_INTERRUPTED, call.message);
    if (call.status != CALL_DONE)
        bench_note(bench,
                   arena_format(bench->arena,
                                "the higher-precision run %s, so variants must stay within %d ulp of the original; "
                                "--tolerance allows more",
                                call.message, bench->checker.ulps));
    return true;
}

/* The trees that every variant starts from must mean what the text means. */
static bool check_import(const Opening *opening)
{
    Bench *bench = opening->bench;
    bool reduced =
        bench->slow || (bench->original_seconds > bench->patience / 4 && open_smaller(bench).status == CALL_DONE);
    Case *checked = reduced ? &bench->smaller : &bench->tuned;
    Job job = {opening->imported, &checked->sample, bench->checker.strictest, PRECISE_PATIENCE * bench->patience};
    Call call = runner_record(&bench->checker.runner, job, SECTION_TRIAL);
    const char *difference =
        call.status == CALL_DONE ? compare_bits(bench->arena, &checked->sample, SECTION_TRIAL) : call.message;
    if (!difference)
        return true;
    const char *doubt = case_doubt(&bench->checker, checked, job.placement, job.seconds);
    if (doubt)
        return fail(opening, BENCH_BAD_INPUT,
                    arena_format(bench->arena,
                                 "the original `%s` %s, so no variant can be checked against it; it may read "
                                 "uninitialized memory, a clock or a file",
                                 function_name(bench), doubt));
    return fail(opening, BENCH_BROKEN,
                arena_format(bench->arena, "a bug in whet, so nothing is tuned: `%s`, as whet read it, %s",
                             function_name(bench), difference));
}

static bool time_original(const Opening *opening)
{
    Bench *bench = opening->bench;
    const Program *program = bench->request.arguments->program;
    bool same_build = bench->request.toolchain->user_flags.count == 0 && strcmp(program->source, program->serial) == 0;
    Job job = {bench->own, &bench->tuned.sample, bench->natural, fmax(LEAST_PATIENCE, opening->budget / 10)};
    if (same_build && bench->original_seconds >= job.seconds) {
        bench->baseline.seconds = bench->original_seconds;
        return true;
    }
    /* A slow call is its own warm-up, and is timed once. */
    Call call = runner_record(&bench->checker.runner, job, SECTION_TRIAL);
    if (call.status == CALL_DONE &&
        call.seconds < fmax(job.seconds / 4, bench->request.meter ? meter_window(bench->request.meter) : 0))
        call =
            runner_time(&bench->checker.runner, job, (Timing){.seconds = TIMING_SECONDS, .cold = bench->request.cold});
    bench->baseline.seconds = call.seconds;
    bench->baseline.lower_bound = call.status == CALL_TIMED_OUT;
    return call.status == CALL_DONE || call.status == CALL_TIMED_OUT ||
           fail_original(opening, ", built with its OpenMP pragmas and your flags,", call);
}

static bool check_meter(const Opening *opening)
{
    Bench *bench = opening->bench;
    bench->baseline.watts = bench->checker.runner.watts;
    return !bench->request.meter || bench->baseline.watts > 0 ||
           fail(opening, BENCH_BAD_INPUT, "--objective energy: an energy counter stood still while the original ran");
}

static bool note_library_call(const Expr *expr, void *data)
{
    if (expr->kind == EXPR_OPERATION && (operator_info(expr->op)->inexact || expr->op == OP_SQRT))
        *(bool *)data = true;
    return true;
}

static int allowed_ulps(const Program *program)
{
    bool calls_library = false;
    FOR_EACH (region, program->regions)
        stmt_visit_exprs((*region)->body, note_library_call, &calls_library);
    return calls_library ? LIBRARY_ULPS : PLAIN_ULPS;
}

static bool open_on_original(Opening *opening)
{
    if (!build_references(opening) || !check_io(opening) || !run_original(opening) || !check_pointers(opening) ||
        !calibrate(opening) || !check_import(opening) || !time_original(opening))
        return false;
    bench_note_caveats(opening->bench);
    return true;
}

static bool open_on_standard(Opening *opening)
{
    const char *problem = standard_open(opening->bench, opening->budget);
    return !problem || fail(opening, BENCH_BAD_INPUT, problem);
}

Bench *bench_open(Arena *arena, const BenchRequest *request, BenchError *error)
{
    Bench *bench = NEW(arena, Bench);
    Opening opening = {bench, error, request->budget > 0 ? request->budget : UNLIMITED_BUDGET, NULL};
    bench->arena = arena;
    bench->request = *request;
    bench->natural = PLACE_AS_MALLOC;
    bench->patience = fmax(LEAST_PATIENCE, opening.budget / 10);
    bench->checker = (Checker){
        .arena = arena,
        .arguments = request->arguments,
        .runner = {.arena = arena,
                   .interrupt = request->interrupt,
                   .deadline = INFINITY,
                   .profiling = request->device_data,
                   .kept = &bench->tuned.sample,
                   .meter = request->meter},
        .outputs = float_outputs(arena, request->arguments->program),
        .exact = request->exact,
        .tolerance = request->tolerance,
        .ulps = allowed_ulps(request->arguments->program),
        .precise_seconds = PRECISE_PATIENCE * bench->patience,
        .pooling_seconds = PRECISE_PATIENCE * bench->patience,
        .draw = {.seed = request->seed},
        .strictest = PLACE_AT_END,
    };
    if (!make_folder(&opening) || !(request->arguments->standard ? open_on_standard : open_on_original)(&opening) ||
        !check_meter(&opening)) {
        bench_close(bench);
        return NULL;
    }
    return bench;
}
