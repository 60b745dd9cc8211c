#include "tests/fuzz/statements.h"

#include <string.h>

const Kind *pick_kind(Writer *writer, int kinds)
{
    kinds = writer->only_reals ? DOUBLE + 1 : kinds;
    return &KINDS[wild(writer) || chance(&writer->random, 8) ? below(&writer->random, kinds) : writer->main_kind];
}

static const char *pick_extent(Writer *writer)
{
    return wild(writer) ? WORD(&writer->random, "p", "m", "3", "8", "17") : WORD(&writer->random, "n", "n", "m");
}

Variable new_array(Writer *writer, const char *name, int kinds)
{
    Variable array = {.name = name, .kind = pick_kind(writer, kinds)};
    array.rank = chance(&writer->random, 60) ? writer->rank : 1 + below(&writer->random, writer->rank);
    for (int k = 0; k < array.rank; k++)
        array.extents[k] = chance(&writer->random, 70) ? FORMAT("%c", "nmp"[k % 3]) : pick_extent(writer);
    if (array.rank == 2 && chance(&writer->random, 30)) {
        array.extents[0] = "m";
        array.extents[1] = "n";
    }
    return array;
}

static const char *unusual_header(Writer *writer, const char *declared, const char *i, const char *extent)
{
    Random *random = &writer->random;
    const Iterator *outer = any_iterator(writer);
    const char *start = "0", *test = FORMAT("%s < %s", i, extent), *step = "++";
    switch (below(random, 10)) {
    case 0:
        return FORMAT("for (%s = %s; %s-- > 0;)", declared, extent, i);
    case 1:
        return FORMAT("for (long %s = (long)%s - 1; %s >= 0; %s -= %d)", i, extent, i, i, 1 + below(random, 2));
    case 2:
        start = FORMAT(WORD(random, "%s", "%s + 1"), outer->name);
        break;
    case 3:
        test = !strcmp(outer->extent, extent) ? FORMAT("%s %s %s", i, WORD(random, "<", "<="), outer->name)
                                              : FORMAT("%s && %s < %s", test, i, WORD(random, "p", "m", "9"));
        break;
    case 4:
        step = WORD(random, " += 2", " += 3", " += 4");
        break;
    case 5:
        test = FORMAT("%s != %s", i, extent);
        break;
    case 6:
        test = strchr("nmp", *extent) ? FORMAT("%s < " TRACED("shape->%s"), i, extent) : test;
        break;
    case 7:
        if (!strcmp(extent, "n")) {
            start = FORMAT(TRACED("index[%s]"), outer->name);
            test = FORMAT("%s < " TRACED("index[%s + 1]"), i, outer->name);
        }
        break;
    default:
        start = WORD(random, "1", "2");
        test = chance(random, 50) ? FORMAT("%s + 1 < %s", i, extent) : test;
    }
    return FORMAT("for (%s = %s; %s; %s%s)", declared, start, test, i, step);
}

/* The caller closes the brace, and takes the loop off the list. A `whole` loop visits all of its extent. */
const char *open_loop(Writer *writer, const char *extent, bool whole)
{
    const char *i = FORMAT("%c", 'i' + writer->loops.count), *declared = i;
    if (!writer->shared_counters) {
        i = FORMAT("%s%d", i, ++writer->names);
        const char *type =
            wild(writer) ? WORD(&writer->random, "int", "long", "unsigned", "size_t") : writer->size_type;
        declared = FORMAT("%s %s", *extent >= '0' && *extent <= '9' && wild(writer) ? "unsigned char" : type, i);
    }
    const char *header = FORMAT("for (%s = 0; %s < %s; %s++)", declared, i, extent, i);
    if (!whole && chance(&writer->random, 8 + writer->wildness))
        header = FORMAT(PIECE("%s", "%s"), unusual_header(writer, declared, i, extent), header);
    PUSH(writer->arena, writer->loops, (Iterator){i, extent});
    writer->deepest = writer->loops.count > writer->deepest ? writer->loops.count : writer->deepest;
    return FORMAT("%s {\n", header);
}

