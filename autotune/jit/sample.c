/* The arguments have been checked against the function's signature. */
#include "ast/text.h"
#include "autotune/jit/state.h"

#include <string.h>

/* printf() writes the decimal point of the program's locale. */
static const char *real_text(Arena *arena, double value)
{
    static const char PLAIN[] = "0123456789+-einfa";
    const char *text = arena_format(arena, "%.17g", value);
    int whole = (int)strspn(text, PLAIN);
    return text[whole] ? arena_format(arena, "%.*s.%s", whole, text, strpbrk(text + whole, PLAIN)) : text;
}

/* NULL for what has none. */
static const char *value_text(Arena *arena, const whet_argument *argument)
{
    if (argument->form == WHET_SIGNED)
        return arena_format(arena, "%lld", argument->as.integer);
    if (argument->form == WHET_UNSIGNED)
        return arena_format(arena, "%llu", argument->as.natural);
    if (argument->form == WHET_REAL)
        return real_text(arena, argument->as.real);
    return argument->form == WHET_MEMORY && !argument->as.memory ? "NULL" : NULL;
}

void sample_add_numbers(Arena *arena, const Instance *instance, const whet_argument *arguments, StringList *words)
{
    for (size_t index = 0; instance->sizes[index]; index++) {
        const char *name = whet_function_parameter(instance->as_written.function, index)->name;
        const char *value = value_text(arena, &arguments[index]);
        if (value)
            PUSH(arena, *words, arena_format(arena, "--set=%s=%s", name, value));
    }
}

static Image npy_file(Arena *arena, const whet_parameter *parameter, const void *memory, size_t length)
{
    bool is_signed = parameter->type != WHET_BOOL && (parameter->type - WHET_INT8) % 2 == 0;
    const char *header = arena_format(arena, "{'descr': '=%c%zu', 'fortran_order': False, 'shape': (%zu,)}\n",
                                      is_signed ? 'i' : 'u', parameter->element_bytes, length);
    Text file = {.arena = arena};
    text_add_raw(&file, (const char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, (char)strlen(header), 0}, 10);
    text_add_raw(&file, header, strlen(header));
    text_add_raw(&file, memory, length * parameter->element_bytes);
    return (Image){file.data, file.length};
}

bool sample_add_arrays(Arena *arena, const Instance *instance, const whet_argument *arguments, StringList *words,
                       Parts *request)
{
    bool is_any_known = false;
    for (size_t index = 0; instance->sizes[index]; index++) {
        const whet_parameter *parameter = whet_function_parameter(instance->as_written.function, index);
        const whet_argument *array = &arguments[index];
        if (parameter->role != WHET_POINTER || parameter->type == WHET_OTHER || parameter->type != array->type ||
            array->length == WHET_ANY_LENGTH || !array->as.memory)
            continue;
        if (parameter->type < WHET_FLOAT && parameter->read && array->form == WHET_MEMORY) {
            PUSH(arena, *request, text_part(parameter->name));
            PUSH(arena, *request, npy_file(arena, parameter, array->as.memory, array->length));
            is_any_known = true;
        } else if (!parameter->length) {
            PUSH(arena, *words, arena_format(arena, "--extent=%s=%zu", parameter->name, array->length));
            is_any_known = true;
        }
    }
    return is_any_known;
}
