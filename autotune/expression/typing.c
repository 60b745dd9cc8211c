/* The values become variables, each with the type of its expression over the earlier ones, and then parameters:
 *
 *     extern float whet_x;
 *     extern __typeof__(2*whet_x) r_1;
 *     void probe(__typeof__(whet_x) whet_x, __typeof__(r_1) r_1) {}
 *
 * Importing that gives the types, or clang's error. The importer would refuse a call in a parameter's own type, and
 * INFINITY is one. */
#include "autotune/expression/typing.h"

#include "ast/import/import.h"
#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <stdlib.h>
#include <string.h>

/* From this place in the probe on, an error is about that one in the user's text. */
typedef struct {
    size_t place;
    int offset;
} Mark;

typedef struct {
    Text text, parameters;
    LIST(Mark) marks;
    const Typed *typed;
} Probe;

const char *fresh_name(Arena *arena, const Expressions *expressions, const char *stem, int *counter)
{
    for (;;) {
        const char *name = arena_format(arena, "%s_%d", stem, ++*counter);
        if (expressions_name(expressions, name) < 0 && !is_left_to_c(name))
            return name;
    }
}

static void mark(Probe *probe, int offset)
{
    PUSH(probe->text.arena, probe->marks, (Mark){probe->text.length, offset});
}

static void add_pattern(Probe *probe, const char *pattern, const Term *term, const Typed *typed)
{
    for (const char *at = pattern; *at; at++) {
        if (*at != '$') {
            text_add_raw(&probe->text, at, 1);
        } else if (*++at == 'e') {
            text_add(&probe->text, "%s", typed->element);
        } else {
            FOR_EACH (piece, term->arguments[*at - '1']) {
                text_add(&probe->text, "%s", piece->token.spaced ? " " : "");
                mark(probe, piece->token.offset);
                text_add(&probe->text, "%s",
                         piece->value == NO_VALUE ? piece->token.spelling : probe->typed[piece->value].variable);
            }
            mark(probe, term->end);
        }
    }
}

/* The inner brackets keep a type's name from passing for an expression. */
static void add_variable(Probe *probe, const char *pattern, const Term *term, const Typed *typed, const char *name)
{
    mark(probe, term->offset);
    text_add(&probe->text, "extern __typeof__((");
    add_pattern(probe, pattern, term, typed);
    text_add(&probe->text, ")) %s;\n", name);
    text_add(&probe->parameters, ",\n__typeof__(%s) %s", name, name);
}

/* A type that the caller names is put in by a cast, so that clang still reads the expression. */
static void add_term(Probe *probe, const Term *term, const Binding *bindings, const Typed *typed)
{
    const char *named = term->from == FROM_OPERAND || term->from == FROM_STATEMENT
                            ? c_type((whet_type)bindings[term->name].type)
                            : NULL;
    if (term->from == FROM_REDUCTION)
        add_variable(probe, term->builtin.reduction.element, term, typed, typed->element);
    const char *pattern = term->from == FROM_OPERAND     ? arena_format(probe->text.arena, "(%s)0", named)
                          : term->from != FROM_STATEMENT ? term->builtin.type
                          : named                        ? arena_format(probe->text.arena, "(%s)($1)", named)
                                                         : "$1";
    add_variable(probe, pattern, term, typed, typed->variable);
}

/* The headers have more than the vocabulary lists. Those with arguments leave a name alone. */
static void refuse_macros(Probe *probe, const Expressions *expressions)
{
    FOR_EACH (name, expressions->names) {
        if (is_function_of_c(name->spelling))
            continue;
        mark(probe, expressions->terms.items[name->operand == NO_VALUE ? name->result : name->operand].offset);
        text_add(&probe->text, "#ifdef %s\n#error `%s` is a macro of C, and cannot be used here\n#endif\n",
                 name->spelling, name->spelling);
    }
}

/* 'typeof (...)' (aka 'float') becomes 'float'. */
static const char *with_plain_types(Arena *arena, const char *message)
{
    static const char AKA[] = "' (aka '";
    const char *start = strstr(message, "'typeof"), *aka = start ? strstr(start, AKA) : NULL;
    const char *end = aka ? strstr(aka, "')") : NULL;
    if (!end)
        return message;
    const char *type = aka + strlen(AKA);
    return arena_format(arena, "%.*s'%.*s'%s", (int)(start - message), message, (int)(end - type), type,
                        with_plain_types(arena, end + 2));
}

