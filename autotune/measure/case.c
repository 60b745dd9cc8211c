/* The relaxed bound: a variant's largest error may be 4 times the original's, plus a few ulp of the output's scale.
 *
 * On one number the original's error is a lottery, so it is pooled over further draws of the inputs. Pooling can only
 * raise the bound. Draws are therefore made only while a variant is outside it, and kept for all later variants: that
 * decides as if all had been made first, and most runs need none. */
#include "autotune/measure/case.h"

#include "autotune/measure/number.h"
#include "autotune/measure/standard_state.h"

#include <float.h>
#include <math.h>

static const double ERROR_FACTOR = 4;
static const double ROUNDING_FACTOR = 100;  /* an error within so many bounds is put down to rounding */
static const double PRECISE_SLOWDOWN = 100; /* long double may be emulated */
static const double SLACK_SECONDS = 5;

/* With many outputs, further draws matter only when their errors move together, as in a running sum. */
static const double SPARE_DRAWS_SECONDS = 1;

enum { NUDGES = 4 }; /* one may leave two numbers equal by chance */

static Call run_original(Checker *checker, Case *checked, double seconds)
{
    Draw draw = checker->draw;
    draw.draw = checked->draw;
    draw.nudge = checked->nudge;
    /* The start keeps the diagonal of a matrix with a fixed row length. Every trial rests on case 0 and its draws. */
    draw.from_start = checked->draw < POOLED_OUTPUTS;
    sample_fill(&checked->sample, draw);
    Call call = runner_record(&checker->runner, (Job){checker->original, &checked->sample, checker->strictest, seconds},
                              SECTION_EXPECTED);
    checked->seconds = call.seconds;
    if (call.status == CALL_DONE)
        sample_learn_writes(&checked->sample);
    return call;
}

/* Must come before the original's first call, and before the sample is filled: a global that differs from the sample's
 * input is then one that does not start as zeros. */
static Call read_initial_globals(Checker *checker, const Sample *sample)
{
    const Program *program = checker->arguments->program;
    Call call = runner_read_globals(&checker->runner, checker->original, sample, SECTION_TRIAL);
    if (call.status != CALL_DONE)
        return call;
    const char **initial = NEW_ARRAY(checker->arena, const char *, program->parameters.count);
    for (int i = 0; i < program->parameters.count; i++)
        initial[i] = sample_initial(checker->arena, sample, i);
    checker->draw.initial = initial;
    return call;
}

static bool has_globals(const Program *program)
{
    FOR_EACH (parameter, program->parameters)
        if (parameter->origin == ORIGIN_GLOBAL)
            return true;
    return false;
}

Call case_open(Checker *checker, Case *checked, const long *integers, unsigned long draw, double seconds)
{
    *checked = (Case){.draw = draw * POOLED_OUTPUTS, .truth = SECTION_EXPECTED};
    const char *problem = sample_open(checker->arena, checker->arguments, integers, &checked->sample);
    if (problem)
        return (Call){.status = CALL_NOT_READY, .message = arena_format(checker->arena, "could not run: %s", problem)};
    Call call = {.status = CALL_DONE};
    if (has_globals(checker->arguments->program) && !checker->draw.initial)
        call = read_initial_globals(checker, &checked->sample);
    return call.status == CALL_DONE ? run_original(checker, checked, seconds) : call;
}

void case_close(Checker *checker, Case *checked)
{
    runner_forget(&checker->runner, &checked->sample);
    sample_close(&checked->sample);
}

static Call run_precise(Checker *checker, Case *checked)
{
    double seconds = fmin(checker->precise_seconds, PRECISE_SLOWDOWN * checked->seconds + SLACK_SECONDS);
    Call call = runner_record(&checker->runner, (Job){checker->precise, &checked->sample, checker->strictest, seconds},
                              SECTION_PRECISE);
    checked->truth = call.status == CALL_DONE ? SECTION_PRECISE : SECTION_EXPECTED;
    checked->seconds += call.seconds;
    return call;
}

static bool writes_output(const Case *checked, Output output)
{
    const Layout *layout = checked->sample.layout;
    return layout->changed[SECTION_EXPECTED][output.slot] || output.slot == layout->result;
}

static void pool(const Checker *checker, const Case *drawn, Accuracy *accuracy)
{
    for (int i = 0; i < checker->outputs.count; i++) {
        Output output = checker->outputs.items[i];
        if (!writes_output(drawn, output))
            continue;
        Magnitude magnitude = compare_magnitude(&drawn->sample, output);
        double error = compare_deviation(&drawn->sample, output, SECTION_EXPECTED, drawn->truth).error;
        accuracy[i].error = fmax(accuracy[i].error, error);
        accuracy[i].scale = fmax(accuracy[i].scale, magnitude.scale);
        accuracy[i].written += magnitude.written;
    }
}

