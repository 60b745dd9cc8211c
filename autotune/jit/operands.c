/* Matches a call's arguments and results to the names in expressions. */
#include "autotune/jit/state.h"

#include <stdint.h>
#include <string.h>

#define REFUSE(...) report_failure(error, WHET_BAD_ARGUMENT, __VA_ARGS__)

static bool is_number(const whet_argument *argument)
{
    return argument->form >= WHET_SIGNED && argument->form <= WHET_REAL;
}

static whet_status take_length(const whet_argument *argument, Evaluation *evaluation, whet_error *error)
{
    if (evaluation->length != WHET_ANY_LENGTH)
        return REFUSE("`n` is given twice");
    if ((argument->form != WHET_SIGNED && argument->form != WHET_UNSIGNED) || argument->as.integer < 0)
        return REFUSE("`n` is the vectors' length, and takes an integer that is 0 or more");
    evaluation->length = (size_t)argument->as.integer;
    return WHET_OK;
}

static whet_status find_name(const Expressions *expressions, const Evaluation *evaluation, const char *spelling,
                             int *index, whet_error *error)
{
    if ((*index = expressions_name(expressions, spelling)) < 0)
        return strcmp(spelling, "i") != 0 ? REFUSE("the expressions have no `%s`", spelling)
                                          : REFUSE("`i` is an element's index, and cannot be given");
    return evaluation->bindings[*index].passed == PASSED_NOT ? WHET_OK : REFUSE("`%s` is given twice", spelling);
}

static whet_status take_argument(const Expressions *expressions, Evaluation *evaluation, const whet_argument *argument,
                                 whet_error *error)
{
    if (!argument->name)
        return REFUSE("argument %td has no name; expressions take theirs through whet_named()",
                      argument - evaluation->arguments + 1);
    if (!strcmp(argument->name, "n"))
        return take_length(argument, evaluation, error);
    int index = 0;
    whet_status status = find_name(expressions, evaluation, argument->name, &index, error);
    if (status != WHET_OK)
        return status;
    if (!argument->form)
        return REFUSE("`%s` has no value; whet_as() takes a number, and converts no array", argument->name);
    if (!c_type(argument->type) || argument->form < WHET_SIGNED || argument->form > WHET_BUFFER)
        return REFUSE("`%s` is neither a number nor an array of numbers", argument->name);
    if (is_number(argument) && expressions->names.items[index].operand == NO_VALUE)
        return REFUSE("`%s` is a result, and takes an array", argument->name);
    evaluation->given[index] = argument;
    evaluation->bindings[index] =
        (Binding){is_number(argument) ? PASSED_NUMBER : PASSED_VECTOR, (unsigned char)argument->type};
    return WHET_OK;
}

static whet_status take_result(const Expressions *expressions, Evaluation *evaluation, const whet_jit_result *result,
                               whet_error *error)
{
    if (!result->name)
        return REFUSE("result %td has no name", result - evaluation->results + 1);
    int index = 0;
    whet_status status = find_name(expressions, evaluation, result->name, &index, error);
    if (status != WHET_OK)
        return status;
    if (expressions->names.items[index].operand != NO_VALUE)
        return REFUSE("`%s` is an operand, and must be among the arguments", result->name);
    if (result->wanted != WHET_OTHER && !c_type(result->wanted))
        return REFUSE("the result `%s` has no such type", result->name);
    evaluation->bindings[index] = (Binding){PASSED_VECTOR, (unsigned char)result->wanted};
    return WHET_OK;
}

/* A scalar that is assigned to a longer array fills it. So without a length, there is no telling how much to write. */
static whet_status find_scalar_results(const Expressions *expressions, Evaluation *evaluation, whet_error *error)
{
    bool is_vector[expressions->terms.count], has_result = false;
    expressions_shapes(expressions, evaluation->bindings, is_vector);
    for (int index = 0; index < expressions->names.count; index++) {
        const Name *name = &expressions->names.items[index];
        const whet_argument *given = evaluation->given[index];
        if (name->operand != NO_VALUE && !given)
            return REFUSE("the operand `%s` is not given", name->spelling);
        if (!is_result(name, evaluation->bindings[index]))
            continue;
        has_result = true;
        if (name->operand != NO_VALUE || is_vector[name->result])
            continue;
        if (given && given->length == WHET_ANY_LENGTH)
            return REFUSE("`%s` is a scalar, so its array needs a length: 1, or that of the vectors", name->spelling);
        if (!given || given->length == 1)
            evaluation->bindings[index].passed = PASSED_SINGLE;
    }
    return has_result ? WHET_OK : REFUSE("the call asks for no result");
}

static bool needs_length(const Expressions *expressions, const Evaluation *evaluation)
{
    bool needs = false;
    for (int index = 0; index < expressions->names.count; index++)
        needs |= evaluation->bindings[index].passed == PASSED_VECTOR;
    FOR_EACH (term, expressions->terms) {
        needs |= term->from == FROM_REDUCTION;
        for (int argument = 0; argument < MOST_ARGUMENTS; argument++)
            FOR_EACH (piece, term->arguments[argument])
                needs |= piece->value != NO_VALUE && expressions->terms.items[piece->value].from == FROM_LENGTH;
    }
    return needs;
}

