/* What follows from one configuration: its text, its validity, and its sizes. */
#include "autotune/problem/rules.h"

#include "ast/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_QUOTE = 100 };

/* Far beyond any device, and small enough for a size in bytes not to overflow. */
static const long LARGEST_SIZE = 1L << 44;

int problem_parameter_index(const TuningProblem *problem, const char *name)
{
    int index = problem->parameters.count - 1;
    while (index >= 0 && strcmp(problem->parameters.items[index].name, name) != 0)
        index--;
    return index;
}

const char *problem_value(const TuningProblem *problem, ProblemConfiguration configuration, const char *name)
{
    int index = problem_parameter_index(problem, name);
    return index < 0 ? NULL : problem->parameters.items[index].spellings.items[configuration[index]];
}

const char *problem_defines(Arena *arena, const TuningProblem *problem, ProblemConfiguration configuration)
{
    Text text = {.arena = arena};
    FOR_EACH (parameter, problem->parameters)
        text_add(&text, "#define %s %s\n", parameter->name, parameter->spellings.items[*configuration++]);
    return text_string(&text);
}

const char *problem_substitute(Arena *arena, const TuningProblem *problem, ProblemConfiguration configuration,
                               const char *text)
{
    Text result = {.arena = arena};
    for (const char *start = text; *text;) {
        size_t length = 0;
        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
        const char *word = arena_string(arena, text, length ? length : 1);
        bool is_part = (text - start > 1 && text[-1] == '-' && isalpha((unsigned char)text[-2])) ||
                       (text[length] == '-' && isalpha((unsigned char)text[length + 1]));
        const char *value = is_part ? NULL : problem_value(problem, configuration, word);
        text_add_raw(&result, value ? value : word, strlen(value ? value : word));
        text += strlen(word);
    }
    return text_string(&result);
}

PyValue *problem_slots(Arena *arena, const TuningProblem *problem, ProblemConfiguration configuration)
{
    int count = problem->parameters.count;
    PyValue *slots = NEW_ARRAY(arena, PyValue, count + 1);
    for (int index = 0; index < count; index++)
        slots[index] = problem->rules->values.items[index].items[configuration ? configuration[index] : 0];
    slots[count] = problem->rules->problem_size;
    return slots;
}

const char *problem_formula_error(Arena *arena, const TuningProblem *problem, const ProblemFormula *formula,
                                  ProblemConfiguration configuration, const char *reason)
{
    Text text = {.arena = arena};
    text_add(&text, "%s: `%.*s%s`: %s", formula->place, LONGEST_QUOTE, formula->text,
             strlen(formula->text) > LONGEST_QUOTE ? "..." : "", reason);
    const char *lead = ", where ";
    for (int index = 0; configuration && index < formula->code->slots.count; index++) {
        int slot = formula->code->slots.items[index];
        if (slot >= problem->parameters.count)
            continue;
        const ProblemParameter *parameter = &problem->parameters.items[slot];
        text_add(&text, "%s%s=%s", lead, parameter->name, parameter->spellings.items[configuration[slot]]);
        lead = ", ";
    }
    return text_string(&text);
}

const char *problem_broken_condition(Arena *arena, const TuningProblem *problem, ProblemConfiguration configuration,
                                     const char **error)
{
    PyMachine machine = {.arena = arena};
    const PyValue *slots = problem_slots(arena, problem, configuration);
    const ProblemFormula *faulty = NULL;
    const char *reason = NULL;
    FOR_EACH (condition, problem->rules->conditions) {
        PyValue value;
        if (py_evaluate(&machine, (*condition)->code, slots, &value)) {
            if (!py_truth(value))
                return (*condition)->text;
        } else if (!faulty) {
            faulty = *condition;
            reason = machine.error;
        }
    }
    if (faulty)
        *error = problem_formula_error(arena, problem, faulty, configuration, reason);
    return faulty ? faulty->text : NULL;
}

bool problem_size_of(Arena *arena, const TuningProblem *problem, const ProblemFormula *formula, const PyValue *slots,
                     ProblemConfiguration configuration, long *size, const char **error)
{
    PyMachine machine = {.arena = arena};
    PyValue value = py_int(1);
    const char *reason = NULL;
    if (formula && !py_evaluate(&machine, formula->code, slots, &value))
        reason = machine.error;
    else if (!py_is_number(value))
        reason = arena_format(arena, "a size should be a number, and this is %s", py_kind_name(value.kind));
    else if (py_real(value) < 1 || py_real(value) > (double)LARGEST_SIZE)
        reason = arena_format(arena, "a size should be from 1 to 2**44, and this is %s", py_text(arena, value));
    *size = reason ? 1 : (long)py_real(value);
    if (reason && formula)
        *error = problem_formula_error(arena, problem, formula, configuration, reason);
    return !reason;
}

bool problem_launch(Arena *arena, const TuningProblem *problem, ProblemConfiguration configuration,
                    ProblemLaunch *launch, const char **error)
{
    const ProblemGrid *grid = problem->kernel.grid;
    const PyValue *slots = problem_slots(arena, problem, configuration);
    launch->dimensions = grid->dimensions;
    for (int axis = 0; axis < 3; axis++) {
        long size, local, divisor;
        if (!problem_size_of(arena, problem, grid->size[axis], slots, configuration, &size, error) ||
            !problem_size_of(arena, problem, grid->local[axis], slots, configuration, &local, error))
            return false;
        /* Rounding up after each divisor gives the same as after their product, which might overflow. */
        FOR_EACH (formula, grid->divisors[axis]) {
            if (!problem_size_of(arena, problem, *formula, slots, configuration, &divisor, error))
                return false;
            size = (size + divisor - 1) / divisor;
        }
        if (!grid->counts_items && size > LARGEST_SIZE / local) {
            *error = arena_format(arena, "%s: %ld work-groups of %ld are more than 2**44 work-items", problem->path,
                                  size, local);
            return false;
        }
        launch->global[axis] = (size_t)(grid->counts_items ? size : size * local);
        launch->local[axis] = (size_t)local;
        if (axis >= launch->dimensions && (size > 1 || local > 1))
            launch->dimensions = axis + 1;
    }
    return true;
}

bool problem_local_count(Arena *arena, const TuningProblem *problem, const ProblemArgument *argument,
                         ProblemConfiguration configuration, long *count, const char **error)
{
    *count = argument->count;
    return !argument->local_count ||
           problem_size_of(arena, problem, argument->local_count, problem_slots(arena, problem, configuration),
                           configuration, count, error);
}

bool problem_generate(Arena *arena, const ProblemFill *fill, long first, long count, double *values, const char **error)
{
    enum { SCRATCH_BYTES = 1 << 20 };
    PyMachine machine = {.arena = arena_new()};
    const char *reason = NULL;
    for (long index = first; index < first + count && !reason; index++) {
        PyValue slot = py_int(index), value;
        if (!py_evaluate(&machine, fill->generator->code, &slot, &value))
            reason = arena_format(arena, "%s, where i=%ld", machine.error, index);
        else if (!py_is_number(value))
            reason = arena_format(arena, "an element should be a number, and this is %s", py_kind_name(value.kind));
        else
            values[index - first] = py_real(value);
        if (machine.bytes > SCRATCH_BYTES) {
            arena_free(machine.arena);
            machine = (PyMachine){.arena = arena_new()};
        }
    }
    arena_free(machine.arena);
    if (reason)
        *error = problem_formula_error(arena, NULL, fill->generator, NULL, reason);
    return !reason;
}
