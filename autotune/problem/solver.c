/* Sets one parameter at a time. Each condition that this settles is dropped, the open parameters fall into groups that
 * no remaining condition ties together, and the groups' counts multiply. A group that has been counted under the same
 * conditions and values is looked up. Sampling is the same descent with one random value at each level, weighted by the
 * number that it was drawn from, which is Knuth's estimate of a tree's size. */
#include "autotune/problem/solver.h"

#include "autotune/search/dice.h"

#include <limits.h>
#include <string.h>

enum { COUNTING_STEPS = 40000000, SAMPLING_STEPS = 20000000, LEAST_STEPS = 200000 };
enum { BUCKETS = 1 << 14, SCRATCH_BYTES = 1 << 20 };

typedef enum { GOAL_COUNT, GOAL_FIND, GOAL_SAMPLE } Goal;

/* Open parameters, and the conditions on them that are not settled; both in ascending order. */
typedef struct {
    int *parameters, *conditions;
    int parameter_count, condition_count;
} Group;

typedef struct Memo Memo;
struct Memo {
    Memo *next;
    Completions completions;
    int length;
    int key[];
};

/* Room for one depth of the descent. */
typedef struct {
    Group rest, part;
    int *leaders; /* for each parameter, another of its group, or itself if it stands for the group */
} Level;

struct Solver {
    Arena *arena;
    const TuningProblem *problem;
    PyMachine machine; /* its steps count all the work */
    long step_limit;
    Goal goal;
    Dice dice;
    int *positions; /* -1 for an open parameter */
    PyValue *slots;
    PyBounds *bounds, *widest;
    Level *levels;
    Memo **memos;
    int *key, *marks;
    long counting_steps, sampling_steps; /* that are left */
    bool has_sampled;
};

static PyValue values_of(const Solver *solver, int parameter)
{
    return solver->problem->rules->values.items[parameter];
}

static const PyFormula *code_of(const Solver *solver, int condition)
{
    return solver->problem->rules->conditions.items[condition]->code;
}

static bool is_spent(const Solver *solver)
{
    return solver->machine.steps > solver->step_limit;
}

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

/* A condition that cannot be evaluated holds, with a fault. */
static PyVerdict judge(Solver *solver, int condition, const char **fault)
{
    PyMachine *machine = &solver->machine;
    const PyFormula *code = code_of(solver, condition);
    FOR_EACH (slot, code->slots)
        if (solver->positions[*slot] < 0)
            return py_foresee(machine, code, solver->bounds);
    if (machine->bytes > SCRATCH_BYTES) {
        arena_free(machine->arena);
        *machine = (PyMachine){.arena = arena_new(), .steps = machine->steps};
    }
    PyValue value;
    if (py_evaluate(machine, code, solver->slots, &value))
        return py_truth(value) ? PY_ALWAYS : PY_NEVER;
    const char *message =
        problem_formula_error(solver->arena, solver->problem, solver->problem->rules->conditions.items[condition],
                              solver->positions, machine->error);
    machine->steps += (long)strlen(message);
    *fault = *fault ? *fault : message;
    return PY_ALWAYS;
}

static bool mentions(const PyFormula *code, int parameter)
{
    FOR_EACH (slot, code->slots)
        if (*slot == parameter)
            return true;
    return false;
}

static int leader_of(int *leaders, int parameter)
{
    while (leaders[parameter] != parameter)
        parameter = leaders[parameter] = leaders[leaders[parameter]];
    return parameter;
}

/* Joins the groups of the condition's open parameters, of which it has some, and returns the leader. */
static int tie(Solver *solver, int *leaders, int condition)
{
    int leader = -1;
    FOR_EACH (slot, code_of(solver, condition)->slots)
        if (solver->positions[*slot] < 0) {
            int other = leader_of(leaders, *slot);
            leader = leaders[other] = leader < 0 ? other : leader;
        }
    solver->machine.steps += code_of(solver, condition)->slots.count;
    return leader;
}

static Group group_new(const Solver *solver)
{
    return (Group){.parameters = NEW_ARRAY(solver->arena, int, solver->problem->parameters.count),
                   .conditions = NEW_ARRAY(solver->arena, int, solver->problem->conditions.count)};
}

/* Leaves in the level's `rest` what is open of the group now that `changed` is set; -1 stands for all parameters.
 * Returns false if a condition is false. */
static bool narrow(Solver *solver, Level *level, const Group *group, int changed, const char **fault)
{
    if (!level->leaders)
        *level = (Level){group_new(solver), group_new(solver),
                         NEW_ARRAY(solver->arena, int, solver->problem->parameters.count)};
    Group *rest = &level->rest;
    rest->parameter_count = rest->condition_count = 0;
    solver->machine.steps += group->parameter_count + group->condition_count;
    for (int index = 0; index < group->condition_count; index++) {
        int condition = group->conditions[index];
        bool is_affected = changed < 0 || mentions(code_of(solver, condition), changed);
        PyVerdict verdict = is_affected && !is_spent(solver) ? judge(solver, condition, fault) : PY_UNSURE;
        if (verdict == PY_NEVER || is_spent(solver))
            return false;
        if (verdict == PY_UNSURE)
            rest->conditions[rest->condition_count++] = condition;
    }
    for (int index = 0; index < group->parameter_count; index++)
        if (solver->positions[group->parameters[index]] < 0)
            rest->parameters[rest->parameter_count++] = group->parameters[index];
    return true;
}

static void gather_part(Solver *solver, Level *level, int leader)
{
    const Group *rest = &level->rest;
    Group *part = &level->part;
    part->parameter_count = part->condition_count = 0;
    solver->machine.steps += rest->parameter_count;
    for (int index = 0; index < rest->parameter_count; index++)
        if (leader_of(level->leaders, rest->parameters[index]) == leader)
            part->parameters[part->parameter_count++] = rest->parameters[index];
    for (int index = 0; index < rest->condition_count; index++)
        if (leader_of(level->leaders, tie(solver, level->leaders, rest->conditions[index])) == leader)
            part->conditions[part->condition_count++] = rest->conditions[index];
}

static Completions solve_part(Solver *solver, Level *level);
static Completions count_or_sample(Solver *solver, Level *level);

static Completions solve(Solver *solver, Level *level, const Group *group, int changed)
{
    Completions product = {1, NULL};
    if (!narrow(solver, level, group, changed, &product.fault))
        return (Completions){0};
    const Group *rest = &level->rest;
    for (int index = 0; index < rest->parameter_count; index++)
        level->leaders[rest->parameters[index]] = rest->parameters[index];
    for (int index = 0; index < rest->condition_count; index++)
        tie(solver, level->leaders, rest->conditions[index]);
    for (int index = 0; index < rest->parameter_count; index++) {
        int parameter = rest->parameters[index];
        if (level->leaders[parameter] != parameter)
            continue;
        gather_part(solver, level, parameter);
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
        if (narrow(solver, level + 1, &level->part, parameter, &fault) && !dice_below(&solver->dice, ++possible))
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
