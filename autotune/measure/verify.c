/* The winner's check. A trial saw one set of inputs at one size, lying as malloc would put them. Here the variant meets
 * fresh inputs at many sizes, first with each array ending at a guard page and then with each starting at one.
 *
 * These arguments are whet's invention, so the original may not be meant for them. A failure counts only if the
 * original, tried again in the same way, survives and repeats itself. */
#include "autotune/measure/bench_state.h"

#include "autotune/measure/clock.h"
#include "autotune/measure/contents.h"
#include "autotune/measure/shape.h"
#include "autotune/measure/standard_state.h"

#include <math.h>

enum {
    ALWAYS_MADE = 2, /* sizes 0 and 1, however little time there is */
    MAX_FAULTS_LISTED = 5,
};

static const double ORIGINAL_FACTOR = 4;
static const double SLACK_SECONDS = 1;

typedef struct {
    Bench *bench;
    const Library *library;
    unsigned long draws;
    int late, faults;
    Verdict verdict;
} Verification;

static void skip(Verification *verification, const char *where, const char *reason)
{
    Arena *arena = verification->bench->arena;
    if (verification->faults++ < MAX_FAULTS_LISTED)
        PUSH(arena, verification->verdict.skipped, arena_format(arena, "at %s, the original %s", where, reason));
}

static bool interrupted(Verification *verification)
{
    Interrupt interrupt = verification->bench->request.interrupt;
    if (interrupt && *interrupt) {
        verification->verdict.status = TRIAL_INTERRUPTED;
        verification->verdict.message = "was interrupted";
    }
    return verification->verdict.status == TRIAL_INTERRUPTED;
}

static void check_placements(Verification *verification, Case *checked, const char *where, double seconds)
{
    Bench *bench = verification->bench;
    bool declined = false;
    for (Placement placement = bench->checker.strictest; placement <= PLACE_AT_START; placement++) {
        Trial trial = checked == &bench->tuned ? bench_check_tuned(bench, verification->library, placement, 0)
                                               : bench_check(bench, checked, verification->library, placement, 0);
        declined |= trial.declined;
        if (trial.status == TRIAL_OK)
            continue;

        bool affordable = checked != &bench->tuned || !bench->slow;
        const char *doubt = affordable ? case_doubt(&bench->checker, checked, placement, seconds) : NULL;
        if (trial.is_noise && checked != &bench->tuned)
            doubt = "gives a result that rounding alone decides, as after a pivot near 0";
        if (interrupted(verification))
            return;
        if (doubt) {
            skip(verification, where, doubt);
            return;
        }
        verification->verdict.status = trial.status == TRIAL_CUT_SHORT ? TRIAL_HUNG : trial.status;
        verification->verdict.message = arena_format(bench->arena, "at %s, it %s", where, trial.message);
        verification->verdict.integers = checked->sample.integers;
        return;
    }
    verification->verdict.checks++;
    verification->verdict.declined += declined;
}

static double original_limit(const Bench *bench)
{
    return fmin(ORIGINAL_FACTOR * bench->original_seconds, bench->patience) + SLACK_SECONDS;
}

static void check_fresh(Verification *verification, const long *integers)
{
    Bench *bench = verification->bench;
    const char *where = shape_text(bench->arena, bench->request.arguments, integers);
    if (bench->checker.draw.fractions)
        where = arena_format(bench->arena, "%s, with fractions added to whole numbers", where);
    Case fresh;
    Call call = case_open(&bench->checker, &fresh, integers, ++verification->draws, original_limit(bench));
    if (call.status == CALL_DONE)
        check_placements(verification, &fresh, where, original_limit(bench));
    else if (!interrupted(verification))
        skip(verification, where, call.message);
    case_close(&bench->checker, &fresh);
}

/* A variant that is less accurate than it may be can pass on one number by luck, but not on sixteen. */
static int fresh_draws(const Checker *checker, const Case *largest)
{
    size_t fewest = POOLED_OUTPUTS;
    for (int i = 0; largest->accuracy && i < checker->outputs.count; i++) {
        size_t written = largest->accuracy[i].written / (size_t)largest->draws;
        if (written > 0 && written < fewest)
            fewest = written;
    }
    return (int)(POOLED_OUTPUTS / fewest);
}

static void check_plan(Verification *verification, SizePlan plan, double seconds_of_large, double end)
{
    for (int i = 0; i < plan.count && verification->verdict.status == TRIAL_OK; i++) {
        bool large = plan.items[i].large;
        if ((i < ALWAYS_MADE && !large) || clock_seconds() + (large ? seconds_of_large : 0) < end)
            check_fresh(verification, plan.items[i].integers);
        else
            verification->late++;
    }
}

/* A program's first call often sees arrays of zeros or ones. Those hide a wrong subscript, and leave nothing to round.
 */
static bool has_whole_floats(const Arguments *arguments)
{
    for (int i = 0; i < arguments->program->parameters.count; i++)
        if (contents_have_whole_floats(&arguments->program->parameters.items[i], &arguments->values[i]))
            return true;
    return false;
}

static void list_omissions(Verification *verification)
{
    Arena *arena = verification->bench->arena;
    if (verification->faults > MAX_FAULTS_LISTED)
        PUSH(arena, verification->verdict.skipped,
             arena_format(arena, "%d more checks, on which the original failed too",
                          verification->faults - MAX_FAULTS_LISTED));
    if (verification->late > 0)
        PUSH(arena, verification->verdict.skipped,
             arena_format(arena, "%d checks at the larger sizes, for lack of time", verification->late));
}

Verdict bench_verify(Bench *bench, Candidate candidate, const int *edges, int edge_count, double seconds)
{
    Trial failure;
    const Library *library = bench_build(bench, candidate, false, &failure);
    if (!library)
        return (Verdict){.status = failure.status, .message = failure.message};
    if (bench->request.arguments->standard)
        return standard_verify(bench, library);
    if (library == bench->stand_in && bench->agreements == 0 && bench->disagreements > 0)
        return (Verdict){.status = TRIAL_WRONG,
                         .message =
                             "it stood in for the slow original at the tuned sizes, and no other variant agreed"};

    const Arguments *arguments = bench->request.arguments;
    double end = clock_seconds() + seconds;
    Verification verification = {bench, library, .verdict = {.message = ""}};
    const Case *largest = bench->slow ? &bench->smaller : &bench->tuned;
    SizePlan plan = plan_sizes(bench->arena, arguments, largest->sample.integers, edges, edge_count,
                               fresh_draws(&bench->checker, largest));
    check_plan(&verification, plan, largest->seconds, end);
    if (has_whole_floats(arguments)) {
        bench->checker.draw.fractions = true;
        check_plan(&verification, plan_briefly(bench->arena, plan), largest->seconds, end);
        bench->checker.draw.fractions = false;
    }
    if (verification.verdict.status == TRIAL_OK)
        check_placements(&verification, &bench->tuned, shape_text(bench->arena, arguments, arguments->integers),
                         original_limit(bench));

    list_omissions(&verification);
    runner_release(&bench->checker.runner, library);
    return verification.verdict;
}

Verdict bench_verify_at(Bench *bench, Candidate candidate, SizePlan plan, double seconds)
{
    Trial failure;
    const Library *library = bench_build(bench, candidate, false, &failure);
    if (!library)
        return (Verdict){.status = failure.status, .message = failure.message};
    Verification verification = {bench, library, .verdict = {.message = ""}};
    check_plan(&verification, plan, 0, clock_seconds() + seconds);
    list_omissions(&verification);
    runner_release(&bench->checker.runner, library);
    return verification.verdict;
}
