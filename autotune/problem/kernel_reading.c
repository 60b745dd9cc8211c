/* Reads KernelSpecification, but for the arguments.
 *
 * Files for Kernel Tuner have launch sizes in both dialects, because the schema requires GlobalSize. That tuner reads
 * only ProblemSize, and their GlobalSize is often wrong, so ProblemSize wins. */
#include "autotune/problem/reading.h"

#include "autotune/record/path.h"

#include <limits.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char *const AXES[] = {"X", "Y", "Z"};

const char *problem_file(Cursor cursor, const TuningProblem *problem)
{
    Arena *arena = cursor.arena;
    const char *name = read_text(cursor), *folder = path_folder(arena, problem->path);
    cursor_expect(cursor, *name, "a file's name");
    const char *paths[] = {path_joined(arena, folder, name),
                           path_joined(arena, arena_format(arena, "%s/..", folder), name), name};
    for (int index = 0; index < COUNT_OF(paths); index++)
        if (!access(paths[index], F_OK))
            return paths[index];
    return paths[0];
}

const ProblemFormula *problem_size_formula(Cursor cursor, const TuningProblem *problem, bool over_all)
{
    StringList names = problem->rules->names;
    PUSH(cursor.arena, names, "ProblemSize");
    const ProblemFormula *formula = problem_formula(cursor, names, over_all ? names.count : 0);
    if (formula && !problem->rules->problem_size.count)
        FOR_EACH (slot, formula->code->slots)
            if (*slot % names.count == names.count - 1)
                problem_reject(cursor, "it uses ProblemSize, which is missing or depends on the configuration");
    return formula;
}

static bool is_constant(const TuningProblem *problem, const ProblemFormula *formula)
{
    FOR_EACH (slot, formula->code->slots)
        if (problem->parameters.items[*slot].spellings.count > 1)
            return false;
    return true;
}

/* One formula, or a list of them. */
static size_t count_of(Cursor cursor)
{
    return json_is_array(cursor.value) ? problem_length(cursor) : cursor.value != NULL;
}

static Cursor item_of(Cursor cursor, size_t index)
{
    return json_is_array(cursor.value) ? cursor_element(cursor, index) : cursor;
}

static void read_problem_size(Cursor sizes, const TuningProblem *problem, ProblemRules *rules, ProblemGrid *grid)
{
    Arena *arena = sizes.arena;
    size_t count = count_of(sizes), known = 0;
    cursor_expect(sizes, count >= 1 && count <= 3, "a list of one to three sizes");
    PyValue *items = NEW_ARRAY(arena, PyValue, 3);
    for (size_t axis = 0; axis < count && !*sizes.error; axis++) {
        const ProblemFormula *formula = grid->size[axis] = problem_formula(item_of(sizes, axis), rules->names, 0);
        long size;
        if (formula && is_constant(problem, formula) &&
            problem_size_of(arena, problem, formula, problem_slots(arena, problem, NULL), NULL, &size, sizes.error))
            items[known++] = py_int(size);
        grid->dimensions++;
    }
    if (known == count)
        rules->problem_size = (PyValue){PY_LIST, (int64_t)count, .items = items};
}

/* Without LocalSize, Kernel Tuner's names for it hold. Where it has one that is no parameter, so does its default. */
static const ProblemFormula *read_local(Cursor sizes, TuningProblem *problem, int axis)
{
    Cursor size = problem_member(sizes, AXES[axis]);
    const char *name = arena_format(sizes.arena, "block_size_%c", 'x' + axis);
    bool is_parameter = problem_parameter_index(problem, name) >= 0;
    if (!is_parameter && json_is_string(size.value) && !strcmp(json_string_value(size.value), name)) {
        const char *usual = axis ? "1" : "256";
        PUSH(sizes.arena, problem->warnings,
             arena_format(sizes.arena, "%s is `%s`, which is no parameter; %s stands in for it, as in Kernel Tuner",
                          size.place, name, usual));
        name = usual;
    } else if (sizes.value) {
        return size.value || !axis ? problem_size_formula(size, problem, false) : NULL;
    } else if (!is_parameter) {
        cursor_expect(sizes, axis > 0, "an object with X, unless a parameter is named block_size_x");
        return NULL;
    }
    size.value = json_string(name);
    const ProblemFormula *formula = problem_size_formula(size, problem, false);
    json_decref(size.value);
    return formula;
}

