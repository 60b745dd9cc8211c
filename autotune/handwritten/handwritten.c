/* Puts a Handwritten together. All that can be wrong with the files is found here, before anything is built. */
#include "autotune/handwritten/parts.h"

#include "autotune/measure/io_guard.h"
#include "autotune/record/digest.h"
#include "autotune/record/texts.h"
#include "autotune/search/dice.h"

#include <string.h>

enum { MOST_BASELINES = 8, MOST_DRAWS = 40 };

const Handwritten *handwritten_of(const Program *program)
{
    return (const Handwritten *)program;
}

static const char *check_kernel(Arena *arena, const TuningProblem *problem)
{
    const ProblemKernel *kernel = &problem->kernel;
    if (kernel->language != PROBLEM_OPENCL && kernel->language != PROBLEM_C && kernel->language_name)
        return arena_format(arena,
                            "%s: the kernel is in %s, which whet cannot build or launch: it drives devices through "
                            "OpenCL alone\n    port the kernel to OpenCL or C; `whet space` reads this file as it is",
                            problem->path, kernel->language_name);
    if (problem->kernel_fault)
        return problem->kernel_fault;
    return is_identifier(kernel->name)
               ? NULL
               : arena_format(arena, "%s: the KernelName `%s` is no name in C", problem->path, kernel->name);
}

/* Kernel Tuner has a C function time itself, and return that as a float. */
static const char *take_result(Arena *arena, Handwritten *handwritten, const Program *function)
{
    Program *program = &handwritten->program;
    bool writes = false;
    for (int index = 0; index < program->declared_count; index++) {
        const Parameter *given = &program->parameters.items[index];
        writes |= given->kind == PARAMETER_ARRAY && !given->constant && !function->parameters.items[index].constant;
    }
    if (!function->return_type)
        return NULL;
    if (function->result.kind != PARAMETER_SCALAR)
        return arena_format(arena, "%s:%d:%d: `%s` returns `%s`, and whet can only check a number", function->path,
                            function->location.line, function->location.column, function->name, function->return_type);
    if (writes && function->result.scalar == TYPE_F32) {
        PUSH(arena, handwritten->standard.notes,
             arena_format(arena, "the float that `%s` returns is taken for its own timing, and is dropped",
                          function->name));
        return NULL;
    }
    program->result = function->result;
    program->return_type = function->result.boolean ? "_Bool" : scalar_name(function->result.scalar);
    return NULL;
}

static const char *read_function(Arena *arena, Handwritten *handwritten, const Selection *defaults, StringList folders)
{
    const ProblemKernel *kernel = &handwritten->request.problem->kernel;
    const Program *function = NULL;
    const char *error = function_read(arena, &handwritten->program, kernel->file, kernel->name,
                                      &defaults->configuration, folders, &function);
    if (error)
        return error;
    handwritten->io = io_in_source(arena, function);
    return take_result(arena, handwritten, function);
}

static const char *read_reference(Arena *arena, Handwritten *handwritten, const Selection *defaults, StringList folders)
{
    HandwrittenRequest *request = &handwritten->request;
    const Program *function = NULL;
    const char *source = NULL, *error = source_gather(arena, request->problem, request->reference_file, folders,
                                                      &source, &handwritten->files);
    Configuration macros = {.defines = defaults->configuration.defines};
    if (error || (error = function_read(arena, &handwritten->program, request->reference_file,
                                        request->reference_function, &macros, folders, &function)))
        return error;
    request->reference_function = function->name;
    handwritten->io = handwritten->io ? handwritten->io : io_in_source(arena, function);
    handwritten->standard.reference = reference_text(arena, handwritten, defaults, source);
    return NULL;
}

static bool default_is_reference(const Standard *standard)
{
    FOR_EACH (expectation, standard->expectations)
        if (!expectation->numbers && !standard->reference)
            return true;
    return false;
}

