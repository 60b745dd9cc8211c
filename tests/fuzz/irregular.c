#include "tests/fuzz/irregular.h"

#include "tests/fuzz/statements.h"

/* A loop that is open. In a writer of rank 2 it goes along a row. */
typedef struct {
    Writer *writer;
    const char *rows, *header; /* of the loop around it, if there is one, and its own */
    const char *i, *row;       /* its counter, and the start of its row with a plus, as signed values */
} Line;

static Line open_line(Writer *writer)
{
    Line line = {writer, .rows = writer->rank == 2 ? open_loop(writer, "n", false) : "", .row = ""};
    if (*line.rows)
        line.row = FORMAT("(long)%s * (long)m + ", writer->loops.items[0].name);
    line.header = open_loop(writer, *line.rows ? "m" : "n", false);
    line.i = FORMAT("(long)%s", writer->loops.items[writer->loops.count - 1].name);
    return line;
}

/* `start` and `finish` stand around each row, or now and then around all of them. */
static const char *close_line(const Line *line, const char *start, const char *body, const char *finish)
{
    Writer *writer = line->writer;
    const char *end = close_loops(writer, 1);
    bool inside = chance(&writer->random, 75);
    return FORMAT("{\n%s%s%s%s%s" OPTIONAL("%s") "%s}\n", inside ? line->rows : start, inside ? start : line->rows,
                  line->header, body, end, finish, close_loops(writer, writer->rank - 1));
}

static const char *at(const Line *line, const char *array, const char *shift)
{
    return arena_format(line->writer->arena, TRACED("%s[%s%s%s]"), array, line->row, line->i, shift);
}

static const char *folded(Writer *writer, const char *target, const char *total, const char *term)
{
    switch (below(&writer->random, 9)) {
    case 0:
        return FORMAT("%s = %s > %s ? %s : %s;\n", target, term, total, term, total);
    case 1:
        return FORMAT("%s = %s < %s ? %s : %s;\n", target, total, term, total, term);
    case 2:
        return FORMAT(CHECKED("%s = %s - %s") ";\n", target, total, term);
    case 3:
        return FORMAT(CHECKED("%s = %s - %s") ";\n", target, term, total);
    case 4:
        return FORMAT(CHECKED("%s = %s + %s") ";\n", target, term, total);
    default:
        return FORMAT(CHECKED("%s = %s + %s") ";\n", target, total, term);
    }
}

const char *running_totals(Writer *writer)
{
    Random *random = &writer->random;
    Line line = open_line(writer);
    const char *type = writer->arrays.items[0].kind->name, *counting = WORD(random, "int", "long", "unsigned");
    const char *start = FORMAT("%s total = 1;\n%s counter = 3;\n", type, counting), *body;
    const char *term = at(&line, WORD(random, "b", "b", "b", "a", "c"), WORD(random, "", "", "", " + 1"));
    const char *test = chance(random, 25) ? FORMAT("if (%s > 0) ", WORD(random, term, term, term, "total")) : "";
    const char *store = FORMAT("%s = total;\n", at(&line, "a", ""));
    const char *count =
        FORMAT(CHECKED("counter = counter %s " TRACED("index[%s]")) ";\n", WORD(random, "+", "-", "^", "|"), line.i);
    const char *show = FORMAT("%s = counter;\n", at(&line, "c", ""));
    const char *update = FORMAT("%s%s", test, folded(writer, "total", "total", term));
    switch (below(random, 6)) {
    case 0:
        body = FORMAT("%s%s", test,
                      folded(writer, at(&line, "a", " + 1"), at(&line, "a", WORD(random, "", "", " - 1")), term));
        break;
    case 1:
        body = FORMAT("%s%s", store, update);
        break;
    case 2:
        body = FORMAT("%s term = %s;\n%s%s", type, WORD(random, term, at(&line, "a", "")), store,
                      folded(writer, "total", "total", "term"));
        break;
    case 3:
        body = chance(random, 50) ? FORMAT("%s%s", count, show) : FORMAT("%s%s", show, count);
        break;
    default:
        body = FORMAT("%s%s", update, store);
    }
    if (chance(random, 20))
        body = FORMAT("%s" OPTIONAL("%s%s"), body, count, show);
    return close_line(&line, start, body,
                      chance(random, 50) ? TRACED("out[5]") " = total;\n" TRACED("out[6]") " = counter;\n" : "");
}