Call case_calibrate(Checker *checker, Case *checked)
{
    Call call = run_precise(checker, checked);
    if (call.status == CALL_INTERRUPTED)
        return call;
    checked->accuracy = NEW_ARRAY(checker->arena, Accuracy, checker->outputs.count);
    checked->draws = 1;
    pool(checker, checked, checked->accuracy);
    return call;
}

void case_extrapolate(Checker *checker, Case *checked, const Case *smaller)
{
    /* A sum's error grows at worst with its length. */
    double growth = 1;
    for (int i = 0; i < checker->arguments->program->parameters.count; i++)
        if (checked->sample.integers[i] != smaller->sample.integers[i])
            growth = fmax(growth, (double)checked->sample.integers[i] / (double)smaller->sample.integers[i]);

    checked->truth = SECTION_EXPECTED;
    checked->accuracy = NEW_ARRAY(checker->arena, Accuracy, checker->outputs.count);
    pool(checker, checked, checked->accuracy);
    for (int i = 0; smaller->accuracy && i < checker->outputs.count; i++) {
        Accuracy known = smaller->accuracy[i];
        double epsilon = float_epsilon(checker->outputs.items[i].scalar);
        double share = known.scale > 0 ? fmax(known.error / known.scale, epsilon) : epsilon;
        checked->accuracy[i].error = fmin(share * growth, fmax(share, sqrt(epsilon))) * checked->accuracy[i].scale;
    }
}

static double bound_of(const Checker *checker, const Case *checked, int index)
{
    Scalar scalar = checker->outputs.items[index].scalar;
    Accuracy accuracy = checked->accuracy[index];
    double underflow = scalar == TYPE_F32 ? FLT_MIN : DBL_MIN;
    double rounding = ERROR_FACTOR * accuracy.error + checker->ulps * float_epsilon(scalar) * accuracy.scale;
    return fmax(rounding + underflow, checker->tolerance * accuracy.scale);
}

static bool may_draw(const Checker *checker, const Case *checked, int index)
{
    if (checked->truth != SECTION_PRECISE || checked->draws == POOLED_OUTPUTS)
        return false;
    bool few = checked->accuracy[index].written < POOLED_OUTPUTS;
    return checked->draws * checked->seconds <= (few ? checker->pooling_seconds : SPARE_DRAWS_SECONDS);
}

/* Pools further draws until the output's bound covers `error`, or no more are due. Returns false if interrupted. */
static bool draw_until_covered(Checker *checker, Case *checked, int index, double error)
{
    Case other = {0};
    Call call = {.status = CALL_DONE};
    while (isfinite(error) && error > bound_of(checker, checked, index) && may_draw(checker, checked, index)) {
        if (!other.sample.layout &&
            sample_open(checker->arena, checker->arguments, checked->sample.integers, &other.sample))
            break;
        other.draw = checked->draw + (unsigned long)checked->draws;
        call = run_original(checker, &other, ERROR_FACTOR * checked->seconds + SLACK_SECONDS);
        if (call.status == CALL_DONE)
            call = run_precise(checker, &other);
        if (call.status == CALL_INTERRUPTED)
            break;
        if (call.status == CALL_DONE)
            pool(checker, &other, checked->accuracy);
        checked->draws = call.status == CALL_DONE ? checked->draws + 1 : POOLED_OUTPUTS;
    }
    case_close(checker, &other);
    return call.status != CALL_INTERRUPTED;
}

static double share_of(double error, double scale)
{
    return fmin(scale > 0 ? error / scale : error, DBL_MAX);
}

static double number_at(const Case *checked, Section section, Output output, size_t at)
{
    return (double)number_load(output.scalar, sample_contents(&checked->sample, section, output.slot) + at);
}

/* Whether a number of the original's, which a slight change turned from `expected` into `other`, has so few right
 * digits that a variant may well be off by `error`. */
static bool explains(double expected, double other, double error, double least_move)
{
    double moved = fabs(other - expected);
    return !isfinite(other) != !isfinite(expected) ||
           (isinf(error) ? moved > fabs(expected) / 2 : moved > least_move && error <= ROUNDING_FACTOR * moved);
}

/* These two ask whether rounding alone decides what the original has there, as after a pivot that cancels to 0, or
 * nearly. The precise run cannot tell, since it may cancel as well. The first overwrites SECTION_TRIAL. */
static bool moves_with_rounding(Checker *checker, Case *checked, Output output, Deviation deviation)
{
    double expected = number_at(checked, SECTION_EXPECTED, output, deviation.at);
    Job job = {checker->original, &checked->sample, checker->strictest,
               ERROR_FACTOR * checked->seconds + SLACK_SECONDS};
    for (int lean = -1; lean <= 1; lean += 2) {
        if (runner_record_leaning(&checker->runner, job, SECTION_TRIAL, lean).status != CALL_DONE)
            return false;
        /* NaN spreads, so it is enough that it starts elsewhere. */
        Deviation own = compare_deviation(&checked->sample, output, SECTION_TRIAL, SECTION_EXPECTED);
        if ((isinf(deviation.error) && isinf(own.error)) ||
            explains(expected, number_at(checked, SECTION_TRIAL, output, deviation.at), deviation.error,
                     fabs(expected) / 2))
            return true;
    }
    return false;
}

