/* From answers to all that they decide: macros, options, the compiler and the launch. */
#include "autotune/handwritten/parts.h"

#include "autotune/record/path.h"
#include "autotune/runtime/kept_flags.h"
#include "autotune/search/space.h"

#include <string.h>

/* Takes each -I out of the words, and gives its folder. */
static StringList take_folders(Arena *arena, const TuningProblem *problem, StringList *words)
{
    StringList folders = {0}, rest = {0};
    for (int index = 0; index < words->count; index++) {
        const char *word = words->items[index];
        if (strncmp(word, "-I", 2) != 0) {
            PUSH(arena, rest, word);
            continue;
        }
        const char *folder = word[2] || index + 1 == words->count ? word + 2 : words->items[++index];
        PUSH(arena, folders, path_joined(arena, path_folder(arena, problem->path), folder));
    }
    *words = rest;
    return folders;
}

StringList include_folders(Arena *arena, const TuningProblem *problem)
{
    StringList words = {0};
    FOR_EACH (option, problem->kernel.options)
        push_pieces(arena, &words, *option, " \t");
    return take_folders(arena, problem, &words);
}

/* Whether the parameter's values are options or compilers, and so no macro's. */
static bool is_build_parameter(const TuningProblem *problem, const char *name)
{
    FOR_EACH (option, problem->kernel.options)
        if (!strcmp(*option, name))
            return true;
    return problem->kernel.compiler && !strcmp(problem->kernel.compiler, name);
}

static void define_unless_parameter(Arena *arena, Configuration *configuration, const char *name, size_t value)
{
    FOR_EACH (definition, configuration->values)
        if (!strcmp(definition->name, name))
            return;
    PUSH(arena, configuration->defines, (Definition){name, arena_format(arena, "%zu", value)});
}

static const char *add_launch(Arena *arena, const TuningProblem *problem, ProblemConfiguration chosen,
                              Configuration *configuration)
{
    const char *error = NULL;
    ProblemLaunch launch;
    if (!problem_launch(arena, problem, chosen, &launch, &error))
        return error;
    configuration->dimensions = launch.dimensions;
    for (int axis = 0; axis < 3; axis++) {
        configuration->global[axis] = (long)launch.global[axis];
        configuration->local[axis] = (long)launch.local[axis];
    }
    FOR_EACH (argument, problem->kernel.arguments) {
        long count = 0, bytes = 0;
        if (argument->memory != PROBLEM_LOCAL)
            continue;
        if (!problem_local_count(arena, problem, argument, chosen, &count, &error))
            return error;
        if (__builtin_mul_overflow(count, (long)argument->type.lanes * argument->type.lane_bytes, &bytes))
            return arena_format(arena, "%s: its Size is too large", argument->place);
        PUSH(arena, configuration->local_bytes, (Definition){argument->name, arena_format(arena, "%ld", bytes)});
    }
    return NULL;
}

/* Kernel Tuner defines these, and kernels that were written for it may count on them. Each is left out unless the
 * source names it, so that the header has nothing idle. */
static void add_tuner_macros(Arena *arena, const char *source, Configuration *configuration)
{
    if (strstr(source, "kernel_tuner"))
        define_unless_parameter(arena, configuration, "kernel_tuner", 1);
    for (int axis = 0; axis < 3 && configuration->dimensions; axis++) {
        const char *block = arena_format(arena, "block_size_%c", 'x' + axis);
        const char *grid = arena_format(arena, "grid_size_%c", 'x' + axis);
        size_t local = (size_t)configuration->local[axis];
        if (strstr(source, block))
            define_unless_parameter(arena, configuration, block, local);
        if (strstr(source, grid))
            define_unless_parameter(arena, configuration, grid, (size_t)configuration->global[axis] / local);
    }
}

/* The host's side of a launch is not worth a part of each trial, and a clang often comes without its OpenMP library. */
static StringList host_flags(Arena *arena, const char *source, const Configuration *configuration)
{
    static const char *const SIGNS[] = {"omp ", "omp\t", "omp.h", "omp_", "_OPENMP"};
    StringList flags = {0};
    if (configuration->dimensions)
        PUSH(arena, flags, "-O0");
    bool uses_openmp = false;
    for (int index = 0; index < COUNT_OF(SIGNS) && !configuration->dimensions; index++)
        uses_openmp |= strstr(source, SIGNS[index]) != NULL;
    if (!uses_openmp)
        PUSH(arena, flags, "-fno-openmp");
    FOR_EACH (option, configuration->options)
        if (!configuration->dimensions)
            PUSH(arena, flags, *option);
    return flags;
}

const char *select_configuration(Arena *arena, const Handwritten *handwritten, AnswerList pins, AnswerList answers,
                                 Selection *selection)
{
    const TuningProblem *problem = handwritten->request.problem;
    const ProblemKernel *kernel = &problem->kernel;
    const char *error = NULL;
    *selection = (Selection){.configuration = {.kernel_file = kernel->file,
                                               .reference_file = handwritten->request.reference_file,
                                               .reference_function = handwritten->request.reference_function}};
    ProblemConfiguration chosen = problem_choose(arena, problem, pins, answers, &selection->choices, &error);
    if (!chosen)
        return error;
    Configuration *configuration = &selection->configuration;
    FOR_EACH (parameter, problem->parameters) {
        Definition definition = {parameter->name, problem_value(problem, chosen, parameter->name)};
        PUSH(arena, configuration->values, definition);
        if (!is_build_parameter(problem, parameter->name))
            PUSH(arena, configuration->defines, definition);
    }
    FOR_EACH (option, kernel->options)
        push_pieces(arena, &configuration->options, problem_substitute(arena, problem, chosen, *option), " \t");
    take_folders(arena, problem, &configuration->options);
    if (kernel->language == PROBLEM_C && kernel->compiler)
        selection->compiler = problem_substitute(arena, problem, chosen, kernel->compiler);
    if (kernel->language == PROBLEM_OPENCL && (error = add_launch(arena, problem, chosen, configuration)))
        return error;
    add_tuner_macros(arena, handwritten->source, configuration);
    selection->flags = host_flags(arena, handwritten->source, configuration);
    return NULL;
}

StringList handwritten_compilers(Arena *arena, const Handwritten *handwritten)
{
    const TuningProblem *problem = handwritten->request.problem;
    StringList compilers = {0};
    Selection selection;
    if (select_configuration(arena, handwritten, handwritten->pins, (AnswerList){0}, &selection) || !selection.compiler)
        return compilers;
    PUSH(arena, compilers, selection.compiler);
    FOR_EACH (parameter, problem->parameters)
        if (!strcmp(parameter->name, problem->kernel.compiler) && !answers_find(handwritten->pins, parameter->name))
            return parameter->spellings;
    return compilers;
}
