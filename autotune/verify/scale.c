/* All sizes get one value, which keeps such relations as `columns <= stride`. It is large enough for specializers to
 * use tiles and threads, and small enough for a call to take about a millisecond. */
#include "autotune/verify/scale.h"

#include "ast/analysis/lengths.h"
#include "ast/walk.h"
#include "autotune/measure/shape.h"

#include <string.h>

/* By the number of dimensions, from none. They are odd, to leave a part of a tile. */
static const long SIZES[] = {100003, 100003, 517, 131, 37, 19, 11, 7};

enum { OTHER_INTEGER = 3, MOST_ELEMENTS = 1 << 22 };

static int depth_of(Arena *arena, const Stmt *stmt)
{
    int deepest = 0;
    StmtList loops = stmt_outer_loops(arena, stmt);
    FOR_EACH (loop, loops) {
        int depth = 1 + depth_of(arena, (*loop)->loop.body);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

static int first_scale(Arena *arena, const Program *program, int sizes)
{
    int dimensions = program->sketch ? depth_of(arena, program->sketch->body) : 0;
    dimensions = sizes > dimensions ? sizes : dimensions;
    return dimensions < COUNT_OF(SIZES) ? dimensions : COUNT_OF(SIZES) - 1;
}

static bool is_set(Arena *arena, StringList sets, const Parameter *parameter)
{
    FOR_EACH (set, sets)
        if (name_matches(arena_string(arena, *set, strcspn(*set, "=")), parameter->name))
            return true;
    return false;
}

/* A member of what the user has made null must have no value. */
static bool lacks_value(Arena *arena, const Program *program, StringList sets, int index, bool is_size)
{
    const Parameter *parameter = &program->parameters.items[index];
    if (parameter->kind != PARAMETER_SCALAR || parameter->initial || parameter->unused ||
        is_set(arena, sets, parameter))
        return false;
    if (parameter->origin == ORIGIN_MEMBER && is_set(arena, sets, &program->parameters.items[parameter->holder]))
        return false;
    return parameter->origin == ORIGIN_DECLARED || (is_size && !lies_in_library(program, index));
}

static StringList sets_completed(Arena *arena, const Program *program, StringList sets, const bool *is_size, long size)
{
    StringList completed = sets;
    int floats = 0;
    for (int index = 0; index < program->parameters.count; index++) {
        const Parameter *parameter = &program->parameters.items[index];
        if (!lacks_value(arena, program, sets, index, is_size[index]))
            continue;
        const char *value = NULL;
        if (scalar_is_float(parameter->scalar)) {
            value = arena_format(arena, "%.3g", 0.3 / (2 + floats++)); /* unequal, so that a swap shows */
        } else {
            long most = parameter->boolean ? 1 : scalar_maximum(parameter->scalar) - 1;
            long wanted = is_size[index] ? size : OTHER_INTEGER;
            value = arena_format(arena, "%ld", wanted < most ? wanted : most);
        }
        PUSH(arena, completed, arena_format(arena, "%s=%s", parameter->name, value));
    }
    return completed;
}

static bool is_modest(const Arguments *arguments)
{
    for (int index = 0; index < arguments->program->parameters.count; index++)
        if (arguments->values[index].elements > MOST_ELEMENTS)
            return false;
    return true;
}

const Arguments *arguments_made_up(Arena *arena, const Program *program, ArgumentRequest request, const char **error)
{
    int count = program->parameters.count, sizes = 0;
    long *guesses = NEW_ARRAY(arena, long, count);
    for (int index = 0; index < count; index++)
        guesses[index] = SIZES[COUNT_OF(SIZES) - 1];
    const bool *is_size = infer_lengths(arena, program, guesses).is_size;
    bool makes_up_sizes = false;
    for (int index = 0; index < count; index++) {
        sizes += is_size[index];
        makes_up_sizes |= is_size[index] && lacks_value(arena, program, request.sets, index, true);
    }
    StringList given = request.sets;
    for (int scale = first_scale(arena, program, sizes);; scale++) {
        request.sets = sets_completed(arena, program, given, is_size, SIZES[scale]);
        const Arguments *arguments = arguments_parse(arena, program, &request, error);
        if (!makes_up_sizes || scale == COUNT_OF(SIZES) - 1 || (arguments && is_modest(arguments)))
            return arguments;
    }
}
