/* Sets one parameter at a time. Each condition that this settles is dropped, the open parameters fall into groups that
 * no remaining condition ties together, and the groups' counts multiply. A group that has been counted under the same
 * conditions and values is looked up. Sampling is the same descent with one random value at each level, weighted by the
 * number that it was drawn from, which is Knuth's estimate of a tree's size. */
#include "autotune/problem/groups.h"

#include <limits.h>
#include <string.h>

enum { COUNTING_STEPS = 40000000, SAMPLING_STEPS = 20000000, LEAST_STEPS = 200000 };
enum { BUCKETS = 1 << 14 };

struct Memo {
    Memo *next;
    Completions completions;
    int length;
    int key[];
};

void solver_set(Solver *solver, int parameter, int position)
{
    solver->positions[parameter] = position;
    solver->bounds[parameter] = solver->widest[parameter];
    if (position < 0)
        return;
    PyValue value = solver->slots[parameter] = values_of(solver, parameter).items[position];
    if (py_is_whole(value))
        solver->bounds[parameter] = (PyBounds){true, value.whole, value.whole};
}

static Completions solve_part(Solver *solver, Level *level);
static Completions count_or_sample(Solver *solver, Level *level);

static Completions solve(Solver *solver, Level *level, const Group *group, int changed)
{
    Completions product = {1, NULL};
    if (!group_narrow(solver, level, group, changed, &product.fault))
        return (Completions){0};
    group_split(solver, level);
    const Group *rest = &level->rest;
    for (int index = 0; index < rest->parameter_count; index++) {
        int parameter = rest->parameters[index];
        if (level->leaders[parameter] != parameter)
            continue;
        group_gather(solver, level, parameter);
        Completions part = {(long double)values_of(solver, parameter).count, NULL};
        if (level->part.condition_count)
            part = (changed < 0 && solver->goal == GOAL_COUNT ? count_or_sample : solve_part)(solver, level);
        if (part.count == 0)
            return part;
        product.count *= part.count;
        product.fault = product.fault ? product.fault : part.fault;
    }
    return product;
}

/* The one in most conditions, since setting it is likeliest to split the group. */
static int busiest_parameter(Solver *solver, const Group *group)
{
    int busiest = group->parameters[0];
    for (int index = 0; index < group->parameter_count; index++)
        solver->marks[group->parameters[index]] = 0;
    for (int index = 0; index < group->condition_count; index++)
        FOR_EACH (slot, code_of(solver, group->conditions[index])->slots)
            solver->marks[*slot] += solver->positions[*slot] < 0;
    for (int index = 1; index < group->parameter_count; index++)
        if (solver->marks[group->parameters[index]] > solver->marks[busiest])
            busiest = group->parameters[index];
    return busiest;
}

/* Writes the solver's key, which has all that the group's count depends on. Returns its length and its bucket. */
static Memo **write_key(Solver *solver, const Group *group, int *length)
{
    uint64_t hash = 0;
    *length = 0;
    for (int index = 0; index < group->condition_count; index++) {
        solver->key[(*length)++] = group->conditions[index];
        FOR_EACH (slot, code_of(solver, group->conditions[index])->slots)
            solver->key[(*length)++] = solver->positions[*slot];
    }
    for (int index = 0; index < *length; index++)
        hash = (hash + (uint64_t)solver->key[index] + 2) * 0x9e3779b97f4a7c15;
    solver->machine.steps += *length;
    return &solver->memos[(hash >> 32) % BUCKETS];
}

static Completions sample_part(Solver *solver, Level *level, int parameter)
{
    int possible = 0, drawn = -1;
    for (int position = 0; position < values_of(solver, parameter).count; position++) {
        const char *fault = NULL;
        solver_set(solver, parameter, position);
        if (group_narrow(solver, level + 1, &level->part, parameter, &fault) && !dice_below(&solver->dice, ++possible))
            drawn = position;
    }
    solver_set(solver, parameter, drawn);
    Completions below = possible ? solve(solver, level + 1, &level->part, parameter) : (Completions){0};
    solver_set(solver, parameter, -1);
    below.count *= possible;
    return below;
}

static Completions solve_part(Solver *solver, Level *level)
{
    const Group *part = &level->part;
    int length;
    for (const Memo *memo = *write_key(solver, part, &length); memo; memo = memo->next, solver->machine.steps += 4)
        if (memo->length == length && !memcmp(memo->key, solver->key, sizeof(int) * (size_t)length))
            return memo->completions;
    int parameter = busiest_parameter(solver, part);
    if (solver->goal == GOAL_SAMPLE)
        return sample_part(solver, level, parameter);

    Completions sum = {0};
    bool is_found = false;
    for (int position = 0; position < values_of(solver, parameter).count && !is_found && !is_spent(solver);
         position++) {
        solver_set(solver, parameter, position);
        Completions below = solve(solver, level + 1, part, parameter);
        sum.count += below.count;
        sum.fault = sum.fault ? sum.fault : below.fault;
        is_found = sum.count > 0 && (solver->goal == GOAL_FIND || sum.fault);
    }
    solver_set(solver, parameter, -1);
    if (!is_spent(solver)) {
        Memo **bucket = write_key(solver, part, &length);
        Memo *memo = arena_allocate(solver->arena, sizeof *memo + sizeof(int) * (size_t)length);
        *memo = (Memo){*bucket, sum, length};
        memcpy(memo->key, solver->key, sizeof(int) * (size_t)length);
        *bucket = memo;
    }
    return sum;
}