static void read_divisors(Cursor specification, const TuningProblem *problem, ProblemGrid *grid, int axis)
{
    Arena *arena = specification.arena;
    Cursor divisors = problem_member(specification, arena_format(arena, "GridDiv%s", AXES[axis]));
    for (size_t index = 0; index < count_of(divisors); index++)
        PUSH(arena, grid->divisors[axis], problem_size_formula(item_of(divisors, index), problem, false));
    if (!grid->divisors[axis].count)
        PUSH(arena, grid->divisors[axis], grid->local[axis]);
}

static void read_global(Cursor specification, const TuningProblem *problem, ProblemGrid *grid)
{
    static const char *const types[] = {"OpenCL", "CUDA", "Vulkan", NULL};
    Cursor sizes = problem_member(specification, "GlobalSize");
    cursor_expect(sizes, sizes.value, "an object with X, unless there is a ProblemSize");
    grid->counts_items = !problem_word(problem_member(specification, "GlobalSizeType"), types, 0);
    for (int axis = 0; axis < 3; axis++) {
        Cursor size = problem_member(sizes, AXES[axis]);
        if (size.value || !axis) {
            grid->size[axis] = problem_size_formula(size, problem, false);
            grid->dimensions = axis + 1;
        }
    }
}

static const ProblemGrid *read_grid(Cursor specification, TuningProblem *problem, ProblemRules *rules)
{
    ProblemGrid *grid = NEW(specification.arena, ProblemGrid);
    Cursor sizes = problem_member(specification, "ProblemSize");
    if (sizes.value)
        read_problem_size(sizes, problem, rules, grid);
    if (problem->kernel.language == PROBLEM_C)
        return NULL;
    if (!sizes.value)
        read_global(specification, problem, grid);
    for (int axis = 0; axis < 3; axis++) {
        grid->local[axis] = read_local(problem_member(specification, "LocalSize"), problem, axis);
        if (sizes.value)
            read_divisors(specification, problem, grid, axis);
    }
    return grid;
}

static int read_index(Cursor cursor)
{
    if (!cursor.value)
        return -1;
    long index = read_integer(cursor);
    cursor_expect(cursor, index >= 0 && index <= INT_MAX, "0 or more");
    return (int)index;
}

static void read_language(Cursor cursor, ProblemKernel *kernel)
{
    static const char *const names[] = {"OpenCL", "C", "CUDA", "HIP"};
    const char *name = read_text(cursor);
    kernel->language_name = *cursor.error ? NULL : name;
    for (kernel->language = 0; kernel->language < PROBLEM_OTHER_LANGUAGE; kernel->language++)
        if (!strcasecmp(name, names[kernel->language]))
            return;
}

void problem_read_kernel(Cursor specification, TuningProblem *problem, ProblemRules *rules)
{
    ProblemKernel *kernel = &problem->kernel;
    cursor_expect(specification, specification.value, "an object");
    read_language(problem_member(specification, "Language"), kernel);
    Cursor name = problem_member(specification, "KernelName");
    kernel->name = read_text(name);
    cursor_expect(name, *kernel->name, "a name");
    kernel->file = problem_file(problem_member(specification, "KernelFile"), problem);
    Cursor options = problem_member(specification, "CompilerOptions"), device = problem_member(specification, "Device");
    if (options.value)
        kernel->options = read_texts(options);
    kernel->compiler = read_optional_text(problem_member(specification, "Compiler"));
    kernel->device_name = read_optional_text(problem_member(device, "Name"));
    kernel->platform = read_index(problem_member(device, "PlatformId"));
    kernel->device = read_index(problem_member(device, json_object_get(device.value, "Id") ? "Id" : "DeviceId"));
    kernel->grid = read_grid(specification, problem, rules);
    problem_read_arguments(specification, problem);
}