static whet_status find_length(const Expressions *expressions, Evaluation *evaluation, whet_error *error)
{
    const char *first = "n";
    /* Operands come first, so that it is a result that gets the blame. */
    for (int results = 0; results < 2; results++)
        for (int index = 0; index < expressions->names.count; index++) {
            const whet_argument *given = evaluation->given[index];
            if (!given || evaluation->bindings[index].passed != PASSED_VECTOR || given->length == WHET_ANY_LENGTH ||
                (expressions->names.items[index].operand == NO_VALUE) != results)
                continue;
            if (evaluation->length == WHET_ANY_LENGTH)
                evaluation->length = given->length, first = given->name;
            if (given->length != evaluation->length)
                return REFUSE("lengths must agree: `%s` has %zu element%s, but `%s` %s %zu", given->name, given->length,
                              given->length == 1 ? "" : "s", first, strcmp(first, "n") != 0 ? "has" : "is",
                              evaluation->length);
        }
    if (evaluation->length == WHET_ANY_LENGTH && !needs_length(expressions, evaluation))
        evaluation->length = 0;
    if (evaluation->length == WHET_ANY_LENGTH)
        return REFUSE("no vector says how many elements there are; give `n`");
    return evaluation->length <= PTRDIFF_MAX / sizeof(long double)
               ? WHET_OK
               : REFUSE("`%s`: there cannot be %zu elements", first, evaluation->length);
}

typedef struct {
    const void *buffer; /* NULL on the host */
    uintptr_t begin, end;
} Range;

static Range range_of(const Evaluation *evaluation, int index)
{
    const whet_argument *array = evaluation->given[index];
    size_t bytes = c_type_bytes(array->type);
    size_t length = evaluation->bindings[index].passed == PASSED_SINGLE ? 1 : evaluation->length;
    uintptr_t begin = array->form == WHET_BUFFER ? array->offset * bytes : (uintptr_t)array->as.memory;
    return (Range){array->form == WHET_BUFFER ? array->as.buffer : NULL, begin, begin + length * bytes};
}

/* An iteration stores last, and scalars are stored after all loops. Any other overlap would depend on the order. */
static whet_status check_overlap(const Expressions *expressions, const Evaluation *evaluation, int result, int other,
                                 whet_error *error)
{
    Range written = range_of(evaluation, result), range = range_of(evaluation, other);
    if (written.buffer != range.buffer || written.begin >= range.end || range.begin >= written.end)
        return WHET_OK;
    const whet_argument *one = evaluation->given[result], *two = evaluation->given[other];
    if (is_result(&expressions->names.items[other], evaluation->bindings[other]))
        return REFUSE("the results `%s` and `%s` overlap", one->name, two->name);
    if (one->type == two->type &&
        (written.begin == range.begin || evaluation->bindings[result].passed == PASSED_SINGLE))
        return WHET_OK;
    return REFUSE("the result `%s` overlaps `%s`, and is not the very same array", one->name, two->name);
}

static bool is_given_array(const Evaluation *evaluation, int index)
{
    return evaluation->given[index] && evaluation->bindings[index].passed != PASSED_NUMBER;
}

/* libwhet looks only where it can infer a length, and it cannot for long doubles. */
static whet_status check_memory(const Expressions *expressions, const Evaluation *evaluation, whet_error *error)
{
    for (int index = 0; index < expressions->names.count; index++) {
        const whet_argument *array = evaluation->given[index];
        if (is_given_array(evaluation, index) && array->form == WHET_MEMORY && !array->as.memory &&
            range_of(evaluation, index).end)
            return REFUSE("`%s` is NULL", array->name);
    }
    return WHET_OK;
}

static whet_status check_overlaps(const Expressions *expressions, const Evaluation *evaluation, whet_error *error)
{
    whet_status status = WHET_OK;
    for (int result = 0; result < expressions->names.count; result++) {
        if (!is_given_array(evaluation, result) || expressions->names.items[result].result == NO_VALUE)
            continue;
        for (int other = 0; other < expressions->names.count && status == WHET_OK; other++)
            if (other != result && is_given_array(evaluation, other))
                status = check_overlap(expressions, evaluation, result, other, error);
    }
    return status;
}

whet_status match_operands(const Expressions *expressions, Evaluation *evaluation, whet_error *error)
{
    whet_status status = WHET_OK;
    evaluation->length = WHET_ANY_LENGTH;
    for (size_t index = 0; index < evaluation->count && status == WHET_OK; index++)
        status = take_argument(expressions, evaluation, &evaluation->arguments[index], error);
    for (size_t index = 0; index < evaluation->result_count && status == WHET_OK; index++)
        status = take_result(expressions, evaluation, &evaluation->results[index], error);
    if (status != WHET_OK || (status = find_scalar_results(expressions, evaluation, error)) != WHET_OK ||
        (status = find_length(expressions, evaluation, error)) != WHET_OK ||
        (status = check_memory(expressions, evaluation, error)) != WHET_OK)
        return status;
    return check_overlaps(expressions, evaluation, error);
}
