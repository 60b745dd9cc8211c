/* An operand is a vector unless it has a value. Each reader returns what is wrong with one word, or NULL. */
#include "autotune/cli/expr_bindings.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Expressions *expressions;
    Binding *bindings;
    whet_type usual; /* of operands */
} Binder;

static const char *name_before_equals(Arena *arena, const char *word)
{
    return arena_string(arena, word, strcspn(word, "="));
}

static const char *read_type(Binder *binder, const char *word)
{
    const char *equals = strchr(word, '='), *name = name_before_equals(binder->arena, word);
    whet_type type = type_called(equals ? equals + 1 : word);
    if (type == WHET_OTHER)
        return "expected float, double, bool, or one of int8 to int64 and uint8 to uint64";
    int index = equals ? expressions_name(binder->expressions, name) : -1;
    if (equals && index < 0)
        return arena_format(binder->arena, "the expressions have no `%s` that could take a type", name);
    if ((equals ? binder->bindings[index].type : binder->usual) != WHET_OTHER)
        return "that type is given twice";
    if (equals)
        binder->bindings[index].type = (unsigned char)type;
    else
        binder->usual = type;
    return NULL;
}

static const char *read_set(Binder *binder, const char *word)
{
    const char *name = name_before_equals(binder->arena, word);
    int index = expressions_name(binder->expressions, name);
    if (index >= 0 && binder->expressions->names.items[index].operand != NO_VALUE)
        binder->bindings[index].passed = PASSED_NUMBER;
    else if (strcmp(name, "n") != 0)
        return arena_format(binder->arena, "the expressions have no operand `%s`", name);
    return NULL;
}

static const char *read_result(Binder *binder, const char *word)
{
    int index = expressions_name(binder->expressions, word);
    if (index < 0 || binder->expressions->names.items[index].result == NO_VALUE)
        return "no statement assigns that";
    if (binder->bindings[index].passed == PASSED_NUMBER)
        return "it is passed by value, so assign the result to another name";
    binder->bindings[index].passed = PASSED_VECTOR;
    return NULL;
}

static const char *read_each(Binder *binder, const char *option, StringList words,
                             const char *(*read)(Binder *, const char *))
{
    FOR_EACH (word, words) {
        const char *problem = read(binder, *word);
        if (problem)
            return arena_format(binder->arena, "%s %s: %s", option, *word, problem);
    }
    return NULL;
}

const Binding *bindings_read(Arena *arena, const Expressions *expressions, StringList types, StringList sets,
                             StringList results, const char **error)
{
    Binding *bindings = NEW_ARRAY(arena, Binding, expressions->names.count);
    Binder binder = {arena, expressions, bindings, WHET_OTHER};
    if ((*error = read_each(&binder, "--type", types, read_type)) ||
        (*error = read_each(&binder, "--set", sets, read_set)) ||
        (*error = read_each(&binder, "--result", results, read_result)))
        return NULL;
    for (int index = 0; index < expressions->names.count; index++) {
        bool is_operand = expressions->names.items[index].operand != NO_VALUE;
        if (bindings[index].passed == PASSED_NOT && (is_operand || !results.count))
            bindings[index].passed = PASSED_VECTOR;
        if (is_operand && bindings[index].type == WHET_OTHER)
            bindings[index].type = (unsigned char)(binder.usual == WHET_OTHER ? WHET_DOUBLE : binder.usual);
    }

    bool *is_vector = NEW_ARRAY(arena, bool, expressions->terms.count), has_result = false;
    expressions_shapes(expressions, bindings, is_vector);
    for (int index = 0; index < expressions->names.count; index++) {
        const Name *name = &expressions->names.items[index];
        has_result |= is_result(name, bindings[index]);
        if (is_result(name, bindings[index]) && name->operand == NO_VALUE && !is_vector[name->result])
            bindings[index].passed = PASSED_SINGLE;
    }
    *error = has_result ? NULL : "there is no result, since all that is assigned is passed by value";
    return has_result ? bindings : NULL;
}
