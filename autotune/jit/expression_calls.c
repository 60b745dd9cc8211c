/* A call of expressions. How its names are bound picks the instance, and its length the specialization. */
#include "autotune/jit/state.h"

#include <string.h>

/* All shorter vectors stay in the nearest cache and on one thread, and all longer ones come from memory. So lengths
 * beyond these share a class, and whet is spared a sample that checks nothing or fills the memory. */
enum { SHORTEST_SAMPLE = 1 << 10, LONGEST_SAMPLE = 1 << 25 };

typedef struct {
    const Expressions *expressions;
    Key bindings;
} Order;

static whet_status make_instance(whet_jit *jit, Arena *scratch, const void *data, void **made, whet_error *error)
{
    const Order *order = data;
    Instance *instance = NULL;
    whet_status status =
        instance_make(jit, scratch, DESCRIBE_EXPRESSIONS, order->expressions->text,
                      (Image){(char *)order->bindings.bytes, order->bindings.length}, &instance, error);
    *made = instance;
    return status;
}

/* Puts the arguments in the function's order, and each name's place there in `places`. Returns how many there are. */
static size_t arrange(const Evaluation *evaluation, int names, whet_argument *ordered, size_t *places)
{
    size_t count = 0;
    ordered[count++] = whet_integer((long long)evaluation->length);
    for (int index = 0; index < names; index++) {
        places[index] = count;
        if (evaluation->bindings[index].passed != PASSED_NOT)
            ordered[count++] =
                evaluation->given[index] ? whet_named(NULL, *evaluation->given[index]) : (whet_argument){0};
    }
    return count;
}

static whet_status specialize(whet_jit *jit, Instance *instance, size_t length, const whet_argument *ordered,
                              size_t count, const whet_specialization **found, whet_error *error)
{
    *found = &instance->as_written;
    if (!length)
        return WHET_OK;
    size_t sampled = length < SHORTEST_SAMPLE ? SHORTEST_SAMPLE : length > LONGEST_SAMPLE ? LONGEST_SAMPLE : length;
    whet_argument sample[count];
    sample[0] = whet_integer((long long)sampled);
    for (size_t index = 1; index < count; index++)
        sample[index] = ordered[index].form <= WHET_REAL ? ordered[index] : (whet_argument){0};
    unsigned char class = size_class((long double)sampled);
    return instance_specialize(jit, instance, (Key){&class, 1, ""}, sample, found, error);
}

static void give_back(const whet_jit *jit, whet_jit_result *results, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (results[index].memory)
            jit->options.deallocate(jit->options.user, results[index].memory);
        results[index].memory = NULL;
    }
}

static whet_status allocate_and_call(const whet_callable *callable, const Evaluation *evaluation,
                                     whet_jit_result *results, whet_function *function, whet_argument *ordered,
                                     size_t count, const size_t *places, whet_error *error)
{
    const whet_jit_options *options = &callable->jit->options;
    whet_status status = WHET_OK;
    for (size_t index = 0; index < evaluation->result_count && status == WHET_OK; index++) {
        int name = expressions_name(&callable->expressions, results[index].name);
        const whet_parameter *parameter = whet_function_parameter(function, places[name]);
        size_t length = evaluation->bindings[name].passed == PASSED_SINGLE ? 1 : evaluation->length;
        results[index].memory = options->allocate(options->user, (length ? length : 1) * parameter->element_bytes);
        ordered[places[name]] = whet_memory(parameter->type, results[index].memory, length);
        if (!results[index].memory)
            status = report_failure(error, WHET_OUT_OF_MEMORY, "no memory for the result `%s`", parameter->name);
    }
    if (status != WHET_OK || (status = whet_call(function, ordered, count, error)) != WHET_OK) {
        give_back(callable->jit, results, evaluation->result_count);
        return status;
    }
    for (size_t index = 0; index < evaluation->result_count; index++) {
        const whet_argument *array = &ordered[places[expressions_name(&callable->expressions, results[index].name)]];
        results[index].type = array->type;
        results[index].length = array->length;
    }
    return WHET_OK;
}

whet_status call_expressions(whet_callable *callable, Evaluation evaluation, bool runs, whet_jit_result *filled,
                             const whet_specialization **found, whet_error *error)
{
    int names = callable->expressions.names.count;
    Binding bindings[names];
    const whet_argument *given[names];
    memset(bindings, 0, sizeof bindings);
    memset((void *)given, 0, sizeof given);
    evaluation.bindings = bindings;
    evaluation.given = given;
    Order order = {&callable->expressions, {bindings, sizeof bindings, ""}};
    void *instance = NULL;
    whet_status status = match_operands(&callable->expressions, &evaluation, error);
    if (status == WHET_OK)
        status =
            shelf_get(callable->jit, &callable->instances, order.bindings, make_instance, &order, &instance, error);
    if (status != WHET_OK)
        return status;

    whet_argument ordered[names + 1];
    size_t places[names], count = arrange(&evaluation, names, ordered, places);
    status = specialize(callable->jit, instance, evaluation.length, ordered, count, found, error);
    return status == WHET_OK && runs
               ? allocate_and_call(callable, &evaluation, filled, (*found)->function, ordered, count, places, error)
               : status;
}
