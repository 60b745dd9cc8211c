#include "tests/fuzz/lanes.h"

#include "tests/fuzz/statements.h"

static const char *neighbour(Writer *writer, const char *array)
{
    return FORMAT(TRACED("%s[(long)%s%s]"), array, writer->loops.items[0].name,
                  WORD(&writer->random, "", "", "", " + 1"));
}

static const char *comparison(Writer *writer)
{
    return WORD(&writer->random, "<", ">", "<=", ">=", "==", "!=");
}

/* Nothing of this depth comes near overflowing an int. */
static const char *small_value(Writer *writer, int depth, const char *variable)
{
    Random *random = &writer->random;
    if (!depth)
        return variable && chance(random, 50)
                   ? variable
                   : FORMAT("%s%s", WORD(random, "", "(unsigned char)", "(unsigned char)", "(signed char)"),
                            neighbour(writer, "b"));
    const char *a = small_value(writer, depth - 1, variable), *b = small_value(writer, below(random, depth), variable);
    int constant = ONE_OF(random, int, 1, 2, 3, 9, 100, 127, 128, 129, 255, 256, 257, 32767, 65280);
    switch (below(random, 7)) {
    case 0:
        return FORMAT("(%s %s %s)", a, WORD(random, "+", "-", "&", "|", "^"), b);
    case 1:
        return FORMAT("(%s %s %d)", a, WORD(random, "+", "-", "/", "%", "&"), constant);
    case 2:
        return FORMAT("(%s >> %d)", a, ONE_OF(random, int, 1, 4, 7, 8, 15, 16));
    case 3:
        return depth > 1 ? FORMAT("(-%s)", a) : FORMAT("((unsigned char)%s * %d)", a, constant % 300);
    case 4:
        return FORMAT("(%s %s %d ? %s : %d)", a, comparison(writer), constant, b, constant);
    case 5:
        return FORMAT("(%s %s %s)", a, comparison(writer), b);
    default:
        return FORMAT("(%s %s %s ? %s : %s)", a, comparison(writer), b, a, b);
    }
}

const char *small_integers(Writer *writer)
{
    Random *random = &writer->random;
    const char *header = open_loop(writer, "n", false), *first = small_value(writer, 1 + below(random, 2), NULL);
    const char *test = small_value(writer, 1, "v"), *second = small_value(writer, 1, "v"),
               *result = small_value(writer, below(random, 3), "v");
    const char *target = FORMAT(TRACED("a[(long)%s]"), writer->loops.items[0].name);
    return FORMAT("%s%s v = %s;\n" OPTIONAL("if (%s > 2%s) v = %s;\n") "%s = %s;\n%s", header,
                  WORD(random, "int", "int", "int", "short", "unsigned char"), first, test,
                  WORD(random, "", " && v != 3"), second, target, result, close_loops(writer, 1));
}

static const char *lane_test(Writer *writer, int depth)
{
    Random *random = &writer->random;
    const char *counter = writer->loops.items[0].name;
    if (depth && chance(random, 40))
        return FORMAT("(%s %s %s)", lane_test(writer, depth - 1), WORD(random, "&&", "||"),
                      lane_test(writer, depth - 1));
    const char *bound =
        WORD(random, "(long)m", "(long)p", "3", "(long)n - 2", "9223372036854775807L", "(-9223372036854775807L - 1)");
    switch (below(random, 5)) {
    case 0:
        return FORMAT("(long)%s%s %s %s", counter, WORD(random, "", " + 1"), comparison(writer), bound);
    case 1:
        return FORMAT("%s %s (long)%s", bound, comparison(writer), counter);
    default:
        return FORMAT("%s %s %d", neighbour(writer, WORD(random, "b", "c", "index")), comparison(writer),
                      below(random, 3));
    }
}

static const char *conditional_statement(Writer *writer, int depth)
{
    Random *random = &writer->random;
    const char *target = FORMAT(TRACED("a[(long)%s]"), writer->loops.items[0].name);
    const char *fixed = TRACED("b[2]");
    const char *value = WORD(random, neighbour(writer, "b"), neighbour(writer, "c"), target, "1", fixed);
    if (!depth)
        return chance(random, 60) ? FORMAT("%s = %s;\n", target, value)
                                  : FORMAT("%s = %s ? %s : %s;\n", target, lane_test(writer, 1), value,
                                           WORD(random, "2", neighbour(writer, "c")));
    const char *test = lane_test(writer, 2), *then = conditional_statement(writer, below(random, depth));
    const char *otherwise = chance(random, 40) ? FORMAT("else {\n%s}\n", conditional_statement(writer, depth - 1)) : "";
    return FORMAT("if (%s) {\n%s}\n" OPTIONAL("%s"), test, then, otherwise);
}

const char *conditional_accesses(Writer *writer)
{
    const char *header = open_loop(writer, "n", false),
               *body = conditional_statement(writer, below(&writer->random, 3));
    return FORMAT("%s%s%s", header, body, close_loops(writer, 1));
}