const char *open_nest(Writer *writer, const Variable *shape, bool whole)
{
    const char *headers = "";
    for (int k = 0; k < shape->rank; k++)
        headers =
            FORMAT("%s%s", headers, open_loop(writer, whole ? padded(writer, shape, k) : shape->extents[k], whole));
    return headers;
}

const char *close_loops(Writer *writer, int count)
{
    writer->loops.count -= count;
    return FORMAT("%.*s", 2 * count, "}\n}\n}\n}\n");
}

const char *assignment(Writer *writer, const char *target, bool real, const char *sign)
{
    const char *source = value(writer, real, below(&writer->random, 4));
    return FORMAT(real ? CHECKED("%s %s %s") ";\n" : "%s %s %s;\n", target, sign, source);
}

const char *accumulation(Writer *writer, const char *target, bool real)
{
    Random *random = &writer->random;
    if (real && chance(random, 15))
        return FORMAT(CHECKED("%s += alpha * %s") ";\n", target, value(writer, true, 1));
    if (chance(random, 60))
        return assignment(writer, target, real,
                          real ? WORD(random, "+=", "+=", "-=") : WORD(random, "+=", "+=", "-=", "^=", "|=", "&="));
    const char *x = value(writer, real, below(random, 2)), *test = WORD(random, "<", ">", "<=", ">=");
    switch (writer->only_reals ? ONE_OF(random, int, 0, 1, 2, 3, 5) : below(random, 7)) {
    case 0:
        return FORMAT("if (%s %s %s) %s = %s;\n", x, test, target, target, x);
    case 1:
        return FORMAT("%s = %s %s %s ? %s : %s;\n", target, x, test, target, x, target);
    case 2:
        return FORMAT("%s = LARGER(%s, %s);\n", target, target, x);
    case 3:
        return FORMAT("%s *= %s ? -1 : 1;\n", target, condition(writer));
    case 4:
        return FORMAT("if (%s %s %s) {\n%s = %s;\nplace = %s;\n}\n", x, test, target, target, x,
                      any_iterator(writer)->name);
    default:
        return FORMAT(CHECKED("%s = %s %s %s") ";\n", target, x, WORD(random, "+", "+", "-"), target);
    }
}

static const char *store(Writer *writer, const Variable *array)
{
    if (!array)
        return "";
    const char *target = element(writer, array);
    if (array->rank == 1 && !array->bounded && array->kind->width == 1 && writer->loops.count == 1 &&
        chance(&writer->random, 12)) {
        const char *before = FORMAT(TRACED("%s[(long)%s - 1]"), array->name, writer->loops.items[0].name);
        return assignment(writer, target, is_real(array), FORMAT("= %s +", before));
    }
    return chance(&writer->random, writer->loops.count > array->rank ? 90 : 25)
               ? accumulation(writer, target, is_real(array))
               : assignment(writer, target, is_real(array), "=");
}

static const char *statements(Writer *writer, const Variable *target);

/* A scalar that is set, perhaps summed into by a loop, and then used. It may be one from outside the nest. */
static const char *with_scalar(Writer *writer, const Variable *target)
{
    Random *random = &writer->random;
    bool outer = chance(random, 40);
    Variable scalar = outer
                          ? writer->scalars.items[below(random, SCALAR_COUNT)]
                          : (Variable){.name = FORMAT("v%d", ++writer->names), .kind = pick_kind(writer, PLAIN_KINDS)};
    const char *text = outer ? "" : FORMAT("%s ", scalar.kind->name);
    text = FORMAT("%s%s = %s;\n", text, scalar.name, value(writer, is_real(&scalar), below(random, 2)));
    if (writer->loops.count <= writer->rank && writer->loops.count < 3 && chance(random, 60)) {
        const char *header = open_loop(writer, pick_extent(writer), false);
        text = FORMAT("%s" OPTIONAL("%s%s}\n"), text, header, accumulation(writer, scalar.name, is_real(&scalar)));
        writer->loops.count--;
    }
    scalar.constant = true;
    PUSH(writer->arena, writer->scalars, scalar);
    text = FORMAT("%s%s", text, statements(writer, target));
    writer->scalars.count--;
    return text;
}