/* A test that may keep `key` within a range. */
static const char *range_test(Writer *writer, const char *key)
{
    Random *random = &writer->random;
    const char *low = WORD(random, "0", "1", "2"), *high = WORD(random, "3", "9", "(int)p");
    if (chance(random, 50))
        return FORMAT("if (%s %s %s %s %s %s %s) ", key, WORD(random, ">", ">="), low, WORD(random, "&&", "&&", "||"),
                      key, WORD(random, "<", "<="), high);
    return FORMAT("if (!(%s %s %s || %s %s %s)) ", low, WORD(random, ">", ">="), key, key, WORD(random, ">", ">="),
                  high);
}

/* Arithmetic on the key, in place or in a variable that `*definition` sets. Now and then that reads the bins. */
static const char *computed_key(const Line *line, const char *key, const char **definition)
{
    Writer *writer = line->writer;
    Random *random = &writer->random;
    const char *value =
        FORMAT(WORD(random, "(int)((%s & 63) * 0.5f)", "(int)((%s & 31) - 2.5)", "((%s & 63) * 5 + 1) / 7"), key);
    if (chance(random, 25))
        return FORMAT("(%s)", value);
    *definition =
        FORMAT("int key = %s;\n" OPTIONAL("%s"), value,
               WORD(random, "", "if (key < 0)\nkey = 0;\n", FORMAT("if (%s > 0)\nkey = 2;\n", at(line, "b", "")),
                    "if (" TRACED("a[1]") " > 2)\nkey = 2;\n"));
    return "key";
}

const char *bins(Writer *writer)
{
    Random *random = &writer->random;
    Line line = open_line(writer);
    const char *key = FORMAT(TRACED("index[%s]"), line.i), *body = "", *start = "long counter = 0;\n", *finish = "";
    const char *type = writer->arrays.items[0].kind->name;
    if (chance(random, 45))
        key = computed_key(&line, key, &body);
    bool local = chance(random, 15);
    if (local) {
        start = FORMAT("%s%s own[16] = {0};\n", start, type);
        body = FORMAT("%s" CHECKED("own[%s & 15] += 1") ";\n", body, key);
        finish = TRACED("out[5]") " = own[1];\n";
    }
    if (!local && chance(random, 12))
        return close_line(
            &line, "",
            FORMAT("%sfor (long part = 0; part < 3; part++)\n" CHECKED(TRACED("a[%s * part + (%s & 7)]") " += 1") ";\n",
                   body, WORD(random, "8", "8", "4"), key),
            "");
    for (int k = chance(random, 25); k >= 0; k--) {
        const char *bin =
            FORMAT(WORD(random, "%s & 15", "(%s & 7) + 2L", "(unsigned char)%s", "%s %% 5 + 4L", "%s", "%s"), key);
        const char *target = FORMAT(TRACED("%s[%s]"), k ? "c" : "a", bin),
                   *term = WORD(random, "1", at(&line, "b", ""));
        const char *test = chance(random, 40)   ? range_test(writer, key)
                           : chance(random, 25) ? FORMAT("if (%s > 0) ", WORD(random, at(&line, "b", ""), target))
                                                : "";
        const char *update =
            chance(random, 50) ? FORMAT(CHECKED("%s += %s") ";\n", target, term) : folded(writer, target, target, term);
        body = FORMAT("%s" OPTIONAL("%s%s"), body, test, update);
    }
    if (chance(random, 25))
        body = FORMAT("%s" OPTIONAL(CHECKED("counter += %s") ";\n"), body, key);
    return close_line(&line, start, body,
                      FORMAT("%s%s", finish, chance(random, 30) ? TRACED("out[6]") " = counter;\n" : ""));
}

const char *low_bins(Writer *writer)
{
    Random *random = &writer->random;
    Line line = open_line(writer);
    const char *key = FORMAT(WORD(random, "%s >> 10", "%s / 256", "%s / 32", "%s / 256 + 1L", "%s / 256 - 1", "%s"),
                             FORMAT(TRACED("index[%s]"), line.i));
    const char *body = "", *start = "long counter = 0;\n";
    for (int k = chance(random, 30); k >= 0; k--) {
        const char *target = FORMAT(TRACED("%s[%s]"), k ? "c" : "a", key), *term = at(&line, "b", "");
        body = FORMAT("%s%s", body,
                      chance(random, 50) ? FORMAT(CHECKED("%s += 1") ";\n", target)
                                         : folded(writer, target, target, term));
    }
    if (chance(random, 25))
        body = FORMAT("%s" OPTIONAL(CHECKED("counter += %s") ";\n"), body, key);
    if (chance(random, 50))
        start = FORMAT("%s" OPTIONAL("for (int bin = 0; bin < 9; bin++)\n" TRACED("%s[bin]") " = 0;\n"), start,
                       WORD(random, "a", "a", "c"));
    const char *finish = FORMAT(TRACED("out[6]") " = %s;\n", WORD(random, "counter", TRACED("a[1]")));
    if (chance(random, 40))
        finish = FORMAT("%s" OPTIONAL("for (int bin = 0; bin < 9; bin++)\nif (" TRACED("%s[bin]") " > 1)\n" TRACED(
                            "a[%s * bin]") " = 3;\n"),
                        finish, WORD(random, "a", "c"), WORD(random, "1", "30"));
    return close_line(&line, start, body, finish);
}

