#include "tests/fuzz/sums.h"

#include "tests/fuzz/statements.h"

static const char *counter(Writer *writer, int level)
{
    return FORMAT("(long)%s", writer->loops.items[level].name);
}

static const char *any_counter(Writer *writer)
{
    return counter(writer, below(&writer->random, writer->loops.count));
}

/* Mostly an element of the input, along a loop or two. */
static const char *factor(Writer *writer, const char *first)
{
    Random *random = &writer->random;
    const char *second = any_counter(writer), *array = wild(writer) ? WORD(random, "a", "c") : "b";
    switch (below(random, 12)) {
    case 0:
        return wild(writer) ? value(writer, is_real(&writer->arrays.items[0]), 1) : "2";
    case 1:
        return FORMAT(TRACED("%s[" TRACED("index[%s]") "]"), array, first);
    case 2:
        /* Exact in any library, and yet a call. */
        return is_real(&writer->arrays.items[0]) ? FORMAT("cosf(0 * " TRACED("b[%s]") ")", first) : "3";
    case 3:
    case 4:
    case 5:
        return FORMAT(TRACED("%s[%s + %s * %s]"), array, first, WORD(random, "1", "1", "-1", "2", "3"), second);
    case 6:
    case 7:
    case 8:
        return FORMAT(TRACED("%s[%s * (long)ld + %s]"), array, second, first);
    default:
        return FORMAT(TRACED("%s[%s]"), array, first);
    }
}

static const char *product(Writer *writer, const char *weight)
{
    const char *last = factor(writer, counter(writer, writer->loops.count - 1));
    const char *middle = factor(writer, any_counter(writer));
    const char *first = factor(writer, counter(writer, below(&writer->random, writer->loops.count - 1)));
    return FORMAT(CHECKED("(" OPTIONAL("%s * ") OPTIONAL("%s * ") OPTIONAL("%s * ") "%s)"), weight, first, middle,
                  last);
}

static const char *update(Writer *writer, const char *sum, const char *weight)
{
    Random *random = &writer->random;
    const char *target = sum                  ? sum
                         : chance(random, 20) ? writer->scalars.items[0].name
                                              : FORMAT(TRACED("a[%s]"), any_counter(writer));
    const char *first = product(writer, weight), *second = chance(random, 15) ? product(writer, "2") : NULL;
    const char *test = wild(writer) ? FORMAT("if (%s) ", condition(writer)) : "";
    return FORMAT(OPTIONAL("%s") CHECKED("%s %s %s" OPTIONAL("%s")) ";\n", test, target, WORD(random, "+=", "+=", "-="),
                  first, second ? FORMAT(" - %s", second) : "");
}

/* `sum` is the variable that takes the products, if there is one yet; `weight` is a factor of them all. */
static const char *nest(Writer *writer, int depth, const char *sum, const char *weight)
{
    Random *random = &writer->random;
    const char *type = writer->arrays.items[0].kind->name;
    /* The fourth loop is short, so that the values stay small. */
    const char *extent = writer->loops.count == 3 ? WORD(random, "3", "4") : WORD(random, "n", "m", "p", "n", "m", "5");
    const char *header = open_loop(writer, extent, false), *body = NULL;
    const char *own = counter(writer, writer->loops.count - 1), *name = FORMAT("v%d", ++writer->names);
    if (depth == 1) {
        body = update(writer, sum, weight);
        body = chance(random, 15) ? FORMAT("%s" OPTIONAL("%s"), body, update(writer, NULL, "1")) : body;
    } else if (chance(random, 30)) {
        const char *start = WORD(random, "0", "0", "0", "2", factor(writer, own));
        const char *inner = nest(writer, depth - 1, name, "1");
        body = FORMAT("%s %s = %s;\n%s" CHECKED("%s += %s * %s * %s") ";\n", type, name, start, inner,
                      sum ? sum : FORMAT(TRACED("a[%s]"), own), weight, factor(writer, own), name);
    } else if (chance(random, 25)) {
        const char *start = factor(writer, own);
        body = FORMAT("%s %s = " CHECKED("%s * %s") ";\n%s", type, name, weight, start,
                      nest(writer, depth - 1, sum, name));
    } else {
        const char *other = chance(random, 15) ? FORMAT(TRACED("%s[%s]") " = 1;\n", WORD(random, "a", "c"), own) : "";
        bool before = chance(random, 50);
        body = FORMAT(OPTIONAL("%s") "%s" OPTIONAL("%s"), before ? other : "", nest(writer, depth - 1, sum, weight),
                      before ? "" : other);
    }
    return FORMAT("%s%s%s", header, body, close_loops(writer, 1));
}

const char *summed_products(Writer *writer)
{
    return nest(writer, chance(&writer->random, 60) ? 3 : 4, NULL, "1");
}