static const char *with_local_array(Writer *writer, const Variable *target)
{
    Variable local = {
        FORMAT("w%d", ++writer->names), pick_kind(writer, PLAIN_KINDS), 1, {"3"}, .bounded = true, .temporary = true};
    const char *header = open_loop(writer, "3", true);
    const char *first = FORMAT("%s[%s]", local.name, writer->loops.items[writer->loops.count - 1].name);
    const char *fill = assignment(writer, first, is_real(&local), "=");
    writer->loops.count--;
    const char *again = open_loop(writer, "3", false);
    PUSH(writer->arena, writer->arrays, local);
    const char *use = store(writer, target);
    writer->arrays.count--;
    writer->loops.count--;
    return FORMAT("%s %s[3];\n%s%s}\n%s%s}\n", local.kind->name, local.name, header, fill, again, use);
}

static const char *unusual_statement(Writer *writer, const Variable *target)
{
    Random *random = &writer->random;
    const Variable *scalar = &writer->scalars.items[below(random, SCALAR_COUNT)];
    const char *first = store(writer, target), *second = store(writer, pick_array(writer, FOR_WRITING));
    switch (below(random, 10)) {
    case 0:
    case 1:
        return FORMAT(OPTIONAL("if (%s) continue;\n") "%s", condition(writer), first);
    case 2:
    case 3:
        return FORMAT(
            "switch (%s %% 4) {\ncase 0:\n" OPTIONAL("%s") "%s\ncase 2:\n" OPTIONAL("%s") "break;\ndefault:\n%s;\n}\n",
            writer->loops.items[0].name, first, WORD(random, "break;", ";", "continue;"), second,
            writer->wildness > 20 ? "place++" : "");
    case 4:
        return FORMAT("%s" OPTIONAL("if (%s) break;\n"), first, condition(writer));
    case 5:
        return FORMAT("record(&" TRACED("out[%d]") ", %s);\n", SCALAR_COUNT + 1, value(writer, true, 1));
    case 6:
        return assignment(writer, scalar->name, is_real(scalar), "=");
    default:
        return writer->loops.count < 3 ? with_local_array(writer, target) : second;
    }
}

static const char *statement(Writer *writer, const Variable *target)
{
    Random *random = &writer->random;
    const Variable *scalar = &writer->scalars.items[below(random, SCALAR_COUNT)];
    if (wild(writer))
        return unusual_statement(writer, target);
    if (chance(random, 25) && writer->scalars.count < SCALAR_COUNT + 2)
        return with_scalar(writer, target);
    if (chance(random, 15)) {
        const char *test = condition(writer), *then = statement(writer, target);
        const char *otherwise = chance(random, 40) ? FORMAT(OPTIONAL(" else {\n%s}"), statement(writer, target)) : "";
        return FORMAT("if (" PIECE("%s", "1") ") {\n" OPTIONAL("%s") "}%s\n", test, then, otherwise);
    }
    if (!target || chance(random, 12))
        return accumulation(writer, scalar->name, is_real(scalar));
    if (writer->loops.count <= writer->rank && writer->loops.count < 3 && chance(random, 20)) {
        const char *header = open_loop(writer, pick_extent(writer), false), *body = statements(writer, target);
        writer->loops.count--;
        return FORMAT("%s%s}\n", header, body);
    }
    return store(writer, target);
}

static const char *statements(Writer *writer, const Variable *target)
{
    const char *text = FORMAT(OPTIONAL("%s"), statement(writer, target));
    if (chance(&writer->random, 25))
        text = FORMAT("%s" OPTIONAL("%s"), text, statement(writer, pick_array(writer, FOR_WRITING)));
    return text;
}

