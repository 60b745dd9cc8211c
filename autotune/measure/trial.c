/* A trial is one build, one checked call that also warms up, and a few timed ones. The race times its contenders in
 * turns, so that a machine whose speed drifts treats them alike. */
#include "autotune/measure/bench_state.h"

#include "autotune/measure/clock.h"
#include "autotune/measure/median.h"
#include "autotune/measure/shape.h"
#include "autotune/measure/standard.h"

#include <math.h>
#include <string.h>

enum { MAX_ROUNDS = 15, DEAR_BYTES = 1 << 24 };

static const double HANG_FACTOR = 20; /* a call that takes so many times the original's has hung */
static const double HOPELESS_FACTOR = 4;
static const double CPU_SLACK_SECONDS = 2;
static const double DEVICE_SLACK_SECONDS = 15; /* some drivers finish building a kernel at its first launch */
static const double COLD_START_SECONDS = 0.05;
static const double CLEAR_MARGIN = 1.25;
static const double WORTH_CHECKING = 0.99; /* of the time to beat */
static const double ROUND_SECONDS = 0.03;
static const double TURN_SECONDS = 0.01;

const char *trial_status_name(TrialStatus status)
{
    static const char *const names[] = {
        [TRIAL_OK] = "ok",
        [TRIAL_BUILD_FAILED] = "build_failed",
        [TRIAL_CRASHED] = "crashed",
        [TRIAL_HUNG] = "hung",
        [TRIAL_WRONG] = "wrong",
        [TRIAL_INACCURATE] = "inaccurate",
        [TRIAL_FELL_BACK] = "fell_back",
        [TRIAL_CUT_SHORT] = "cut_short",
        [TRIAL_INTERRUPTED] = "interrupted",
    };
    return names[status];
}

/* An original that was stopped gives no measure, but a variant that is as slow
 * as that is of no use either. */
double bench_call_limit(const Bench *bench, const Library *library, double to_beat)
{
    double limit = fmin(HANG_FACTOR * bench->original_seconds, HOPELESS_FACTOR * bench->patience);
    if (to_beat > 0)
        limit = fmin(limit, HOPELESS_FACTOR * to_beat);
    return limit + (library->device < 0 ? CPU_SLACK_SECONDS : DEVICE_SLACK_SECONDS);
}

static Trial trial_of(const Bench *bench, const Case *checked, Call call)
{
    static const TrialStatus statuses[] = {
        [CALL_DONE] = TRIAL_OK,
        [CALL_NOT_READY] = TRIAL_BUILD_FAILED,
        [CALL_CRASHED] = TRIAL_CRASHED,
        [CALL_STRAYED] = TRIAL_WRONG,
        [CALL_COMPLAINED] = TRIAL_FELL_BACK,
        [CALL_TIMED_OUT] = TRIAL_HUNG,
        [CALL_INTERRUPTED] = TRIAL_INTERRUPTED,
    };
    Trial trial = {.status = statuses[call.status], .message = call.message, .seconds = call.seconds};
    /* A hand-written kernel has no original to fall back to. */
    if (call.status == CALL_COMPLAINED && bench->request.arguments->standard)
        trial.status = strstr(call.message, STRAY_STORE) ? TRIAL_WRONG : TRIAL_CRASHED;
    trial.joules = call.seconds * bench->checker.runner.watts;
    trial.declined = call.fell_back;
    if (checked != &bench->tuned)
        return trial;
    if (trial.status == TRIAL_HUNG && call.seconds < HANG_FACTOR * bench->original_seconds)
        trial.status = TRIAL_CUT_SHORT;
    if (trial.status == TRIAL_OK && call.fell_back) {
        trial.status = TRIAL_FELL_BACK;
        trial.message = "ran the original's code at the tuned sizes";
    }
    return trial;
}

static Trial record(Bench *bench, Case *checked, const Library *library, Placement placement, double to_beat)
{
    Job job = {library, &checked->sample, placement, bench_call_limit(bench, library, to_beat)};
    return trial_of(bench, checked, runner_record(&bench->checker.runner, job, SECTION_TRIAL));
}

static Trial judge(Bench *bench, Case *checked, Trial recorded)
{
    if (recorded.status != TRIAL_OK)
        return recorded;
    Trial trial = case_judge(&bench->checker, checked);
    trial.seconds = recorded.seconds;
    trial.joules = recorded.joules;
    trial.declined = recorded.declined;
    return trial;
}

Trial bench_check(Bench *bench, Case *checked, const Library *library, Placement placement, double to_beat)
{
    return judge(bench, checked, record(bench, checked, library, placement, to_beat));
}

