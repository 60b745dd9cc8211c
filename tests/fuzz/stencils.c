#include "tests/fuzz/stencils.h"

/* Points are `y` in one dimension, and `y, x` in two. Nests keep `margin` away from the edges. */

static const char *at(Writer *writer, const char *array, const char *row, const char *column)
{
    return writer->rank == 1 ? FORMAT("%s[%s]", array, row) : FORMAT("%s[(%s) * (long)m + %s]", array, row, column);
}

/* The large call's sizes follow from it. If they outgrow the arrays, no call has threads. */
static void note_depth(Writer *writer)
{
    writer->deepest = writer->rank > writer->deepest ? writer->rank : writer->deepest;
}

static const char *nest(Writer *writer, int margin, const char *body)
{
    note_depth(writer);
    const char *columns = writer->rank == 2 ? FORMAT("for (long x = %d; x < (long)m - %d; x++)\n", margin, margin) : "";
    return FORMAT("for (long y = %d; y < (long)n - %d; y++)\n%s{\n%s}\n", margin, margin, columns, body);
}

static const char *near(Writer *writer, const char *counter, const char *extent, int reach)
{
    Random *random = &writer->random;
    if (chance(random, 1))
        return FORMAT("(long)%s - 1 - %s", extent, counter);
    if (chance(random, 5))
        return FORMAT("(%s %% 4 ? %s - %d : %s)", counter, counter, reach, counter);
    if (chance(random, 2))
        return FORMAT("(%s + (long)%s - %d) %% (long)%s", counter, extent, (below(random, 3) - 1) * !!reach, extent);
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
        extra = FORMAT("if (m > 3 && (long)p - 3 >= 0 && (long)p - 3 < (long)n) " TRACED("%s") " = step;\n",
                       at(writer, to, "(long)p - 3", "2"));
        break;
    case 5:
        extra = "place += step;\n";
        break;
    default:
        break;
    }
    return FORMAT("%s" OPTIONAL("%s"), text, extra);
}

static const char *flat_copy(Writer *writer, const char *to, const char *from)
{
    return FORMAT("for (long cell = 0; cell < (long)n%s; cell++) %s", writer->rank == 2 ? " * (long)m" : "",
                  copy(writer, FORMAT("%s[cell]", to), FORMAT("%s[cell]", from)));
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

/* It runs for long enough that fused steps go round. */
const char *alternating_steps(Writer *writer)
{
    Random *random = &writer->random;
    int reach = ONE_OF(random, int, 1, 1, 2);
    bool swaps = chance(random, 50);
    const char *fields[] = {swaps ? "now" : "a", swaps ? "next" : "c"}, *body = "";
    for (int k = 0; k < (swaps ? 1 : 2); k++) {
        const char *first = neighbour(writer, fields[k], reach), *second = neighbour(writer, fields[k], reach);
        const char *third = neighbour(writer, chance(random, 5) ? fields[1 - k] : "b", reach);
        const char *point = FORMAT(CHECKED(TRACED("%s") " = " CHECKED(TRACED("%s") " - " TRACED("%s"))
                                               OPTIONAL(" + " TRACED("%s")) OPTIONAL(" + step")) ";\n",
                                   at(writer, fields[1 - k], "y", "x"), first, second, third);
        body = FORMAT("%s%s", body, nest(writer, reach + chance(random, 5), point));
    }
    return FORMAT(
        "{\n%s *now = a, *next = c, *swap;\nfor (int step = %d; step < (int)(p %% 8) + %d; step++) {\n%s%s}\n}\n",
        writer->arrays.items[0].kind->name, below(random, 3), swaps ? 7 : 1, body,
        swaps ? "swap = now; now = next; next = swap;\n" : "");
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

/* In one dimension, the steps are the rows. Sums of neighbours would soon overflow, so these only count. */
const char *dependent_points(Writer *writer)
{
    Random *random = &writer->random;
    int reach = ONE_OF(random, int, 1, 1, 2, 3);
    const char *own = at(writer, "a", "y", "x"), *other = neighbour(writer, "a", reach);
    const char *before = writer->rank == 1 ? "a[y - 1]" : at(writer, "a", "y", "x - 1");
    const char *above = chance(random, 70) ? at(writer, "a", "y - 1", near(writer, "x", "m", reach)) : other;
    const char *extra = WORD(random, "", "", "", "place += y;\n", "place = y - place;\n");
    const char *point = FORMAT(CHECKED(TRACED("%s") " = " TRACED("%s") " + (" TRACED("%s") " < " TRACED(
                                   "%s") " ? 1 : -1)") ";\n" OPTIONAL("%s"),
                               own, above, before, other, extra);
    if (writer->rank == 1)
        return FORMAT("for (int step = 0; step < %d; step++)\n%s", 8 + below(random, 10), nest(writer, reach, point));
    note_depth(writer);
    const char *start = chance(random, 30)
                            ? FORMAT("if (m > 1) " TRACED("%s") " = 1;\n", at(writer, "a", "y", WORD(random, "0", "1")))
                            : "";
    return FORMAT("for (long y = %d; y < (long)n - %d; y++) {\n" OPTIONAL(
                      "%s") "for (long x = %d; x < (long)m - %d; x++) {\n%s}\n}\n",
                  reach, reach, start, reach, reach, point);
}

/* Brings the variable into the range from 0 to the extent, or else skips the neighbour. */
static const char *kept_inside(Writer *writer, const char *index, const char *extent)
{
    switch (below(&writer->random, 4)) {
    case 0:
        return FORMAT("if (%s < 0) %s = 0;\nif (%s >= (long)%s) %s = (long)%s - 1;\n", index, index, index, extent,
                      index, extent);
    case 1:
        return FORMAT("if (%s < 0) %s = -%s;\nelse if (%s >= (long)%s) %s -= (long)%s;\n", index, index, index, index,
                      extent, index, extent);
    case 2:
        return FORMAT("%s = (%s + %s(long)%s) %% (long)%s;\n", index, index, WORD(&writer->random, "", "", "2 * "),
                      extent, extent);
    default:
        return FORMAT("if (%s < 0 || %s >= (long)%s) continue;\n", index, index, extent);
    }
}

const char *window_filter(Writer *writer)
{
    Random *random = &writer->random;
    const char *type = writer->arrays.items[0].kind->name, *sign = WORD(random, "+", "-");
    const char *reach = WORD(random, "1", "2", "(int)(p % 3)"), *source = chance(random, 90) ? "b" : "a";
    const char *body = FORMAT("long row = y %s dy;\n%s", sign, kept_inside(writer, "row", "n"));
    if (writer->rank == 2)
        body = FORMAT("%sfor (int dx = -%s; dx <= 1; dx++) {\nlong column = x %s dx;\n%s", body, reach, sign,
                      kept_inside(writer, "column", "m"));
    return nest(writer, 0,
                FORMAT("%s total = 0;\nfor (int dy = -1; dy <= %s; dy++) {\n%s" CHECKED(
                           "total = " TRACED("%s") " - total") ";\n%s}\n" TRACED("%s") " = total;\n",
                       type, reach, body, at(writer, source, "row", "column"), writer->rank == 2 ? "}\n" : "",
                       at(writer, "a", "y", "x")));
}
