#include "tests/fuzz/tangles.h"

#include "tests/fuzz/statements.h"

/* The loop in hand. In a writer of rank 2 it goes along a row. */
typedef struct {
    Writer *writer;
    const char *i, *length, *row; /* as signed values */
    const char *counter;          /* `i` with its own type */
} Tangle;

typedef const char *(*Part)(const Tangle *tangle);

static const char *at(const Tangle *tangle, const char *array, const char *subscript)
{
    return arena_format(tangle->writer->arena, TRACED("%s[%s%s]"), array, tangle->row, subscript);
}

static const char *output(const Tangle *tangle)
{
    return WORD(&tangle->writer->random, "a", "a", "c");
}

static const char *store(const Tangle *tangle, const char *target, const char *first, const char *second)
{
    Writer *writer = tangle->writer;
    const char *sign = WORD(&writer->random, "=", "=", "=", "+="), *link = WORD(&writer->random, "+", "-");
    return FORMAT(CHECKED("%s %s %s" OPTIONAL(" %s %s")) ";\n", target, sign, first, link, second);
}

/* A loop with up to `most` parts, after the declarations of `previous`, `older`, `counter` and `other`. */
static const char *tangled_loop(Writer *writer, Part part, int most)
{
    Random *random = &writer->random;
    const char *type = writer->arrays.items[0].kind->name;
    const char *counting = WORD(random, "int", "int", "long", "size_t", "unsigned", "short");
    const char *start =
        FORMAT("%s previous = 1, older = 2;\n%s counter = %d, other = 0;\n", type, counting, below(random, 3));
    const char *rows = writer->rank == 2 ? open_loop(writer, "n", false) : "";
    Tangle tangle = {writer, .length = *rows ? "(long)m" : "(long)n", .row = ""};
    if (*rows && chance(random, 75))
        tangle.row = FORMAT("(long)%s * (long)m + ", writer->loops.items[0].name);
    const char *header = open_loop(writer, *rows ? "m" : "n", false), *body = "";
    tangle.counter = writer->loops.items[writer->loops.count - 1].name;
    tangle.i = FORMAT("(long)%s", tangle.counter);
    for (int k = below(random, most); k >= 0; k--)
        body = FORMAT("%s" OPTIONAL("%s"), body, part(&tangle));
    const char *end = close_loops(writer, 1);
    const char *results = chance(random, 50) ? TRACED("out[5]") " = previous;\n" TRACED("out[6]") " = counter;\n" : "";
    bool inside = chance(random, 70);
    return FORMAT("{\n%s%s%s%s%s" OPTIONAL("%s") "%s}\n", inside ? rows : start, inside ? start : rows, header, body,
                  end, results, close_loops(writer, writer->rank - 1));
}

static const char *shifted(const Tangle *tangle, const char *array)
{
    Writer *writer = tangle->writer;
    const char *shift = chance(&writer->random, 80)
                            ? WORD(&writer->random, "", "", "", " + 1", " + 1", " - 1", " + 2")
                            : WORD(&writer->random, " - 2", " - 4", " - 9", " - 33", " + (long)p");
    return at(tangle, array, FORMAT("%s%s", tangle->i, shift));
}

static const char *shifted_statement(const Tangle *tangle)
{
    Writer *writer = tangle->writer;
    Random *random = &writer->random;
    const char *first = shifted(tangle, WORD(random, "a", "b", "c")), *second = shifted(tangle, WORD(random, "b", "c"));
    const char *target =
        chance(random, 8) ? at(tangle, "a", FORMAT(TRACED("index[%s]"), tangle->i)) : shifted(tangle, output(tangle));
    const char *text = store(tangle, target, first, second);
    switch (below(random, 10)) {
    case 0:
        return FORMAT("if (%s > 0) %s", second, text);
    case 1:
        return FORMAT("if (%s > 0) %selse %s = %s;\n", second, text, shifted(tangle, "c"), first);
    case 2:
        return FORMAT("older = %s;\n%s", first, store(tangle, target, "older", second));
    case 3:
        return FORMAT(CHECKED("previous = %s - previous") ";\n%s", first, store(tangle, target, "previous", second));
    default:
        return text;
    }
}

/* Two statements that feed each other. Whether that is a recurrence depends on the shifts. */
static const char *shifted_pair(const Tangle *tangle)
{
    Writer *writer = tangle->writer;
    const char *text = "";
    for (int k = 0; k < 2; k++) {
        const char *target = shifted(tangle, k ? "c" : "a"), *source = shifted(tangle, k ? "a" : "c");
        const char *test = chance(&writer->random, 15) ? FORMAT("if (%s > 0) ", shifted(tangle, "b")) : "";
        text = FORMAT("%s" OPTIONAL("%s%s"), text, test, store(tangle, target, source, shifted(tangle, "b")));
    }
    return text;
}

const char *shifted_statements(Writer *writer)
{
    return chance(&writer->random, 50) ? tangled_loop(writer, shifted_pair, 1)
                                       : tangled_loop(writer, shifted_statement, 4);
}

