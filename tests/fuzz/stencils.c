#include "tests/fuzz/stencils.h"

/* Points are `y` in one dimension, and `y, x` in two. Nests keep `margin` away from the edges. */

static const char *at(Writer *writer, const char *array, const char *row, const char *column)
{
    return writer->rank == 1 ? FORMAT("%s[%s]", array, row) : FORMAT("%s[(%s) * (long)m + %s]", array, row, column);
}

static const char *nest(Writer *writer, int margin, const char *body)
{
    const char *columns = writer->rank == 2 ? FORMAT("for (long x = %d; x < (long)m - %d; x++)\n", margin, margin) : "";
    return FORMAT("for (long y = %d; y < (long)n - %d; y++)\n%s{\n%s}\n", margin, margin, columns, body);
}

static const char *near(Writer *writer, const char *counter, const char *extent, int reach)
{
    Random *random = &writer->random;
    if (chance(random, 3))
        return FORMAT("(long)%s - 1 - %s", extent, counter);
    if (chance(random, 5))
        return FORMAT("(%s %% 4 ? %s - %d : %s)", counter, counter, reach, counter);
    return FORMAT("%s + %d", counter, below(random, 2 * reach + 1) - reach);
}

static const char *neighbour(Writer *writer, const char *array, int reach)
{
    const char *row = near(writer, "y", "n", reach);
    return at(writer, array, row, near(writer, "x", "m", reach));
}

static const char *sweep(Writer *writer, const char *to, const char *from)
{
    Random *random = &writer->random;
    int reach = ONE_OF(random, int, 1, 1, 2);
    const char *first = neighbour(writer, from, reach), *second = neighbour(writer, from, reach);
    const char *own = at(writer, to, "y", "x");
    const char *third = chance(random, 10)   ? neighbour(writer, to, reach)
                        : chance(random, 50) ? own
                                             : at(writer, "b", "y", "x");
    const char *test = chance(random, 10) ? FORMAT("if (" TRACED("%s") " > 0) ", at(writer, "b", "y", "x")) : "";
    return nest(writer, reach,
                FORMAT(OPTIONAL("%s") CHECKED(TRACED("%s") " = " CHECKED(TRACED("%s") " - " TRACED("%s"))
                                                  OPTIONAL(" + " TRACED("%s"))) ";\n",
                       test, own, first, second, third));
}

static const char *copy(const Writer *writer, const char *to, const char *from)
{
    return FORMAT(TRACED("%s") " = " TRACED("%s") ";\n", to, from);
}

static const char *border(Writer *writer, const char *array)
{
    Random *random = &writer->random;
    bool wraps = chance(random, 15), across = writer->rank == 1 || chance(random, 50);
    const char *extent = across ? "n" : "m", *last = FORMAT("(long)%s - 1", extent), *inner = FORMAT("%s - 1", last);
    const char *places[] = {"0", wraps ? inner : "1", last, wraps ? "1" : inner}, *elements[4];
    for (int k = 0; k < COUNT_OF(places); k++)
        elements[k] = across ? at(writer, array, places[k], "x") : at(writer, array, "y", places[k]);
    const char *header = writer->rank == 1 ? ""
                         : across          ? "for (long x = 0; x < (long)m; x++)\n"
                                           : "for (long y = 0; y < (long)n; y++)\n";
    return FORMAT("if (%s > 2) %s{\n%s" OPTIONAL("%s") "}\n", extent, header, copy(writer, elements[0], elements[1]),
                  copy(writer, elements[2], elements[3]));
}

static const char *step(Writer *writer, const char *to, const char *from)
{
    Random *random = &writer->random;
    const char *text = sweep(writer, to, from), *extra = "";
    switch (below(random, 12)) {
    case 0:
    case 1:
    case 2:
        extra = border(writer, to);
        break;
    case 3:
        extra = FORMAT("if (n > 3 && m > 3) " TRACED("%s") " = step;\n", at(writer, to, "(long)n / 2", "2"));
        break;
    case 4:
        extra = "place += step;\n";
        break;
    default:
        break;
    }
    return FORMAT("%s" OPTIONAL("%s"), text, extra);
}