Trial bench_check_tuned(Bench *bench, const Library *library, Placement placement, double to_beat)
{
    if (!bench->slow)
        return bench_check(bench, &bench->tuned, library, placement, to_beat);

    Trial smaller = bench_check(bench, &bench->smaller, library, bench->checker.strictest, to_beat);
    if (smaller.status != TRIAL_OK) {
        smaller.message =
            arena_format(bench->arena, "%s, at %s", smaller.message,
                         shape_text(bench->arena, bench->request.arguments, bench->smaller.sample.integers));
        return smaller;
    }
    Trial trial = record(bench, &bench->tuned, library, placement, to_beat);
    if (trial.status != TRIAL_OK)
        return trial;
    if (!bench->tuned.accuracy) {
        sample_adopt_trial(&bench->tuned.sample);
        case_extrapolate(&bench->checker, &bench->tuned, &bench->smaller);
        bench->stand_in = library;
    }
    trial = judge(bench, &bench->tuned, trial);
    if (bench->stand_in && library != bench->stand_in && trial.status == TRIAL_OK)
        bench->agreements++;
    if (bench->stand_in && trial.status == TRIAL_WRONG) {
        bench->disagreements++;
        trial.message = arena_format(bench->arena, "%s (an earlier variant stands in for the original)", trial.message);
    }
    trial.error = smaller.error;
    trial.original_error = smaller.original_error;
    return trial;
}

static Pace *pace_of(Bench *bench, const Library *library)
{
    FOR_EACH (pace, bench->paces)
        if (pace->library == library)
            return pace;
    PUSH(bench->arena, bench->paces, (Pace){library, 0});
    return &bench->paces.items[bench->paces.count - 1];
}

/* Times a variant that has passed its check. */
static Trial time_checked(Bench *bench, const Library *library, Trial checked, Timing timing)
{
    Pace *pace = pace_of(bench, library);
    timing.usual = pace->seconds;
    timing.resident = bench->request.device_data;
    timing.cold = bench->request.cold;
    Job job = {library, &bench->tuned.sample, bench->natural, bench_call_limit(bench, library, 0)};
    Call call = runner_time(&bench->checker.runner, job, timing);
    Trial trial = trial_of(bench, &bench->tuned, call);
    if (trial.status == TRIAL_OK && (pace->seconds == 0 || trial.seconds < pace->seconds))
        pace->seconds = trial.seconds;
    if (trial.status == TRIAL_OK && call.gave_up)
        trial.status = TRIAL_CUT_SHORT;
    if (trial.status == TRIAL_OK && bench->request.meter && call.watts == 0)
        trial = (Trial){.status = TRIAL_FELL_BACK, .message = "ran while an energy counter stood still"};
    trial.error = checked.error;
    trial.original_error = checked.original_error;
    return trial;
}

static bool is_resident(const Bench *bench, const Library *library)
{
    return bench->request.device_data && library->device >= 0;
}

/* A checked call copies every array to the device and back, which may take a thousand times as long as the kernels. So
 * with resident arrays, a variant is checked only once. */
static Trial check_unless_passed(Bench *bench, const Library *library, double to_beat)
{
    FOR_EACH (passed, bench->passed)
        if (passed->library == library)
            return passed->trial;
    Trial trial = bench_check_tuned(bench, library, bench->natural, to_beat);
    if (trial.status == TRIAL_OK && is_resident(bench, library))
        PUSH(bench->arena, bench->passed, (Passed){library, trial});
    return trial;
}

/* For the same reason it is timed first, and not checked if it is behind. */
static Trial time_and_check(Bench *bench, const Library *library, Timing timing)
{
    Trial timed = time_checked(bench, library, (Trial){0}, timing);
    bool is_dear = bench->tuned.sample.layout->section_bytes > DEAR_BYTES;
    if (timed.status == TRIAL_OK && is_dear && timed.seconds > WORTH_CHECKING * timing.to_beat)
        timed.status = TRIAL_CUT_SHORT;
    if (timed.status != TRIAL_OK)
        return timed;
    Trial trial = check_unless_passed(bench, library, 0);
    trial.seconds = timed.seconds;
    trial.joules = timed.joules;
    return trial;
}

static Trial check_and_time(Bench *bench, const Library *library, Timing timing)
{
    Trial trial = check_unless_passed(bench, library, timing.to_beat);
    /* A device's first call says little: it may build kernels, and it makes copies that may not count. */
    if (trial.status == TRIAL_OK && library->device < 0 && timing.to_beat > 0 &&
        trial.seconds > 2 * timing.to_beat + COLD_START_SECONDS)
        trial.status = TRIAL_CUT_SHORT;
    return trial.status == TRIAL_OK ? time_checked(bench, library, trial, timing) : trial;
}

