/* A problem's arguments as a function's parameters and their values, and what is expected of its results. An array of
 * vectors, or of a custom type, is a flat one of their lanes or bytes. */
#include "autotune/handwritten/parts.h"

#include "autotune/measure/number.h"

#include <limits.h>

/* For a ValidationMethod without one, as in KTT. */
static const double USUAL_THRESHOLD = 1e-4;

/* TYPE_BOOL if there is none. */
static Scalar scalar_for(ProblemType type)
{
    if (type.number == PROBLEM_BOOL || type.number == PROBLEM_CUSTOM)
        return TYPE_U8;
    for (Scalar scalar = TYPE_I8; scalar <= TYPE_F64; scalar++)
        if (scalar_bytes(scalar) == type.lane_bytes && scalar_is_float(scalar) == (type.number == PROBLEM_FLOATING) &&
            scalar_is_signed(scalar) == (type.number == PROBLEM_SIGNED))
            return scalar;
    return TYPE_BOOL;
}

static const char *why_unsupported(const ProblemKernel *kernel, const ProblemArgument *argument)
{
    bool is_custom = argument->type.number == PROBLEM_CUSTOM;
    if (argument->memory == PROBLEM_SYMBOL)
        return "a Symbol is CUDA's way to fill constant memory; pass a Vector";
    if (argument->memory == PROBLEM_LOCAL)
        return kernel->language == PROBLEM_C ? "a C function has no local memory" : NULL;
    if (scalar_for(argument->type) == TYPE_BOOL)
        return "whet cannot fill or compare numbers of this Type";
    if (argument->memory == PROBLEM_SCALAR && (is_custom || argument->type.lanes > 1))
        return "a Scalar must be one number";
    if (argument->memory == PROBLEM_SCALAR && argument->fill.kind == PROBLEM_CONSTANT && !argument->fill.has_value)
        return "a Scalar needs a FillValue";
    if (is_custom && argument->fill.kind != PROBLEM_BINARY &&
        (argument->fill.kind != PROBLEM_CONSTANT || argument->fill.value != 0))
        return "a custom Type can only be filled from a file, or with zeros";
    return argument->count < 1 ? "its Size must be 1 or more" : NULL;
}

static Parameter parameter_for(Arena *arena, const ProblemArgument *argument)
{
    Scalar scalar = scalar_for(argument->type);
    bool is_array = argument->memory == PROBLEM_VECTOR, boolean = argument->type.number == PROBLEM_BOOL;
    bool constant = is_array && !argument->is_written && !argument->is_output;
    Parameter parameter = {.name = argument->name,
                           .type = arena_format(arena, "%s%s%s", constant ? "const " : "",
                                                boolean ? "_Bool" : scalar_name(scalar), is_array ? " *" : ""),
                           .kind = is_array ? PARAMETER_ARRAY : PARAMETER_SCALAR,
                           .scalar = scalar,
                           .boolean = boolean,
                           .is_number = true,
                           .element_bytes = (size_t)scalar_bytes(scalar),
                           .constant = constant,
                           .access = argument->name};
    PUSH(arena, parameter.fields, (Field){scalar, 0});
    return parameter;
}

static const char *give_value(Arena *arena, const ProblemArgument *argument, const Parameter *parameter,
                              unsigned long seed, Argument *value, long *integer)
{
    size_t count = 0;
    size_t each = (size_t)argument->type.lanes * (size_t)argument->type.lane_bytes / parameter->element_bytes;
    if (__builtin_mul_overflow((size_t)argument->count, each, &count))
        return arena_format(arena, "%s: its Size is too large", argument->place);
    const void *numbers = NULL;
    FillTarget target = {argument->place, parameter->scalar, parameter->boolean, count, seed};
    const char *problem = fill_numbers(arena, &argument->fill, target, &numbers);
    if (problem)
        return problem;
    *value = (Argument){.given = true, .inside = -1};
    if (parameter->kind == PARAMETER_ARRAY) {
        value->rows = (Rows){1, count, NULL, count};
        value->elements = count;
        value->contents = numbers;
        value->recorded = true;
        return NULL;
    }
    value->real = number_load(parameter->scalar, numbers);
    value->text = number_text(arena, parameter->scalar, value->real);
    if (!scalar_is_float(parameter->scalar))
        *integer = value->real > (long double)LONG_MAX ? (long)(unsigned long)value->real : (long)value->real;
    return NULL;
}

