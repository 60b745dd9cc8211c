/* Once the text is known to be an expression, it can be copied a token at a time. */
#include "autotune/capture/extent_code.h"

#include "ast/text.h"
#include "autotune/capture/reach.h"
#include "autotune/measure/extent.h"
#include "autotune/measure/shape.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Program *program;
    int array;
    bool *is_size;
    StringList names;
    const char *problem;
    const char *at;
    Text code;
} Translator;

static const char *note_name(const char *name, const long *subscript, long *value, void *data)
{
    (void)subscript;
    (void)value;
    Translator *translator = data;
    PUSH(translator->code.arena, translator->names, name);
    return NULL;
}

static bool skip(Translator *translator, char token)
{
    translator->at += strspn(translator->at, " \t");
    bool found = *translator->at == token;
    translator->at += found;
    return found;
}

/* With its subscript, if that is part of a member's name, as in `t->shape[1]`. */
static const char *take_name(Translator *translator)
{
    const char *name = "", *at = translator->at;
    FOR_EACH (known, translator->names)
        if (strlen(*known) > strlen(name) && !strncmp(at, *known, strlen(*known)))
            name = *known;
    const char *longer = arena_string(translator->code.arena, at, strcspn(at, "]") + (strchr(at, ']') != NULL));
    if (at[strlen(name)] == '[' && parameter_named(translator->program, longer) >= 0)
        name = longer;
    translator->at += strlen(name);
    return name;
}

static const char *check_use(const Translator *translator, int index, bool subscripted)
{
    if (index < 0)
        return "is not a parameter";
    const Parameter *parameter = &translator->program->parameters.items[index];
    if (!numbers_in_element(parameter) || !scalar_is_integer(parameter->scalar))
        return "is not of an integer type";
    if ((parameter->kind == PARAMETER_ARRAY) != subscripted)
        return subscripted ? "is not an array" : "is an array, and needs a subscript";
    return is_fixed_for_row(translator->program, index, translator->array)
               ? NULL
               : "has many values, and none of them belongs to this array";
}

static void copy_until(Translator *translator, char closer);

static void copy_name(Translator *translator)
{
    const char *name = take_name(translator);
    int index = parameter_named(translator->program, name);
    bool subscripted = skip(translator, '[');
    if (index < 0 && !subscripted && !strcmp(name, "row")) {
        text_add(&translator->code, "whet->row");
        return;
    }
    const char *problem = check_use(translator, index, subscripted);
    if (problem && !translator->problem)
        translator->problem = arena_format(translator->code.arena, "`%s` %s", name, problem);
    if (!problem) {
        const Parameter *parameter = &translator->program->parameters.items[index];
        translator->is_size[index] |= !subscripted;
        text_add(&translator->code, "(long)whet_read(%s, %d, (%s", scalar_name(parameter->scalar), index,
                 subscripted ? "" : "0");
    }
    if (subscripted)
        copy_until(translator, ']');
    text_add(&translator->code, "))");
}

static void copy_operand(Translator *translator)
{
    for (; strchr(" \t+-~!", *translator->at); translator->at++)
        text_add(&translator->code, "%c ", *translator->at);
    if (*translator->at == '(') {
        translator->at++;
        text_add(&translator->code, "(");
        copy_until(translator, ')');
        text_add(&translator->code, ")");
    } else if (isdigit((unsigned char)*translator->at)) {
        char *end = NULL;
        text_add(&translator->code, "%ldL", strtol(translator->at, &end, 0));
        translator->at = end + strspn(end, "uUlL");
    } else {
        copy_name(translator);
    }
}

static void copy_until(Translator *translator, char closer)
{
    for (bool divides = false;;) {
        text_add(&translator->code, "%s", divides ? "whet_divisor(" : "");
        copy_operand(translator);
        text_add(&translator->code, "%s", divides ? ")" : "");
        translator->at += strspn(translator->at, " \t");
        if (*translator->at == closer)
            break;
        int length = 1 + (int)strspn(translator->at + 1, "<>=&|");
        divides = strchr("/%", *translator->at) != NULL;
        text_add(&translator->code, " %.*s ", length, translator->at);
        translator->at += length;
    }
    translator->at += closer != '\0';
}

const char *extent_code(Arena *arena, const Program *program, int array, const char *extent, bool *is_size,
                        const char **error)
{
    Translator translator = {program, array, is_size, .at = extent, .code = {.arena = arena}};
    if ((*error = extent_check(arena, extent, note_name, &translator)))
        return NULL;
    copy_until(&translator, '\0');
    *error = translator.problem;
    return *error ? NULL : text_string(&translator.code);
}
