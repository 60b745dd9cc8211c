/* Conditions are judged by their value where all their parameters are set, and by bounds before that. Those that
 * remain tie their open parameters together, in a forest of leaders. */
#include "autotune/problem/groups.h"

#include <string.h>

enum { SCRATCH_BYTES = 1 << 20 };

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

Group group_new(const Solver *solver)
{
    return (Group){.parameters = NEW_ARRAY(solver->arena, int, solver->problem->parameters.count),
                   .conditions = NEW_ARRAY(solver->arena, int, solver->problem->conditions.count)};
}

bool group_narrow(Solver *solver, Level *level, const Group *group, int changed, const char **fault)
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

void group_split(Solver *solver, Level *level)
{
    const Group *rest = &level->rest;
    for (int index = 0; index < rest->parameter_count; index++)
        level->leaders[rest->parameters[index]] = rest->parameters[index];
    for (int index = 0; index < rest->condition_count; index++)
        tie(solver, level->leaders, rest->conditions[index]);
}

void group_gather(Solver *solver, Level *level, int leader)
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