/* They may take the place of a default that fails. */
static void add_spare_baselines(Arena *arena, Handwritten *handwritten)
{
    StringList *baselines = &handwritten->standard.baselines;
    Dice dice = dice_from(0);
    for (int draw = 0; draw < MOST_DRAWS && baselines->count < MOST_BASELINES; draw++) {
        AnswerList answers = {0};
        FOR_EACH (parameter, handwritten->request.problem->parameters)
            PUSH(arena, answers,
                 (Answer){parameter->name, parameter->answers[dice_below(&dice, parameter->spellings.count)]});
        Selection selection;
        const char *error = select_configuration(arena, handwritten, (AnswerList){0}, answers, &selection);
        const char *text = error ? NULL : configuration_text(arena, handwritten, &selection, &error);
        FOR_EACH (known, *baselines)
            text = text && strcmp(text, *known) != 0 ? text : NULL;
        if (text)
            PUSH(arena, *baselines, text);
    }
}

static unsigned long with_text(unsigned long hash, const char *text)
{
    return hash_more(hash, text ? text : "", text ? strlen(text) + 1 : 1);
}

static unsigned long with_file(unsigned long hash, const Handwritten *handwritten, int slot, const void *numbers)
{
    return hash_more(hash, numbers,
                     handwritten->arguments.values[slot].elements *
                         handwritten->program.parameters.items[slot].element_bytes);
}

/* Of all that the winner depends on. The file's layout, and members such as Budget, do not count. */
static const char *hash_of(Arena *arena, const Handwritten *handwritten)
{
    static const char *const MEMBERS[] = {"ConfigurationSpace", "KernelSpecification"};
    const TuningProblem *problem = handwritten->request.problem;
    unsigned long hash = with_text(with_text(HASH_START, handwritten->source), handwritten->standard.reference);
    json_t *root = json_loads(problem->contents + byte_order_mark_length(problem->contents), 0, NULL);
    for (int index = 0; index < COUNT_OF(MEMBERS); index++) {
        const json_t *member = json_object_get(root, MEMBERS[index]);
        hash = with_text(hash, member ? json_print(arena, member, JSON_COMPACT | JSON_SORT_KEYS) : problem->contents);
    }
    json_decref(root);
    int slot = 0;
    FOR_EACH (argument, problem->kernel.arguments) {
        const Argument *value = &handwritten->arguments.values[slot];
        if (argument->memory != PROBLEM_LOCAL && argument->fill.kind == PROBLEM_BINARY)
            hash = value->contents ? with_file(hash, handwritten, slot, value->contents) : with_text(hash, value->text);
        slot += argument->memory != PROBLEM_LOCAL;
    }
    FOR_EACH (expectation, handwritten->standard.expectations)
        if (expectation->numbers)
            hash = with_file(hash, handwritten, expectation->slot, expectation->numbers);
    return arena_format(arena, "%016lx", hash);
}

static const char *assemble(Arena *arena, Handwritten *handwritten)
{
    const TuningProblem *problem = handwritten->request.problem;
    StringList folders = include_folders(arena, problem);
    Selection defaults;
    const char *error =
        source_gather(arena, problem, problem->kernel.file, folders, &handwritten->source, &handwritten->files);
    if (error || (error = select_configuration(arena, handwritten, (AnswerList){0}, (AnswerList){0}, &defaults)) ||
        (error = describe_arguments(arena, handwritten)) ||
        (problem->kernel.language == PROBLEM_C && (error = read_function(arena, handwritten, &defaults, folders))) ||
        (handwritten->request.reference_file && (error = read_reference(arena, handwritten, &defaults, folders))) ||
        (error = describe_expectations(arena, handwritten)))
        return error;
    const char *text = configuration_text(arena, handwritten, &defaults, &error);
    if (!text)
        return error;
    Standard *standard = &handwritten->standard;
    PUSH(arena, standard->baselines, text);
    if (default_is_reference(standard))
        PUSH(arena, standard->notes,
             "results are checked against those of the default configuration; --reference takes a C function");
    else
        add_spare_baselines(arena, handwritten);
    handwritten->program.hash = hash_of(arena, handwritten);
    return NULL;
}

Handwritten *handwritten_load(Arena *arena, const HandwrittenRequest *request, const char **error)
{
    const TuningProblem *problem = request->problem;
    if ((*error = check_kernel(arena, problem)))
        return NULL;
    Handwritten *handwritten = NEW(arena, Handwritten);
    handwritten->request = *request;
    handwritten->program = (Program){.path = problem->path, .source = "", .serial = "", .name = problem->kernel.name};
    return (*error = assemble(arena, handwritten)) ? NULL : handwritten;
}