/* clang's first error, as "PATH:LINE:COLUMN: MESSAGE". */
static const char *error_in_text(const Probe *probe, const char *text, const char *path, const char *error)
{
    size_t length = strlen(path), place = 0;
    if (strncmp(error, path, length) != 0 || error[length] != ':')
        return error;
    char *rest = NULL;
    long line = strtol(error + length + 1, &rest, 10), column = *rest == ':' ? strtol(rest + 1, &rest, 10) : 0;
    if (!column)
        return arena_format(probe->text.arena, "expression%s", error + length);
    for (; line > 1 && place < probe->text.length; place++)
        line -= probe->text.data[place] == '\n';
    int offset = 0;
    FOR_EACH (each, probe->marks)
        if (each->place < place + (size_t)column)
            offset = each->offset;
    rest += strspn(rest, ": ");
    Arena *arena = probe->text.arena;
    return error_at(arena, text, offset, "%s", with_plain_types(arena, arena_string(arena, rest, strcspn(rest, "\n"))));
}

static whet_type type_of(const Parameter *parameter)
{
    static const whet_type TYPES[] = {
        [TYPE_BOOL] = WHET_BOOL,  [TYPE_I8] = WHET_INT8,   [TYPE_U8] = WHET_UINT8,   [TYPE_I16] = WHET_INT16,
        [TYPE_U16] = WHET_UINT16, [TYPE_I32] = WHET_INT32, [TYPE_U32] = WHET_UINT32, [TYPE_I64] = WHET_INT64,
        [TYPE_U64] = WHET_UINT64, [TYPE_F32] = WHET_FLOAT, [TYPE_F64] = WHET_DOUBLE, [TYPE_F80] = WHET_LONG_DOUBLE};
    return parameter->kind != PARAMETER_SCALAR || !parameter->is_number ? WHET_OTHER
           : parameter->boolean                                         ? WHET_BOOL
                                                                        : TYPES[parameter->scalar];
}

static void name_terms(Arena *arena, const Expressions *expressions, int *counter, Typed *typed)
{
    FOR_EACH (term, expressions->terms) {
        Typed *own = &typed[term - expressions->terms.items];
        if (term->from == FROM_LENGTH || term->from == FROM_INDEX)
            own->variable = term->from == FROM_LENGTH ? "n" : "i";
        else if (term->from == FROM_OPERAND)
            own->variable = arena_format(arena, "whet_%s", expressions->names.items[term->name].spelling);
        else if (term->from == FROM_STATEMENT)
            own->variable = fresh_name(arena, expressions, expressions->names.items[term->name].spelling, counter);
        else
            own->variable = fresh_name(arena, expressions, term->builtin.name, counter);
        if (term->from == FROM_REDUCTION)
            own->element = fresh_name(arena, expressions, "element", counter);
    }
}

const char *find_types(Arena *arena, const Expressions *expressions, const Binding *bindings, const char *folder,
                       int *counter, Typed *typed)
{
    name_terms(arena, expressions, counter, typed);
    Probe probe = {.text.arena = arena, .parameters.arena = arena, .typed = typed};
    text_add(&probe.text, "#include <float.h>\n#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n");
    refuse_macros(&probe, expressions);
    text_add(&probe.text, "extern int64_t n, i;\n");
    FOR_EACH (term, expressions->terms)
        if (term->from >= FROM_OPERAND)
            add_term(&probe, term, bindings, &typed[term - expressions->terms.items]);
    text_add(&probe.text, "void probe(int64_t n, int64_t i%s)\n{\n}\n", text_string(&probe.parameters));

    const char *path = path_joined(arena, folder, "probe.c"), *error = NULL;
    if (!file_replace(arena, path, probe.text.data, probe.text.length, &error))
        return error;
    const Program *program = import_program(arena, &(ImportRequest){.path = path}, &error);
    if (!program)
        return error_in_text(&probe, expressions->text, path, error);

    const Parameter *parameter = program->parameters.items;
    FOR_EACH (term, expressions->terms) {
        Typed *own = &typed[term - expressions->terms.items];
        if (term->from == FROM_OPERAND) /* only at file scope could it meet a name of <math.h>, such as y1 */
            own->variable = expressions->names.items[term->name].spelling;
        if (own->element)
            own->element_type = type_of(parameter++);
        own->type = type_of(parameter++);
        if (own->type == WHET_OTHER || (own->element && own->element_type == WHET_OTHER))
            return error_at(arena, expressions->text, term->offset, "this is neither an integer nor a real number");
    }
    return NULL;
}