/* Equal rows cancel however they are rounded, and only supplied arrays have them. */
static bool moves_with_inputs(Checker *checker, Case *checked, int index, Deviation deviation)
{
    Output output = checker->outputs.items[index];
    double expected = number_at(checked, SECTION_EXPECTED, output, deviation.at);
    double least_move = fmin(sqrt(float_epsilon(output.scalar)) * checked->accuracy[index].scale, fabs(expected) / 2);
    Case other = {.draw = checked->draw};
    bool moves = false,
         runs = !sample_open(checker->arena, checker->arguments, checked->sample.integers, &other.sample);
    for (other.nudge = 1; other.nudge <= NUDGES && runs && !moves; other.nudge++) {
        runs = run_original(checker, &other, ERROR_FACTOR * checked->seconds + SLACK_SECONDS).status == CALL_DONE;
        moves = runs && explains(expected, number_at(&other, SECTION_EXPECTED, output, deviation.at), deviation.error,
                                 least_move);
        runs &= other.nudge * checked->seconds <= SPARE_DRAWS_SECONDS;
    }
    case_close(checker, &other);
    return moves;
}

static Trial judge_output(Checker *checker, Case *checked, int index, double *nearness)
{
    Output output = checker->outputs.items[index];
    Deviation deviation = compare_deviation(&checked->sample, output, SECTION_TRIAL, checked->truth);
    if (!draw_until_covered(checker, checked, index, deviation.error))
        return (Trial){.status = TRIAL_INTERRUPTED, .message = "was interrupted"};

    Accuracy accuracy = checked->accuracy[index];
    double bound = bound_of(checker, checked, index);
    *nearness = deviation.error / bound;
    Trial trial = {.message = "",
                   .error = share_of(deviation.error, accuracy.scale),
                   .original_error = share_of(accuracy.error, accuracy.scale)};
    if (deviation.error <= bound)
        return trial;

    trial.message = compare_describe(checker->arena, &checked->sample, SECTION_TRIAL, output, deviation.at);
    trial.status = TRIAL_WRONG;
    if (deviation.error <= fmax(ROUNDING_FACTOR * bound, cbrt(float_epsilon(output.scalar)) * accuracy.scale)) {
        trial.status = TRIAL_INACCURATE;
        trial.message =
            arena_format(checker->arena, "%s: an error of %.2g, beside the original's %.2g and a bound of %.2g",
                         trial.message, trial.error, trial.original_error, share_of(bound, accuracy.scale));
    }
    trial.is_noise = !checked->too_slow &&
                     ((trial.status == TRIAL_WRONG && moves_with_rounding(checker, checked, output, deviation)) ||
                      moves_with_inputs(checker, checked, index, deviation));
    if (trial.is_noise) {
        trial.status = TRIAL_INACCURATE;
        trial.message = arena_format(checker->arena, "%s, which rounding alone decides", trial.message);
    }
    return trial;
}

Trial case_judge(Checker *checker, Case *checked)
{
    const Sample *sample = &checked->sample;
    if (checker->arguments->standard)
        return standard_judge(checker, sample);
    const char *difference = checker->exact ? compare_bits(checker->arena, sample, SECTION_TRIAL)
                                            : compare_all_but_rounding(checker->arena, sample, SECTION_TRIAL);
    if (difference)
        return (Trial){.status = TRIAL_WRONG, .message = difference};
    Trial worst = {.status = TRIAL_OK, .message = ""};
    if (checker->exact || (!checked->accuracy && !compare_bits(checker->arena, sample, SECTION_TRIAL)))
        return worst;
    if (!checked->accuracy && case_calibrate(checker, checked).status == CALL_INTERRUPTED)
        return (Trial){.status = TRIAL_INTERRUPTED, .message = "was interrupted"};

    double nearest = -1;
    for (int i = 0; i < checker->outputs.count; i++) {
        if (!writes_output(checked, checker->outputs.items[i]))
            continue;
        double nearness = 0;
        Trial trial = judge_output(checker, checked, i, &nearness);
        if (trial.status != TRIAL_OK)
            return trial;
        if (nearness > nearest) {
            nearest = nearness;
            worst = trial;
        }
    }
    return worst;
}

const char *case_doubt(Checker *checker, Case *checked, Placement placement, double seconds)
{
    Call call =
        runner_record(&checker->runner, (Job){checker->original, &checked->sample, placement, seconds}, SECTION_TRIAL);
    if (call.status != CALL_DONE)
        return call.message;
    if (compare_bits(checker->arena, &checked->sample, SECTION_TRIAL))
        return "gave different results in two calls with the same arguments";
    return NULL;
}
