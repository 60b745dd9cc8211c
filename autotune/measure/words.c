/* Takes --set, --input and --extent. One word may name several members, as `planes[]` does. */
#include "autotune/measure/parser.h"

#include "ast/text.h"
#include "autotune/measure/npy.h"
#include "autotune/measure/number.h"
#include "autotune/measure/shape.h"
#include "autotune/record/texts.h"

#include <string.h>

typedef struct {
    const char *name, *form;
    ParameterKind kind;
    const char *(*take)(Parser *parser, int index, const char *value);
} Option;

static bool is_null(const char *text)
{
    return strcmp(text, "NULL") == 0 || strcmp(text, "null") == 0;
}

/* It goes into the code that is compiled, so it can be nothing but a name. */
static const char *take_address(Parser *parser, int index, const char *text)
{
    if (!is_identifier(text + (*text == '&')))
        return arena_format(parser->arena, "`%s` is not NULL, nor the name of a function or a variable", text);
    parser->values[index].text = text;
    return NULL;
}

static const char *take_value(Parser *parser, int index, const char *text)
{
    const Parameter *parameter = &parser->program->parameters.items[index];
    Argument *argument = &parser->values[index];
    if (parameter->kind != PARAMETER_SCALAR) {
        *argument = (Argument){.null = is_null(text), .inside = -1};
        return argument->null ? NULL : take_address(parser, index, text);
    }

    if (parameter->boolean && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0))
        text = *text == 't' ? "1" : "0";
    long double value = 0;
    const char *problem = number_parse(parser->arena, parameter->scalar, text, &value);
    if (parameter->boolean && (problem || value > 1))
        problem = "is not 0, 1, false or true";
    if (problem)
        return arena_format(parser->arena, "`%s` %s", text, problem);
    parser->overridden[index] = !argument->text || argument->real != value;
    set_number(parser, index, value);
    return NULL;
}

static const char *take_input(Parser *parser, int index, const char *path)
{
    const Parameter *parameter = &parser->program->parameters.items[index];
    size_t numbers = numbers_in_element(parameter);
    if (numbers == 0 && holds_pointers(parser->program, index))
        return arena_format(parser->arena, "`%s` holds pointers; give a file for what each of them points to",
                            parameter->name);
    if (numbers == 0)
        return "an .npy file can fill an array of structs only if all their fields have one type";
    NpyArray array;
    const char *problem = npy_read(parser->arena, path, parameter->scalar, &array);
    if (problem)
        return problem;
    if (array.count % numbers != 0)
        return arena_format(parser->arena, "its %zu numbers do not make whole structs of %zu", array.count, numbers);
    for (size_t i = 0; parameter->boolean && i < array.count; i++)
        if (((const unsigned char *)array.numbers)[i] > 1)
            return arena_format(parser->arena, "its element %zu is neither 0 nor 1", i);
    parser->values[index] = (Argument){.contents = array.numbers, .elements = array.count / numbers, .inside = -1};
    return NULL;
}

static const char *take_extent(Parser *parser, int index, const char *text)
{
    parser->values[index].extent = text;
    return NULL;
}

static bool accepts(const Option *option, const Parameter *parameter, const char *value)
{
    return parameter->kind == option->kind ||
           (option->kind == PARAMETER_SCALAR &&
            (parameter->kind == PARAMETER_ADDRESS || (is_pointer(parameter) && is_null(value))));
}

static const char *no_such_parameter(const Parser *parser, const Option *option, const char *name)
{
    const char *kind = option->kind == PARAMETER_SCALAR ? "scalar" : "array";
    Text text = {.arena = parser->arena};
    if (parameter_named(parser->program, name) < 0)
        text_add(&text, "`%s` has no parameter `%s`", parser->program->name, name);
    else if (option->kind == PARAMETER_SCALAR)
        text_add(&text, "`%s` is an array, whose contents come from --input", name);
    else
        text_add(&text, "`%s` is a scalar, whose value comes from --set", name);
    int listed = 0;
    FOR_EACH (parameter, parser->program->parameters)
        if (accepts(option, parameter, "") && !(parameter->unused && parameter->origin == ORIGIN_MEMBER)) {
            if (listed++ == 0)
                text_add(&text, "; the %s parameters are:", kind);
            text_add(&text, "%s %s", listed > 1 ? "," : "", parameter->name);
        }
    if (listed == 0)
        text_add(&text, "; there are no %s parameters", kind);
    return text_string(&text);
}

/* A table of pointers has no contents of its own, so a file is for its rows. */
static const char *name_of_contents(const Parser *parser, const char *name)
{
    const char *rows = arena_format(parser->arena, "%s[]", name);
    int index = parameter_named(parser->program, name);
    bool is_table = index >= 0 && parser->program->parameters.items[index].fields.count == 0;
    return is_table && parameter_named(parser->program, rows) >= 0 ? name_of_contents(parser, rows) : name;
}

static const char *take_word(Parser *parser, const Option *option, const char *word, bool *given)
{
    const char *equals = strchr(word, '=');
    if (!equals || equals == word || !equals[1])
        return arena_format(parser->arena, "expected NAME=%s%s", option->form,
                            *word && word[strlen(word) - 1] == '-'
                                ? "; a shell takes `->` for a redirection, so quote it, or write `.`"
                                : "");
    const char *name = arena_string(parser->arena, word, (size_t)(equals - word));
    if (option->take == take_input)
        name = name_of_contents(parser, name);

    int exact = parameter_index(parser->program, name);
    bool found = false;
    for (int i = 0; i < parser->program->parameters.count; i++) {
        const Parameter *parameter = &parser->program->parameters.items[i];
        if ((exact >= 0 ? i != exact : !name_matches(name, parameter->name)) || !accepts(option, parameter, equals + 1))
            continue;
        if (given[i])
            return arena_format(parser->arena, "`%s` is given twice", parameter->name);
        const char *problem = option->take(parser, i, equals + 1);
        if (problem)
            return problem;
        found = given[i] = parser->values[i].given = true;
    }
    return found ? NULL : no_such_parameter(parser, option, name);
}

const char *take_words(Parser *parser, const ArgumentRequest *request)
{
    static const Option options[] = {{"--set", "VALUE", PARAMETER_SCALAR, take_value},
                                     {"--input", "FILE.npy", PARAMETER_ARRAY, take_input},
                                     {"--extent", "LENGTH", PARAMETER_ARRAY, take_extent}};
    const StringList words[] = {request->sets, request->inputs, request->extents};
    for (int i = 0; i < COUNT_OF(options); i++) {
        bool *given = NEW_ARRAY(parser->arena, bool, parser->program->parameters.count);
        FOR_EACH (word, words[i]) {
            const char *problem = take_word(parser, &options[i], *word, given);
            if (problem)
                return arena_format(parser->arena, "%s %s: %s", options[i].name, *word, problem);
        }
    }
    return NULL;
}