/* Lets the work from here on take half of the steps that are left. */
static void allow_half(Solver *solver, long *left)
{
    *left /= 2;
    solver->step_limit = solver->machine.steps + *left + LEAST_STEPS;
}

/* The mean of as many samples as the steps allow. The first may take longer. */
static Completions estimate(Solver *solver, Level *level)
{
    allow_half(solver, &solver->sampling_steps);
    long step_limit = solver->step_limit;
    solver->step_limit += SAMPLING_STEPS;
    solver->goal = GOAL_SAMPLE;
    solver->has_sampled = true;
    Completions sum = {0};
    int samples = 0;
    for (; !sum.fault; samples++) {
        Completions sample = solve_part(solver, level);
        if (is_spent(solver))
            break;
        sum = (Completions){sum.count + sample.count, sample.fault};
        solver->step_limit = step_limit;
    }
    solver->goal = GOAL_COUNT;
    if (samples)
        return (Completions){sum.count / samples, sum.fault};
    const ProblemFormula *first = solver->problem->rules->conditions.items[level->part.conditions[0]];
    return (Completions){1, problem_formula_error(solver->arena, solver->problem, first, NULL,
                                                  "it and the conditions tied to it take too long to evaluate")};
}

static Completions count_or_sample(Solver *solver, Level *level)
{
    allow_half(solver, &solver->counting_steps);
    Completions counted = solve_part(solver, level);
    if (!is_spent(solver)) {
        solver->counting_steps += solver->step_limit - solver->machine.steps - LEAST_STEPS;
    } else if (!counted.fault) {
        /* What was counted before the steps ran out is certain. */
        Completions estimated = estimate(solver, level);
        counted = estimated.fault || estimated.count > counted.count ? estimated : counted;
    }
    solver->step_limit = LONG_MAX;
    return counted;
}

static Completions solve_all(Solver *solver)
{
    return solve(solver, solver->levels + 1, &solver->levels->part, -1);
}

Completions solver_count(Solver *solver, unsigned long seed, bool *is_exact)
{
    solver->goal = GOAL_COUNT;
    solver->dice = dice_from(seed);
    solver->step_limit = LONG_MAX;
    solver->counting_steps = COUNTING_STEPS;
    solver->sampling_steps = SAMPLING_STEPS;
    Completions completions = solve_all(solver);
    *is_exact = !solver->has_sampled;
    return completions;
}

PyVerdict solver_find(Solver *solver, long *steps)
{
    long before = solver->machine.steps;
    solver->goal = GOAL_FIND;
    solver->step_limit = before + *steps;
    bool is_found = solve_all(solver).count > 0;
    *steps = solver->machine.steps - before;
    return is_found ? PY_ALWAYS : is_spent(solver) ? PY_UNSURE : PY_NEVER;
}

static PyBounds bounds_over(PyValue values)
{
    PyBounds bounds = {true, INT64_MAX, INT64_MIN};
    for (const PyValue *value = values.items; value < values.items + values.count; value++) {
        if (!py_is_whole(*value))
            return (PyBounds){0};
        bounds.least = value->whole < bounds.least ? value->whole : bounds.least;
        bounds.most = value->whole > bounds.most ? value->whole : bounds.most;
    }
    return bounds;
}

Solver *solver_new(const TuningProblem *problem)
{
    Arena *arena = arena_new();
    int count = problem->parameters.count, key_length = 0;
    FOR_EACH (condition, problem->rules->conditions)
        key_length += 1 + (*condition)->code->slots.count;
    Solver *solver = NEW(arena, Solver);
    *solver = (Solver){.arena = arena,
                       .problem = problem,
                       .machine.arena = arena_new(),
                       .positions = NEW_ARRAY(arena, int, count),
                       .slots = problem_slots(arena, problem, NULL),
                       .bounds = NEW_ARRAY(arena, PyBounds, count),
                       .widest = NEW_ARRAY(arena, PyBounds, count),
                       .levels = NEW_ARRAY(arena, Level, count + 2),
                       .memos = NEW_ARRAY(arena, Memo *, BUCKETS),
                       .key = NEW_ARRAY(arena, int, key_length),
                       .marks = NEW_ARRAY(arena, int, count)};
    Group *all = &solver->levels->part;
    for (*all = group_new(solver); all->condition_count < problem->conditions.count; all->condition_count++)
        all->conditions[all->condition_count] = all->condition_count;
    for (int parameter = 0; parameter < count; parameter++) {
        all->parameters[all->parameter_count++] = parameter;
        solver->widest[parameter] = bounds_over(values_of(solver, parameter));
        solver_set(solver, parameter, values_of(solver, parameter).count == 1 ? 0 : -1);
    }
    return solver;
}

void solver_free(Solver *solver)
{
    arena_free(solver->machine.arena);
    arena_free(solver->arena);
}
