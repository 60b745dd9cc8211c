#include "tests/fuzz/tables.h"

static const char *entry(Writer *writer, const char *array, const char *row, const char *column)
{
    if (wild(writer))
        row = FORMAT(WORD(&writer->random, "%s + 1", "%s / 2", "(long)n - 1 - (%s)"), row);
    if (wild(writer))
        column = FORMAT(WORD(&writer->random, "%s + 1", "%s - 1", "(long)n - 1 - (%s)"), column);
    return FORMAT(TRACED("%s[(%s) * (long)ld + (%s)]"), array, row, column);
}

/* Under relaxed math only extremes keep the entries small enough to be exact. */
static const char *gather(Writer *writer, const char *target, const char *step)
{
    Random *random = &writer->random;
    const char *along = entry(writer, chance(random, 70) ? "a" : "b", "row", "at"),
               *down = entry(writer, chance(random, 90) ? "a" : "b", step, "column");
    const char *term = FORMAT("%s term = " CHECKED("%s - %s") ";\n", writer->arrays.items[0].kind->name, along, down);
    if (writer->exact && chance(random, 40))
        return FORMAT("%s%s -= term / 4;\n", term, target);
    if (chance(random, 30))
        return FORMAT("%s%s = term > %s ? term : %s;\n", term, target, target, target);
    if (chance(random, 50))
        return FORMAT("%sif (term < %s)\n%s = term;\n", term, target, target);
    return FORMAT("%sif (term %s %s) {\n%s = term;\n%s = at;\n}\n", term, WORD(random, "<", ">", "<="), target, target,
                  entry(writer, wild(writer) ? "a" : "c", "row", "column"));
}

static const char *fill(Writer *writer, const char *from, const char *to, const char *step)
{
    Random *random = &writer->random;
    const char *own = entry(writer, "a", "row", "column");
    bool in_variable = chance(random, 40);
    const char *start = in_variable          ? FORMAT("%s best = %s;\n", writer->arrays.items[0].kind->name, own)
                        : chance(random, 30) ? FORMAT(OPTIONAL("%s = %s;\n"), own, entry(writer, "b", "row", "column"))
                                             : "";
    const char *body = gather(writer, in_variable ? "best" : own, step);
    const char *sum = chance(random, 20) ? FORMAT("for (long at = %s - 1; at >= %s; at--) {\n%s}\n", to, from, body)
                                         : FORMAT("for (long at = %s; at < %s; at++) {\n%s}\n", from, to, body);
    const char *test = wild(writer) ? FORMAT("if (%s > 0) ", entry(writer, "b", "row", "column")) : "";
    const char *finish = in_variable          ? FORMAT("%s%s = best;\n", test, entry(writer, "a", "row", "column"))
                         : chance(random, 40) ? FORMAT(OPTIONAL("%s" CHECKED("%s += 1") ";\n"), test, own)
                                              : "";
    return FORMAT("%s%s%s", start, sum, finish);
}

static const char *diagonal(Writer *writer)
{
    return chance(&writer->random, 30) ? FORMAT(OPTIONAL(CHECKED("%s -= %s") ";\n"), entry(writer, "a", "row", "row"),
                                                entry(writer, WORD(&writer->random, "a", "b"), "row", "0"))
                                       : "";
}

static const char *factorization(Writer *writer)
{
    const char *before = diagonal(writer), *left = fill(writer, "0", "column", "at"), *between = diagonal(writer),
               *right = fill(writer, "0", "row", "at"), *after = diagonal(writer);
    return FORMAT("for (long row = 0; row < (long)n; row++) {\n%s"
                  "for (long column = 0; column < row; column++) {\n%s}\n%s" OPTIONAL(
                      "for (long column = row; column < (long)%s; column++) {\n%s}\n") "%s}\n",
                  before, left, between, WORD(&writer->random, "n", "m"), right, after);
}

static const char *intervals(Writer *writer)
{
    static const char *const ORDERS[] = {
        "for (long row = (long)n - 1; row >= 0; row--)\nfor (long column = row + 1; column < (long)n; column++) {\n",
        "for (long column = 0; column < (long)n; column++)\nfor (long row = column - 1; row >= 0; row--) {\n",
        ("for (long span = 1; span < (long)n; span++)\nfor (long row = 0; row < (long)n - span; row++) {\n"
         "long column = row + span;\n")};
    const char *loops = ORDERS[below(&writer->random, COUNT_OF(ORDERS))];
    return FORMAT("%s%s}\n", loops, fill(writer, "row", "column", "at + 1"));
}

const char *triangular_table(Writer *writer)
{
    writer->deepest = writer->deepest > 3 ? writer->deepest : 3;
    return chance(&writer->random, 40) ? factorization(writer) : intervals(writer);
}
