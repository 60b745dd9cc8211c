#include "tests/fuzz/holders.h"

#include <string.h>

typedef struct {
    const char *name, *type, *value;
} Held;

typedef LIST(Held) HeldList;

/* Each table points into the one after it, and the last into the argument. */
static Held held_array(Writer *writer, const Variable *array)
{
    const char *type = FORMAT("%s%s *", array->constant ? "const " : "", array->kind->name), *value = array->name;
    const char *bytes = FORMAT("sizeof *%s", array->name);
    for (int k = array->tables; k < array->rank; k++)
        bytes = FORMAT("%s * %s", bytes, padded(writer, array, k));
    for (int level = array->tables; level > 0; level--) {
        const char *rows = "1L";
        for (int k = 0; k < level; k++)
            rows = FORMAT("%s * %s", rows, padded(writer, array, k));
        value = FORMAT("point_rows(%s, %s, %s, n + m + %d)", value, rows, bytes, below(&writer->random, 8));
        bytes = FORMAT("sizeof(void *) * %s", padded(writer, array, level - 1));
        type = FORMAT("%s*", type);
    }
    return (Held){array->name, type, value};
}

/* Declares a struct that holds them all, and gives the way to its fields. */
static const char *declare_holder(Writer *writer, HeldList held, const char **way)
{
    const char *fields = "", *values = "";
    FOR_EACH (each, held) {
        fields = FORMAT("%s%s my_%s; ", fields, each->type, each->name);
        values = FORMAT("%s%s, ", values, each->value);
    }
    *way = WORD(&writer->random, "held->", "held->", "held->", "holder.", "outer->inner->", "pair[p % 2].");
    return FORMAT("struct holder { %s} holder = {%s}, both[] = {holder, holder};\n"
                  "struct outer { long unused; struct holder *inner; } chain = {0, &holder}, *outer = hidden(&chain);\n"
                  "struct holder *held = hidden(&holder), *pair = hidden(both);\n",
                  fields, values);
}

const char *with_holders(Writer *writer, VariableList arguments, const char *body)
{
    bool in_struct = chance(&writer->random, 20);
    HeldList held = {0};
    FOR_EACH (array, arguments)
        if (array->tables || (in_struct && !array->nested && chance(&writer->random, 80)))
            PUSH(writer->arena, held, held_array(writer, array));
    for (const char *const *size = (const char *[]){"n", "m", "ld", NULL}; *size; size++)
        if (in_struct && !strstr(body, "shape->") && chance(&writer->random, 60))
            PUSH(writer->arena, held, (Held){*size, writer->size_type, *size});
    if (!held.count)
        return body;

    const char *way = "", *before = in_struct ? declare_holder(writer, held, &way) : "", *macros = "", *after = "";
    FOR_EACH (each, held) {
        if (!in_struct)
            before = FORMAT("%s%s my_%s = %s;\n", before, each->type, each->name, each->value);
        macros = FORMAT("%s#define %s (%smy_%s)\n", macros, each->name, way, each->name);
        after = FORMAT("%s#undef %s\n", after, each->name);
    }
    /* Without tables, the body means the same on the arguments themselves. */
    bool tables = false;
    FOR_EACH (array, arguments)
        tables = tables || array->tables;
    return tables ? FORMAT("%s%s%s%s", before, macros, body, after)
                  : FORMAT(OPTIONAL("%s%s") "%s" OPTIONAL("%s"), before, macros, body, after);
}