/* Loops over the dimensions of `shape`, starting from any of them. */
static const char *nest(Writer *writer, const Variable *shape, int turn)
{
    Random *random = &writer->random;
    if (writer->loops.count == shape->rank)
        return statements(writer, shape->constant ? NULL : shape);
    const char *header = open_loop(writer, shape->extents[(writer->loops.count + turn) % shape->rank], false);
    bool imperfect = writer->loops.count < shape->rank && chance(random, 20);
    const char *extra = imperfect ? statements(writer, pick_array(writer, FOR_WRITING)) : "";
    const char *body = nest(writer, shape, turn);
    writer->loops.count--;
    return chance(random, 50) ? FORMAT("%s%s%s}\n", header, extra, body) : FORMAT("%s%s%s}\n", header, body, extra);
}

const char *temporary(Writer *writer, Variable array)
{
    array.bounded = array.temporary = true;
    const char *count = FORMAT("sizeof(%s)", array.kind->name), *headers = open_nest(writer, &array, true), *at = "";
    for (int k = 0; k < array.rank; k++) {
        const char *extent = padded(writer, &array, k);
        count = FORMAT("%s * %s", count, extent);
        at = k ? FORMAT("(%s) * %s + %s", at, extent, writer->loops.items[k].name) : writer->loops.items[k].name;
    }
    const char *fill = assignment(writer, FORMAT("%s[%s]", array.name, at), is_real(&array), "=");
    const char *end = close_loops(writer, array.rank);
    PUSH(writer->arena, writer->arrays, array);
    if (chance(&writer->random, 15))
        return FORMAT("%s *%s = calloc(%s, 1);\n", array.kind->name, array.name, count);
    return FORMAT("%s *%s = malloc(%s);\n%s%s%s", array.kind->name, array.name, count, headers, fill, end);
}

/* Fills an array through a bumped pointer or a counter, from a `for` or a `while`. */
static const char *stream(Writer *writer, const Variable *array)
{
    Random *random = &writer->random;
    const char *cursor = FORMAT("q%d", ++writer->names), *type = array->kind->name;
    if (chance(random, 25)) {
        const char *body = assignment(writer, FORMAT(TRACED("*%s"), cursor), is_real(array), "+=");
        return FORMAT("%s *%s = %s;\nlong left%s = n;\nwhile (left%s-- > 0) {\n%s%s++;\n}\n", type, cursor, array->name,
                      cursor, cursor, body, cursor);
    }
    bool pointer = chance(random, 50), two = writer->rank > 1 && chance(random, 50);
    const char *headers = open_loop(writer, "n", false);
    headers = two ? FORMAT("%s%s", headers, open_loop(writer, "m", false)) : headers;
    const char *target = pointer ? FORMAT(TRACED("*%s++"), cursor) : FORMAT(TRACED("%s[%s++]"), array->name, cursor);
    const char *body = assignment(writer, target, is_real(array), "=");
    body = wild(writer) ? FORMAT(OPTIONAL("if (%s) ") "%s", condition(writer), body) : body;
    writer->loops.count = 0;
    const char *start = pointer ? FORMAT("%s *%s = %s;\n", type, cursor, array->name) : FORMAT("int %s = 0;\n", cursor);
    return FORMAT("%s%s%s%s" OPTIONAL("place += %s - %s;\n"), start, headers, body, two ? "}\n}\n" : "}\n", cursor,
                  pointer ? array->name : "1");
}

const char *stage(Writer *writer)
{
    Random *random = &writer->random;
    Variable shape = writer->arrays.items[below(random, writer->arrays.count)];
    if (shape.constant && chance(random, 70))
        shape = writer->arrays.items[0];
    if (!shape.constant && !shape.bounded && shape.kind->width == 1 && wild(writer))
        return stream(writer, &shape);
    const char *text = nest(writer, &shape, chance(random, 20) ? below(random, shape.rank) : 0);
    if (chance(random, 12))
        text = FORMAT(PIECE("for (int step = 0; step < 3; step++)", "") " {\n%s" OPTIONAL("%s") "}\n", text,
                      nest(writer, &writer->arrays.items[0], 0));
    return wild(writer) ? FORMAT(OPTIONAL("if (p > 1) ") "{\n%s}\n", text) : text;
}