static const char *flat_copy(Writer *writer, const char *to, const char *from)
{
    return FORMAT("for (long e = 0; e < (long)n%s; e++) %s", writer->rank == 2 ? " * (long)m" : "",
                  copy(writer, FORMAT("%s[e]", to), FORMAT("%s[e]", from)));
}

const char *time_steps(Writer *writer)
{
    Random *random = &writer->random;
    const char *type = writer->arrays.items[0].kind->name, *before = "", *after = "", *body = NULL;
    const char *size = writer->rank == 2 ? "(long)n * (long)m" : "(long)n";
    switch (below(random, 7)) {
    case 0:
        body = step(writer, "c", "a");
        body = FORMAT("%s%s", body, step(writer, "a", "c"));
        break;
    case 1:
        body = FORMAT("%s%s", step(writer, "c", "a"), flat_copy(writer, "a", "c"));
        break;
    case 2:
        body = FORMAT("%s *now = step %% 2 ? c : a, *next = %s;\n%s", type,
                      WORD(random, "step % 2 ? a : c", "step % 2 == 0 ? c : a", "step % 3 ? a : c"),
                      step(writer, "next", "now"));
        break;
    case 3:
        before = FORMAT("int side = %d;\n", below(random, 2));
        body = FORMAT("%s *now = a + side * %s, *next = a + (%s) * %s;\n%s", type, size,
                      WORD(random, "1 - side", "side ^ 1", "!side"), size, step(writer, "next", "now"));
        body = FORMAT(
            "%s%s;\n", body,
            WORD(random, "side = 1 - side", "side ^= 1", "side = (side + 1) % 2", "if (step != 2) side = !side"));
        after = "place += side;\n";
        break;
    default:
        before = FORMAT("%s *now = a, *next = %s, *older = c + %s, *swap;\n", type,
                        chance(random, 75) ? "c" : FORMAT("a + %s", size), size);
        body = step(writer, "next", "now");
        body = FORMAT("%s%s", body,
                      WORD(random, "swap = now; now = next; next = swap;\n", "swap = now, now = next, next = swap;\n",
                           "swap = older; older = now; now = next; next = swap;\n",
                           "if (step != 1) { swap = now; now = next; next = swap; }\n"));
        after = chance(random, 50) ? TRACED("now[0]") " = 7;\n" : "";
    }
    const char *header = WORD(random, "for (int step = 0; step < (int)(p % 12); step++)",
                              "for (int step = 1; step <= 5; step++)", "for (long step = p % 9; step > 0; step--)");
    return FORMAT("{\n%s%s {\n%s}\n" OPTIONAL("%s") "}\n", before, header, body, after);
}

const char *filter_stages(Writer *writer)
{
    Random *random = &writer->random;
    const char *type = writer->arrays.items[0].kind->name, *start = "", *stages = "", *end = "";
    const char *source = chance(random, 90) ? "b" : "a", *earlier = source;
    for (int count = 1 + below(random, 3), margin = 0, k = 0; k <= count; k++) {
        int reach = below(random, 3);
        margin += reach;
        const char *target = k < count ? FORMAT("stage%d", ++writer->names) : "a";
        const char *terms[] = {neighbour(writer, source, reach), neighbour(writer, source, reach),
                               neighbour(writer, earlier, reach), at(writer, target, "y", "x")};
        const char *arrays[] = {source, source, earlier, target};
        for (int term = 0; term < COUNT_OF(terms); term++)
            terms[term] = arrays[term][1] ? terms[term] : FORMAT(TRACED("%s"), terms[term]);
        stages = FORMAT(
            "%s%s", stages,
            nest(writer, margin,
                 FORMAT(CHECKED("%s = " CHECKED("%s - %s") " + %s") ";\n", terms[3], terms[0], terms[1], terms[2])));
        if (k < count) {
            start = FORMAT("%s%s *%s = malloc(sizeof(%s) * (n > 0 ? n : 1)%s);\n", start, type, target, type,
                           writer->rank == 2 ? " * (m > 0 ? m : 1)" : "");
            end = FORMAT("%sfree(%s);\n", end, target);
        }
        earlier = source;
        source = target;
    }
    return FORMAT("{\n%s%s%s}\n", start, stages, end);
}
