/* The error of one output on one input is a lottery, so it cannot say which of two right variants is more accurate.
 * This takes the mean over several draws, the same for each candidate. */
#include "autotune/measure/bench_state.h"

#include "autotune/measure/clock.h"

#include <math.h>

/* Apart from the draws of the trials and of the winner's check. */
enum { FIRST_DRAW = 1 << 20 };

static double worst_error(const Checker *checker, const Case *drawn)
{
    double worst = 0;
    FOR_EACH (output, checker->outputs) {
        double scale = compare_magnitude(&drawn->sample, *output).scale;
        if (scale > 0)
            worst = fmax(worst, compare_deviation(&drawn->sample, *output, SECTION_TRIAL, drawn->truth).error / scale);
    }
    return worst;
}

static void add_draw(Bench *bench, const Case *drawn, const Candidate *candidates, int count, double *errors)
{
    for (int index = 0; index < count; index++) {
        Trial failure;
        const Library *library = isinf(errors[index]) ? NULL : bench_library(bench, candidates[index], &failure);
        Job job = {library, &drawn->sample, bench->natural, library ? bench_call_limit(bench, library, 0) : 0};
        bool ran = library && runner_record(&bench->checker.runner, job, SECTION_TRIAL).status == CALL_DONE;
        errors[index] += ran ? worst_error(&bench->checker, drawn) : INFINITY;
    }
}

int bench_pool_errors(Bench *bench, const Candidate *candidates, int count, double seconds, double *errors)
{
    Checker *checker = &bench->checker;
    const long *integers = (bench->slow ? &bench->smaller : &bench->tuned)->sample.integers;
    double end = clock_seconds() + seconds;
    for (int index = 0; index < count; index++)
        errors[index] = 0;

    int draws = 0;
    for (bool ran = checker->precise != NULL; ran && draws < POOLED_OUTPUTS && (!draws || clock_seconds() < end);) {
        Case drawn;
        Call call = case_open(checker, &drawn, integers, FIRST_DRAW + (unsigned long)draws, 2 * bench->patience);
        ran = call.status == CALL_DONE && case_calibrate(checker, &drawn).status == CALL_DONE;
        if (ran)
            add_draw(bench, &drawn, candidates, count, errors);
        draws += ran;
        case_close(checker, &drawn);
    }
    for (int index = 0; index < count; index++) {
        errors[index] /= draws ? draws : 1;
        bench_dismiss(bench, candidates[index]);
    }
    return draws;
}
