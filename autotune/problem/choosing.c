/* A problem's space as whet's search and `whet space` see it: choices, pins, and a count. */
#include "autotune/problem/solver.h"

#include "ast/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For the values of one parameter: each may take a share of the steps that are left, and the least. */
enum { FINDING_STEPS = 16000000, SHARES = 8, LEAST_STEPS = 5000 };
enum { MOST_VALUES_NAMED = 20 };

/* A long double holds every whole number below this. */
static const long double MOST_EXACT = 0x1p64L;

static int position_of(const ProblemParameter *parameter, int answer)
{
    int position = parameter->spellings.count - 1;
    while (position >= 0 && parameter->answers[position] != answer)
        position--;
    return position;
}

static const char *unknown_value(Arena *arena, const ProblemParameter *parameter, const char *value)
{
    Text text = {.arena = arena};
    text_add(&text, "--choose %s=%s: its values are ", parameter->name, value);
    for (int position = 0; position < parameter->spellings.count && position < MOST_VALUES_NAMED; position++)
        text_add(&text, "%s%s", position ? ", " : "", parameter->spellings.items[position]);
    text_add(&text, "%s", parameter->spellings.count > MOST_VALUES_NAMED ? ", ..." : "");
    return text_string(&text);
}

static const char *unknown_name(Arena *arena, const TuningProblem *problem, const char *name)
{
    return arena_format(arena, "--choose %s: %s has no such parameter; `whet space` lists them", name, problem->path);
}

bool problem_answer(Arena *arena, const TuningProblem *problem, const char *name, const char *value, Answer *answer,
                    const char **error)
{
    int index = problem_parameter_index(problem, name);
    if (index < 0) {
        *error = unknown_name(arena, problem, name);
        return false;
    }
    const ProblemParameter *parameter = &problem->parameters.items[index];
    char *end = NULL;
    double number = strtod(value, &end);
    int found = -1;
    for (int position = 0; position < parameter->spellings.count; position++) {
        PyValue known = problem->rules->values.items[index].items[position];
        bool is_alike = known.kind == PY_FLOAT ? *value && !*end && number == known.real
                                               : known.kind == PY_BOOL && !strcmp(value, py_text(arena, known));
        if (!strcmp(value, parameter->spellings.items[position]) || (is_alike && found < 0))
            found = position;
    }
    if (found < 0)
        *error = unknown_value(arena, parameter, value);
    else
        *answer = (Answer){parameter->name, parameter->answers[found]};
    return found >= 0;
}

/* Returns what is wrong, or NULL. */
static const char *set_pins(Arena *arena, const TuningProblem *problem, Solver *solver, AnswerList pins)
{
    FOR_EACH (pin, pins) {
        int index = problem_parameter_index(problem, pin->name);
        if (index < 0)
            return unknown_name(arena, problem, pin->name);
        int position = position_of(&problem->parameters.items[index], pin->value);
        if (position < 0)
            return unknown_value(arena, &problem->parameters.items[index], arena_format(arena, "%d", pin->value));
        solver_set(solver, index, position);
    }
    return NULL;
}

/* Offers the values that can be completed. `*is_sure` is cleared if another might be too. */
static Choice offer(Arena *arena, const ProblemParameter *parameter, Solver *solver, int index, const Answer *pin,
                    bool *is_sure)
{
    Choice choice = {.name = parameter->name};
    int nearest = -1;
    long left = FINDING_STEPS;
    for (int position = 0; position < parameter->spellings.count; position++) {
        if (pin && pin->value != parameter->answers[position])
            continue;
        long steps = (left > 0 ? left / SHARES : 0) + LEAST_STEPS;
        solver_set(solver, index, position);
        PyVerdict verdict = solver_find(solver, &steps);
        left -= steps;
        *is_sure &= verdict != PY_UNSURE;
        if (verdict != PY_ALWAYS)
            continue;
        PUSH(arena, choice.values, parameter->answers[position]);
        if (nearest < 0 || abs(position - parameter->preferred) < abs(nearest - parameter->preferred))
            nearest = position;
    }
    choice.preferred = choice.answer = nearest < 0 ? 0 : parameter->answers[nearest];
    if (parameter->is_labelled)
        choice.labels = parameter->spellings;
    return choice;
}

ProblemConfiguration problem_choose(Arena *arena, const TuningProblem *problem, AnswerList pins, AnswerList answers,
                                    ChoiceList *choices, const char **error)
{
    Solver *solver = solver_new(problem);
    int *configuration = NEW_ARRAY(arena, int, problem->parameters.count);
    const char *fault = set_pins(arena, problem, solver, pins);
    for (int index = 0; index < problem->parameters.count && !fault; index++) {
        const ProblemParameter *parameter = &problem->parameters.items[index];
        bool is_sure = true;
        Choice choice = offer(arena, parameter, solver, index, answers_find(pins, parameter->name), &is_sure);
        if (!choice.values.count) {
            fault = arena_format(arena, "%s: %s that meets the conditions%s", problem->path,
                                 is_sure ? "there is no configuration" : "whet gave up looking for a configuration",
                                 pins.count ? " and --choose" : "");
            break;
        }
        const Answer *answer = answers_find(answers, parameter->name);
        if (answer && choice_position(&choice, answer->value) >= 0)
            choice.answer = answer->value;
        configuration[index] = position_of(parameter, choice.answer);
        solver_set(solver, index, configuration[index]);
        PUSH(arena, *choices, choice);
    }
    solver_free(solver);
    if (!fault)
        problem_broken_condition(arena, problem, configuration, &fault);
    if (fault)
        *error = fault;
    return fault ? NULL : configuration;
}

static bool allows(const void *data, Arena *scratch, AnswerList answers)
{
    const TuningProblem *problem = data;
    int *configuration = NEW_ARRAY(scratch, int, problem->parameters.count);
    for (int index = 0; index < problem->parameters.count; index++) {
        const ProblemParameter *parameter = &problem->parameters.items[index];
        const Answer *answer = answers_find(answers, parameter->name);
        if ((configuration[index] = answer ? position_of(parameter, answer->value) : parameter->preferred) < 0)
            return false;
    }
    const char *error = NULL;
    return !problem_broken_condition(scratch, problem, configuration, &error);
}

Restriction problem_restriction(const TuningProblem *problem)
{
    return (Restriction){allows, problem};
}

bool problem_count(Arena *arena, const TuningProblem *problem, AnswerList pins, unsigned long seed, ProblemCount *count,
                   const char **error)
{
    Solver *solver = solver_new(problem);
    *count = (ProblemCount){.all = 1};
    const char *fault = set_pins(arena, problem, solver, pins);
    Completions completions = fault ? (Completions){0} : solver_count(solver, seed, &count->is_exact);
    if (completions.fault)
        fault = arena_format(arena, "%s", completions.fault);
    solver_free(solver);
    if (fault) {
        *error = fault;
        return false;
    }
    FOR_EACH (parameter, problem->parameters)
        if (!answers_find(pins, parameter->name))
            count->all = fmin(count->all * parameter->spellings.count, DBL_MAX);
    count->valid = (double)fminl(roundl(completions.count), DBL_MAX);
    count->is_exact &= completions.count < MOST_EXACT;
    snprintf(count->digits, sizeof count->digits, completions.count < MOST_EXACT ? "%.0Lf" : "%.6Le",
             completions.count);
    return true;
}
