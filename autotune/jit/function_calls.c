/* A call of C text. Its types are fixed, so its sizes pick the specialization; and so do its null pointers, under which
 * other code runs, and would go unchecked. What is wrong with an argument is left for libwhet to say. */
#include "autotune/jit/state.h"

#include <string.h>

static size_t place_of(const whet_function *function, const char *name, size_t declared)
{
    size_t place = 0;
    while (place < declared && strcmp(whet_function_parameter(function, place)->name, name) != 0)
        place++;
    return place;
}

static unsigned char class_of(const whet_argument *argument, bool is_size)
{
    if (!is_size || argument->form > WHET_REAL)
        return argument->form == WHET_MEMORY && !argument->as.memory;
    return size_class(argument->form == WHET_SIGNED     ? (long double)argument->as.integer
                      : argument->form == WHET_UNSIGNED ? (long double)argument->as.natural
                                                        : argument->as.real);
}

whet_status call_function(whet_callable *callable, const whet_argument *arguments, size_t count, bool runs,
                          const whet_specialization **found, whet_error *error)
{
    Instance *instance = callable->instance;
    const whet_function *function = instance->as_written.function;
    size_t declared = strlen(instance->sizes);
    whet_argument ordered[declared + 1]; /* the last takes all that is no declared parameter */
    unsigned char classes[declared + 1];
    memset(ordered, 0, sizeof ordered);
    for (size_t index = 0; index < count; index++) {
        size_t place = arguments[index].name ? place_of(function, arguments[index].name, declared) : index;
        ordered[place < declared ? place : declared] = arguments[index];
    }
    for (size_t place = 0; place < declared; place++) {
        if (!ordered[place].form)
            return report_failure(error, WHET_BAD_ARGUMENT, "`%s` is not given",
                                  whet_function_parameter(function, place)->name);
        classes[place] = class_of(&ordered[place], instance->sizes[place] == '1');
    }
    Key key = {classes, instance->has_state ? 0 : declared, ""};
    whet_status status = instance_specialize(callable->jit, instance, key, ordered, found, error);
    return status == WHET_OK && runs ? whet_call((*found)->function, arguments, count, error) : status;
}
