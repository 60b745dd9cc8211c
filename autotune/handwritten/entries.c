/* What the entry of a hand-written kernel has beyond a function's. */
#include "autotune/handwritten/parts.h"

#include "autotune/measure/toolchain.h"
#include "autotune/record/description.h"

#include <string.h>

/* An integer may be a size, and the kernel was tuned, launched and checked for that one alone. */
static Operand operand_for(Arena *arena, const Parameter *parameter, const Argument *value)
{
    Operand operand = value_operand(parameter->name, parameter->type, parameter);
    operand.shown.read = true;
    if (parameter->kind == PARAMETER_SCALAR) {
        operand.shown.default_value = value->text;
        operand.is_fixed = !scalar_is_float(parameter->scalar);
        return operand;
    }
    operand.shown.role = WHET_POINTER;
    operand.shown.written = !parameter->constant;
    operand.formula = operand.shown.length = arena_format(arena, "%zu", value->elements);
    return operand;
}

static bool tests_instructions(const char *source)
{
    static const char *const SIGNS[] = {"__AVX", "__SSE", "__FMA", "__BMI", "__ARM_", "intrin.h", "arm_neon.h"};
    for (int index = 0; index < COUNT_OF(SIGNS); index++)
        if (strstr(source, SIGNS[index]))
            return true;
    return false;
}

const Loading *handwritten_loading(Arena *arena, const Handwritten *handwritten)
{
    const Program *program = &handwritten->program;
    bool is_c = handwritten->request.problem->kernel.language == PROBLEM_C;
    Loading *loading = NEW(arena, Loading);
    *loading = (Loading){.declared_count = program->declared_count,
                         .before = "",
                         .original = "",
                         .after = "",
                         .is_handwritten = true,
                         .tests_instructions = is_c && tests_instructions(handwritten->source),
                         .architecture = this_architecture(arena)};
    for (int index = 0; index < program->declared_count; index++)
        PUSH(arena, loading->operands,
             operand_for(arena, &program->parameters.items[index], &handwritten->arguments.values[index]));
    if (program->return_type) {
        Operand result = value_operand("return", program->return_type, &program->result);
        result.shown.written = true;
        loading->result = arena_copy(arena, &result, sizeof result);
    }
    return loading;
}

/* The files that these name are not in production. */
static const char *find_outside_option(StringList options)
{
    static const char *const STARTS[] = {"-l", "-include", "-imacros", "-iquote", "@"};
    FOR_EACH (option, options)
        for (int index = 0; index < COUNT_OF(STARTS); index++)
            if (!strncmp(*option, STARTS[index], strlen(STARTS[index])) && strcmp(*option, "-lm") != 0)
                return *option;
    return NULL;
}

const char *handwritten_complete(Arena *arena, const Handwritten *handwritten, Entry *entry)
{
    Selection selection;
    const char *error = select_configuration(arena, handwritten, handwritten->pins, entry->choices, &selection);
    if (error)
        return error;
    entry->problem = arena_copy(arena, &selection.configuration, sizeof selection.configuration);
    entry->flags = selection.flags;
    const char *outside = find_outside_option(entry->flags);
    if (outside) {
        Loading *loading = NEW(arena, Loading);
        loading->obstacle = arena_format(arena, "it needs the file that the option %s names", outside);
        entry->loading = loading;
    }
    Toolchain toolchain;
    if (!selection.compiler)
        return NULL;
    if (!toolchain_find(arena, selection.compiler, entry->flags, (StringList){0}, &toolchain, &error))
        return error;
    entry->compiler = toolchain.identity;
    entry->cc = toolchain.command;
    return NULL;
}