const char *describe_arguments(Arena *arena, Handwritten *handwritten)
{
    const TuningProblem *problem = handwritten->request.problem;
    const ProblemKernel *kernel = &problem->kernel;
    Program *program = &handwritten->program;
    if (kernel->arguments.count > MAX_PARAMETERS)
        return arena_format(arena, "%s: there are more than %d Arguments", problem->path, MAX_PARAMETERS);
    Argument *values = NEW_ARRAY(arena, Argument, kernel->arguments.count);
    long *integers = NEW_ARRAY(arena, long, kernel->arguments.count);
    handwritten->arguments = (Arguments){program, values, integers, &handwritten->standard};
    FOR_EACH (argument, kernel->arguments) {
        const char *fault = why_unsupported(kernel, argument);
        if (fault)
            return arena_format(arena, "%s: %s", argument->place, fault);
        if (argument->memory == PROBLEM_LOCAL)
            continue;
        int slot = program->declared_count++;
        PUSH(arena, program->parameters, parameter_for(arena, argument));
        unsigned long seed = handwritten->request.seed * (MAX_PARAMETERS + 1) + (unsigned long)slot + 1;
        if ((fault =
                 give_value(arena, argument, &program->parameters.items[slot], seed, &values[slot], &integers[slot])))
            return fault;
    }
    return NULL;
}

static const char *expect_given(Arena *arena, Handwritten *handwritten, const ProblemReference *reference, int slot)
{
    const Parameter *parameter = &handwritten->program.parameters.items[slot];
    if (parameter->constant)
        return arena_format(arena, "%s: its target `%s` is ReadOnly", reference->place, parameter->name);
    if (reference->fill.kind == PROBLEM_RANDOM)
        return arena_format(arena, "%s: random numbers cannot be a result", reference->place);
    Expectation expectation = {slot, .threshold = reference->threshold < 0 ? USUAL_THRESHOLD : reference->threshold};
    expectation.bound = reference->method == PROBLEM_ABSOLUTE_DIFFERENCE                         ? BOUND_SUM
                        : reference->method == PROBLEM_SIDE_BY_SIDE_RELATIVE                     ? BOUND_RELATIVE
                        : reference->method == PROBLEM_SIDE_BY_SIDE || reference->threshold >= 0 ? BOUND_EACH
                                                                                                 : BOUND_ROUNDING;
    FillTarget target = {reference->place, parameter->scalar, parameter->boolean,
                         .count = handwritten->arguments.values[slot].elements};
    const char *problem = fill_numbers(arena, &reference->fill, target, &expectation.numbers);
    PUSH(arena, handwritten->standard.expectations, expectation);
    return problem;
}

/* With reference outputs, or with arguments that are marked as outputs, the others may be scratch memory, whose
 * contents differ from one configuration to the next. */
static const char *expect_of(Arena *arena, Handwritten *handwritten, const ProblemArgument *argument, int slot)
{
    const ProblemKernel *kernel = &handwritten->request.problem->kernel;
    Standard *standard = &handwritten->standard;
    int before = standard->expectations.count;
    const char *problem = NULL;
    FOR_EACH (reference, kernel->references)
        if (!problem && reference->target == argument - kernel->arguments.items)
            problem = expect_given(arena, handwritten, reference, slot);
    if (standard->expectations.count > before || problem || handwritten->program.parameters.items[slot].constant)
        return problem;
    bool is_singled_out = kernel->references.count > 0 && !handwritten->request.reference_file;
    FOR_EACH (other, kernel->arguments)
        is_singled_out |= other->is_output;
    if (argument->is_output || !is_singled_out)
        PUSH(arena, standard->expectations, (Expectation){.slot = slot});
    else
        PUSH(arena, standard->notes,
             arena_format(arena, "`%s` may be written, and is not checked; mark it with \"Output\": 1, or as ReadOnly",
                          argument->name));
    return NULL;
}

const char *describe_expectations(Arena *arena, Handwritten *handwritten)
{
    const TuningProblem *problem = handwritten->request.problem;
    Standard *standard = &handwritten->standard;
    int slot = 0;
    FOR_EACH (argument, problem->kernel.arguments) {
        const char *fault = argument->memory == PROBLEM_VECTOR ? expect_of(arena, handwritten, argument, slot) : NULL;
        if (fault)
            return fault;
        slot += argument->memory != PROBLEM_LOCAL;
    }
    if (handwritten->program.return_type)
        PUSH(arena, standard->expectations, (Expectation){.slot = slot});
    return standard->expectations.count
               ? NULL
               : arena_format(arena, "%s: no argument is written, so no configuration could be checked", problem->path);
}
