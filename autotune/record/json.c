/* Conversions that configs, journals and --json share. */
#include "autotune/record/json.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *json_from_file_contents(const Text *contents, size_t flags, json_error_t *fault)
{
    size_t mark = byte_order_mark_length(text_string(contents));
    return json_loadb(text_string(contents) + mark, contents->length - mark, flags, fault);
}

json_t *json_from_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;

    Arena *arena = arena_new();
    Text widened = {.arena = arena};
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        if (*byte < 0x80)
            text_add_raw(&widened, (const char *)byte, 1);
        else
            text_add_raw(&widened, (const char[]){(char)(0xc0 | *byte >> 6), (char)(0x80 | (*byte & 0x3f))}, 2);
    json_t *object = json_pack("{s:s}", "latin1", text_string(&widened));
    arena_free(arena);
    return object;
}

json_t *json_from_texts(StringList texts)
{
    json_t *array = json_array();
    FOR_EACH (text, texts)
        json_array_append_new(array, json_from_text(*text));
    return array;
}

const char *text_from_json(Arena *arena, const json_t *value)
{
    if (json_is_string(value))
        return arena_string(arena, json_string_value(value), json_string_length(value));

    const char *widened = json_string_value(json_object_get(value, "latin1"));
    if (!widened)
        return NULL;
    char *text = arena_allocate(arena, strlen(widened) + 1), *end = text;
    for (const unsigned char *byte = (const unsigned char *)widened; *byte; byte++) {
        if (*byte > 0xc3)
            return NULL;
        if (*byte < 0x80)
            *end++ = (char)*byte;
        else if (*byte < 0xc0)
            *end++ = (char)(byte[-1] << 6 | (*byte & 0x3f));
    }
    return text;
}

json_t *json_from_measurement(double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.4g", fmin(value, FLT_MAX)); /* JSON has no infinity or NaN */
    return json_real(strtod(digits, NULL));
}

json_t *json_from_answers(AnswerList answers)
{
    json_t *object = json_object();
    FOR_EACH (answer, answers)
        json_object_set_new(object, answer->name, json_integer(answer->value));
    return object;
}

const char *json_print(Arena *arena, const json_t *value, size_t layout)
{
    char *printed = json_dumps(value, layout | JSON_REAL_PRECISION(15));
    if (!printed)
        abort(); /* out of memory, as in the arena */
    const char *copy = arena_string(arena, printed, strlen(printed));
    free(printed);
    return copy;
}
