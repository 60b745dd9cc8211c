#include "tests/fuzz/nests.h"

#include "tests/fuzz/statements.h"

static const char *counter(Writer *writer, int level)
{
    return FORMAT("(long)%s", writer->loops.items[level].name);
}

static const char *field_read(Writer *writer, int fields, const char *field)
{
    Random *random = &writer->random;
    const char *array = chance(random, 75) ? "b" : WORD(random, "a", "a", "c"), *i = counter(writer, 0);
    int stride = chance(random, 70) ? fields : 1 + below(random, 5);
    field = chance(random, 50) ? field : FORMAT("%d", below(random, fields + wild(writer)));
    return FORMAT(TRACED("%s[%d * %s + %s]"), array, stride, chance(random, 12) ? FORMAT("((long)n - %s)", i) : i,
                  field);
}

static const char *field_update(Writer *writer, int fields, const char *field)
{
    const char *first = field_read(writer, fields, field), *second = field_read(writer, fields, field);
    return FORMAT(CHECKED(TRACED("a[%d * %s + %s]") " %s %s" OPTIONAL(" - %s")) ";\n", fields, counter(writer, 0),
                  field, WORD(&writer->random, "=", "=", "+="), first, second);
}

const char *records(Writer *writer)
{
    Random *random = &writer->random;
    int fields = 2 + below(random, 3), first = below(random, fields);
    const char *header = open_loop(writer, "n", false), *body = "";
    if (chance(random, 40)) {
        const char *inner = open_loop(writer, FORMAT("%d", fields + wild(writer)), false);
        body = field_update(writer, fields, counter(writer, 1));
        body = FORMAT("%s%s%s", inner, body, close_loops(writer, 1));
    } else {
        for (int k = 0; k < fields; k++) {
            int field = chance(random, 8) ? below(random, fields + 2) : (first + k) % fields;
            body = FORMAT("%s" OPTIONAL("%s"), body, field_update(writer, fields, FORMAT("%d", field)));
        }
    }
    if (chance(random, 15))
        body = FORMAT("if (%s) {\n%s}\n",
                      chance(random, 50) ? condition(writer) : FORMAT("%s != p", counter(writer, 0)), body);
    return FORMAT("%s%s%s", header, body, close_loops(writer, 1));
}

const char *guarded_taps(Writer *writer)
{
    Random *random = &writer->random;
    const char *rows = open_loop(writer, "m", false), *columns = open_loop(writer, "n", false);
    const char *i = counter(writer, 0), *j = counter(writer, 1), *sum = FORMAT("v%d", ++writer->names);
    const char *reach = WORD(random, "1", "2", "3", "(int)(p % 4)"), *at = FORMAT("%s + tap", j);
    const char *low = FORMAT(WORD(random, "%s >= 0", "%s > 0", "0 <= %s", "%s != 5", "2 * (%s) > 7"), at);
    const char *high = FORMAT(WORD(random, "%s < (long)n", "%s <= (long)n - 2", "%s < (long)p", "(long)n > %s"), at);
    const char *other = wild(writer) ? condition(writer) : FORMAT(WORD(random, "%s + tap >= 0", "%s > 0"), i);
    const char *source = FORMAT(TRACED("%s[%s * (long)ld + %s]"), wild(writer) ? "a" : "b", i, at);
    const char *otherwise = chance(random, 30) ? FORMAT("else\n%s += 1;\n", sum) : "";
    const char *taps = FORMAT("for (int tap = -%s; tap <= %s; tap++)\nif (%s" OPTIONAL(" && %s")
                                  OPTIONAL(" && %s") ")\n" CHECKED("%s += %s") ";\n" OPTIONAL("%s"),
                              reach, reach, low, high, other, sum, source, otherwise);
    return FORMAT("%s%s%s %s = 0;\n%s" TRACED("a[%s * (long)ld + %s]") " = %s;\n%s", rows, columns,
                  writer->arrays.items[0].kind->name, sum, taps, i, j, sum, close_loops(writer, 2));
}

const char *pair_sums(Writer *writer)
{
    Random *random = &writer->random;
    const char *points = open_loop(writer, "n", false), *others = open_loop(writer, WORD(random, "n", "m"), false);
    const char *i = counter(writer, 0), *j = counter(writer, 1), *sums = "";
    int fields = 1 + below(random, 3);
    for (int k = 0; k < fields; k++) {
        const char *own = chance(random, 85) ? FORMAT("%d * %s + %d", fields, i, k) : WORD(random, "p", "1", j);
        sums = FORMAT("%s" OPTIONAL(CHECKED(TRACED("a[%s]") " %s " TRACED("b[%d * %s + %d]")
                                                OPTIONAL(" - " TRACED("%s[%d * %s + %d]"))) ";\n"),
                      sums, own, wild(writer) ? "=" : WORD(random, "+=", "-="), fields, j, k, wild(writer) ? "a" : "b",
                      fields, i, k);
    }
    const char *test =
        chance(random, 30) ? condition(writer) : FORMAT("%s %s %s", j, WORD(random, "!=", "!=", "<", "=="), i);
    return FORMAT("%s%s" OPTIONAL("if (%s) ") "{\n%s}\n%s", points, others, test, sums, close_loops(writer, 2));
}

static const char *cell(Writer *writer, const char *array, const char *row, const char *column)
{
    const char *shift = wild(writer) ? WORD(&writer->random, " + 1", " + 2") : "";
    return FORMAT(TRACED("%s[%s * (long)ld + %s%s]"), array, row, column, shift);
}

const char *table_updates(Writer *writer)
{
    Random *random = &writer->random;
    const char *headers[3], *counters[3];
    int first = below(random, 3), turn = 1 + below(random, 2);
    int along = first, down = (first + turn) % 3, over = (first + 2 * turn) % 3;
    for (int level = 0; level < 3; level++) {
        headers[level] = open_loop(writer, level == along ? "n" : "m", false);
        counters[level] = counter(writer, level);
    }
    const char *j = counters[along], *i = counters[down], *k = counters[over];
    bool feeds = chance(random, 60);
    const char *source = cell(writer, feeds ? "a" : "b", WORD(random, k, k, FORMAT("(%s + 1)", i)), j);
    const char *test = chance(random, 50) ? FORMAT("if (%s > %s) ", k, i) : "";
    const char *target = cell(writer, "a", i, j), *weight = cell(writer, "b", k, i);
    /* A plain sum of rows would soon pass what floats hold exactly. */
    const char *update = feeds ? FORMAT(CHECKED("%s = %s - %s") ";\n", target, weight, source)
                               : FORMAT(CHECKED("%s += %s - %s") ";\n", target, source, weight);
    const char *after = chance(random, 30) ? FORMAT(CHECKED("%s -= 1") ";\n",
                                                    cell(writer, WORD(random, "a", "c"), counters[0], counters[1]))
                                           : "";
    const char *end = close_loops(writer, 1);
    return FORMAT("%s%s%s" OPTIONAL("%s") "%s%s" OPTIONAL("%s") "%s", headers[0], headers[1], headers[2], test, update,
                  end, after, close_loops(writer, 2));
}