static const char *crossing_statement(const Tangle *tangle)
{
    Writer *writer = tangle->writer;
    const char *i = tangle->i, *n = tangle->length, *array = output(tangle);
    const char *subscript = WORD(&writer->random, FORMAT("%s - 1 - %s", n, i), FORMAT("%s / 2", n), "0", "3", "p",
                                 FORMAT("(long)p - %s", i), FORMAT("%s + (long)p", i), FORMAT("%s - (long)p", i),
                                 FORMAT("%s + (long)ld", i), FORMAT("%s / 2", i));
    bool swapped = chance(&writer->random, 20);
    return store(tangle, at(tangle, array, swapped ? subscript : i), at(tangle, array, swapped ? i : subscript),
                 at(tangle, "b", i));
}

const char *crossing_subscripts(Writer *writer)
{
    return tangled_loop(writer, crossing_statement, chance(&writer->random, 75) ? 1 : 2);
}

static const char *carried_statement(const Tangle *tangle)
{
    Writer *writer = tangle->writer;
    Random *random = &writer->random;
    const char *own = at(tangle, "a", tangle->i), *input = at(tangle, WORD(random, "b", "b", "b", "a"), tangle->i);
    const char *fixed = at(tangle, "c", WORD(random, "0", "p", tangle->length));
    switch (ONE_OF(random, int, 0, 0, 0, 1, 2, 3, 4, 5, 5, 6, 7, 8, 9)) {
    case 0:
        return FORMAT("%s" OPTIONAL("older = previous;\n") "previous = %s;\n", store(tangle, own, "previous", "older"),
                      input);
    case 1:
        return FORMAT("%sother = counter;\ncounter = %s;\n",
                      store(tangle, own, at(tangle, "b", "counter"), at(tangle, "b", "other")), tangle->counter);
    case 2:
        return FORMAT("other = counter + 1;\n%scounter = other + %s;\n",
                      store(tangle, at(tangle, "a", "other"), input, "1"),
                      WORD(random, "1", "0", "p % 3", FORMAT("%s %% 2", tangle->counter)));
    case 3:
        return FORMAT("if (%s > 0) {\ncounter++;\n%s = 1;\n} else {\ncounter += %d;\n%s = 2;\n}\n", input,
                      at(tangle, "a", "counter"), !wild(writer), at(tangle, "a", "counter"));
    case 4:
        return FORMAT("%s = counter %% 7;\ncounter += %s + 1;\n", own, tangle->counter);
    case 5:
        return FORMAT(CHECKED("previous %s= %s") ";\n%s", WORD(random, "+", "-"), WORD(random, "2", "(int)p % 3"),
                      store(tangle, own, "previous", input));
    case 6:
        return FORMAT("if (%s > 1) {\nplace = %s;\n" OPTIONAL("previous = %s;\n") "}\n", input, tangle->i, input);
    case 7:
        return FORMAT("%s = %s;\n%s", chance(random, 50) ? fixed : "previous", own, store(tangle, own, input, "1"));
    case 8:
        return FORMAT("if (%s %s previous) previous = %s;\n", input, WORD(random, "<", ">", ">="), input);
    default:
        return FORMAT(CHECKED("%s -= %s") ";\n", fixed, at(tangle, "c", tangle->i));
    }
}

const char *carried_values(Writer *writer)
{
    return tangled_loop(writer, carried_statement, chance(&writer->random, 65) ? 1 : 3);
}

static const char *edge_statement(const Tangle *tangle)
{
    Writer *writer = tangle->writer;
    Random *random = &writer->random;
    const char *i = tangle->i, *own = at(tangle, output(tangle), i), *input = at(tangle, "b", i);
    const char *bound =
        WORD(random, "0", "1", "3", FORMAT("%s - 1", tangle->length), FORMAT("%s - 2", tangle->length), "(long)p",
             FORMAT("(long)%s", writer->loops.items[0].name), "(p % 2 ? 0x7fffffffffffffff : -0x7fffffffffffffff - 1)");
    const char *sign = WORD(random, "<", "<=", ">", ">=", "==", "!=");
    const char *test = chance(random, 70) ? FORMAT("%s %s %s", i, sign, bound) : FORMAT("%s %s %s + 1", bound, sign, i);
    switch (below(random, 4)) {
    case 0:
        return store(tangle, own, at(tangle, "b", FORMAT("(%s - 1 > 0 ? %s - 1 : 0)", i, i)),
                     at(tangle, "b", FORMAT("(%s + 2 < %s ? %s + 2 : %s)", i, tangle->length, i, tangle->length)));
    case 1:
        return store(tangle, own, FORMAT("(%s ? %s : 2)", test, shifted(tangle, "b")), input);
    default:
        return FORMAT("if (%s) %s", test,
                      store(tangle, WORD(random, own, own, own, "previous"), input,
                            shifted(tangle, WORD(random, "b", "b", "a"))));
    }
}

const char *edge_tests(Writer *writer)
{
    return tangled_loop(writer, edge_statement, 3);
}