Trial bench_measure(Bench *bench, Candidate candidate, double to_beat, double deadline)
{
    Runner *runner = &bench->checker.runner;
    runner->deadline = deadline > 0 ? deadline : INFINITY;
    Trial trial;
    const Library *library = bench_build(bench, candidate, false, &trial);
    if (library) {
        Timing timing = {.to_beat = to_beat, .seconds = TIMING_SECONDS, .audit = true};
        /* A stand-in that leaves work out is ahead of all its rivals, and only their checks can show it up. */
        bool may_skip_check = is_resident(bench, library) && to_beat > 0 && (!bench->stand_in || bench->agreements);
        /* A hand-written kernel may store beyond the resident buffers, which have no margins. */
        may_skip_check &= !bench->request.arguments->standard;
        trial = (may_skip_check ? time_and_check : check_and_time)(bench, library, timing);
        runner_release(runner, library);
    }
    runner->deadline = INFINITY;
    return trial;
}

Trial bench_admit(Bench *bench, Candidate candidate)
{
    Trial trial = {.status = bench->baseline.lower_bound ? TRIAL_CUT_SHORT : TRIAL_OK,
                   .message = "",
                   .seconds = bench->baseline.seconds};
    const Library *library = candidate.text ? bench_build(bench, candidate, false, &trial) : NULL;
    return library ? check_unless_passed(bench, library, 0) : trial;
}

Trial bench_turn(Bench *bench, Candidate candidate)
{
    Trial trial = {0};
    const Library *library = bench_library(bench, candidate, &trial);
    return library ? time_checked(bench, library, trial, (Timing){.seconds = TURN_SECONDS, .brief = true}) : trial;
}

typedef struct {
    const Library *library;
    Trial trial;
    double seconds[MAX_ROUNDS], joules[MAX_ROUNDS];
    int rounds;
} Contender;

/* Its first call also warms it up, so it is checked once more, unless it has passed with resident arrays. */
static Contender enter_finalist(Bench *bench, Candidate finalist)
{
    Contender contender = {0};
    contender.library = bench_build(bench, finalist, false, &contender.trial);
    if (contender.library)
        contender.trial = check_unless_passed(bench, contender.library, 0);
    return contender;
}

static void take_turn(Bench *bench, Contender *contender)
{
    if (contender->trial.status != TRIAL_OK)
        return;
    contender->trial =
        time_checked(bench, contender->library, contender->trial, (Timing){.seconds = ROUND_SECONDS, .brief = true});
    if (contender->trial.status != TRIAL_OK)
        return;
    contender->joules[contender->rounds] = contender->trial.joules;
    contender->seconds[contender->rounds++] = contender->trial.seconds;
    contender->trial.joules = median(contender->joules, contender->rounds);
    contender->trial.seconds = median(contender->seconds, contender->rounds);
}

/* An original that was stopped must not beat a finalist merely because it was stopped early. */
static void raise_lower_bound(Bench *bench, const Trial *trials, int count)
{
    double slowest = 0;
    for (int i = 0; i < count; i++)
        if (trials[i].status == TRIAL_OK)
            slowest = fmax(slowest, trials[i].seconds);
    if (!bench->baseline.lower_bound || bench->baseline.seconds >= CLEAR_MARGIN * slowest)
        return;
    Job job = {bench->own, &bench->tuned.sample, bench->natural, CLEAR_MARGIN * slowest};
    Call call = runner_record(&bench->checker.runner, job, SECTION_TRIAL);
    if (call.status == CALL_DONE || call.status == CALL_TIMED_OUT) {
        bench->baseline.seconds = call.seconds;
        bench->baseline.lower_bound = call.status == CALL_TIMED_OUT;
    }
}

double bench_race(Bench *bench, const Candidate *finalists, int count, double seconds, Trial *trials)
{
    double end = clock_seconds() + seconds;
    Contender *contenders = NEW_ARRAY(bench->arena, Contender, count + 1);
    for (int i = 0; i < count; i++)
        contenders[i] = enter_finalist(bench, finalists[i]);

    /* A slow original would take the time that the finalists need. */
    Contender *original = &contenders[count];
    bool races = !bench->baseline.lower_bound && bench->baseline.seconds < fmax(seconds / 4, ROUND_SECONDS);
    *original = (Contender){.library = bench->own, .trial.status = races ? TRIAL_OK : TRIAL_CUT_SHORT};

    double round_seconds = 0;
    for (int round = 0; round == 0 || (round < MAX_ROUNDS && clock_seconds() + round_seconds < end); round++) {
        double start = clock_seconds();
        for (int turn = 0; turn <= count; turn++)
            take_turn(bench, &contenders[(round + turn) % (count + 1)]);
        round_seconds = clock_seconds() - start;
    }
    for (int i = 0; i < count; i++) {
        trials[i] = contenders[i].trial;
        if (contenders[i].library)
            runner_release(&bench->checker.runner, contenders[i].library);
    }
    raise_lower_bound(bench, trials, count);
    return original->trial.status == TRIAL_OK ? original->trial.seconds : bench->baseline.seconds;
}