const char *sparse_rows(Writer *writer)
{
    Random *random = &writer->random;
    const char *header = open_loop(writer, "n", false), *i = FORMAT("(long)%s", writer->loops.items[0].name);
    const char *scale = WORD(random, "", "", FORMAT("%s + ", i), FORMAT("2 * %s + ", i));
    const char *next = chance(random, 75) && *scale ? FORMAT("%s%s + ", scale, *scale == '2' ? "2" : "1") : scale;
    const char *mask = WORD(random, " & 1", " & 3", " & 63");
    const char *begin = FORMAT("%s(" TRACED("index[%s]") "%s)", scale, i, mask),
               *end = FORMAT("%s(" TRACED("index[%s + 1]") "%s)", next, i, mask);
    const char *column = FORMAT(WORD(random, "%s", "%s", "%s + 1", "2 * %s"), TRACED("index[entry]"));
    const char *type = writer->arrays.items[0].kind->name;
    const char *result = FORMAT(TRACED("a[%s]"), i), *total = chance(random, 30) ? result : "sum";
    const char *update = folded(writer, total, total, FORMAT(TRACED("b[%s]"), column));
    const char *other = WORD(random, "", "", "", "count++;\n", CHECKED(TRACED("c[entry]") " += 1") ";\n");
    return FORMAT("%s%s sum = 0;\nlong count = 0;\nfor (long entry = %s; entry < %s; entry%s) {\n%s%s" OPTIONAL(
                      "%s") "}\n" OPTIONAL(CHECKED("%s += sum + count") ";\n") "%s",
                  header, type, begin, end, WORD(random, "++", "++", "++", " += 2"),
                  chance(random, 15) ? "if (entry % 3) " : "", update, other, result, close_loops(writer, 1));
}

const char *gathering_rows(Writer *writer)
{
    Random *random = &writer->random;
    const char *header = open_loop(writer, "n", false), *i = FORMAT("(long)%s", writer->loops.items[0].name);
    const char *begin = FORMAT(WORD(random, "%s", "2 * %s", "(" TRACED("index[%s]") " & 3)"), i),
               *end = chance(random, 50) ? FORMAT("%s + 20", begin)
                                         : FORMAT("%s + (" TRACED("index[%s + 1]") " & 7)", i, i);
    const char *result = FORMAT(TRACED("a[%s%s]"), i, WORD(random, "", "", " + 1"));
    const char *total = chance(random, 30) ? result : "sum";
    const char *update = folded(writer, total, total, TRACED("b[" TRACED("index[entry]") "]"));
    const char *last = WORD(random, total, total, "sum > 0 ? sum : 0", FORMAT("sum > 0 ? " TRACED("c[%s]") " : 0", i));
    return FORMAT("%s%s sum = %s;\nfor (long entry = %s; entry < %s; entry++) {\n%s}\n%s = %s;\n%s", header,
                  writer->arrays.items[0].kind->name, WORD(random, "0", result), begin, end, update, result, last,
                  close_loops(writer, 1));
}

const char *place_search(Writer *writer)
{
    Random *random = &writer->random;
    Line line = open_line(writer);
    const char *key = at(&line, "b", ""), *sign = WORD(random, "<", ">", "<=", ">=");
    const char *held =
        FORMAT(TRACED("%s[%sbest%s]"), WORD(random, "b", "b", "b", "c"), line.row, WORD(random, "", "", "", " + 1"));
    const char *counter = writer->loops.items[writer->loops.count - 1].name;
    const char *other = WORD(random, "", "", "", "best = 0;\n", FORMAT("%s = 0;\n", at(&line, "a", "")));
    bool swapped = chance(random, 30);
    const char *body = FORMAT("if (%s %s %s) {\nbest = %s%s;\n" OPTIONAL("%s") "}\n", swapped ? held : key, sign,
                              swapped ? key : held, counter, WORD(random, "", "", "", "", " + 1"), other);
    return close_line(&line,
                      FORMAT("%s best = %d;\n", WORD(random, "int", "long", "size_t", "short"), chance(random, 25)),
                      body, TRACED("out[6]") " = best;\n");
}
