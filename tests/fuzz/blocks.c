#include "tests/fuzz/blocks.h"

#include "tests/fuzz/statements.h"

typedef enum { ROWS, COLUMNS, DEPTH, BATCH, TAPS, ROLE_COUNT } Role;

/* `c` is read by row, `b` by column, and the results go to `a`. */
typedef struct {
    Writer *writer;
    const char *extents[ROLE_COUNT];
    const char *counters[ROLE_COUNT]; /* as longs; "0" until the loop is open */
    bool open[ROLE_COUNT];
    const char *type;
    bool real;
    Role slanted; /* the loop whose range moves with the rows, if it is inside them; or ROLE_COUNT */
    int slips;    /* the percentage of details that stand in the way of blocking */
} Nest;

/* Most nests have no such detail, since one that is refused tests little. */
static bool slips(const Nest *nest)
{
    return chance(&nest->writer->random, nest->slips);
}

/* Either side may be stretched, so that even a short run has several blocks or panels. */
static Nest new_nest(Writer *writer)
{
    Random *random = &writer->random;
    int stretched = below(random, 5);
    return (Nest){writer,
                  {stretched == 0 ? "(3 * n)" : "n", stretched == 1 ? "(3 * m)" : "m",
                   WORD(random, "p", "p", "p", "p", "n", "9"), stretched < 2 ? "1" : WORD(random, "2", "3", "(p % 4)"),
                   WORD(random, "2", "3", "(p % 3)")},
                  {"0", "0", "0", "0", "0"},
                  .type = writer->arrays.items[0].kind->name,
                  .real = is_real(&writer->arrays.items[0]),
                  .slanted = ONE_OF(random, Role, COLUMNS, DEPTH, ROLE_COUNT, ROLE_COUNT),
                  .slips = ONE_OF(random, int, 0, 0, 0, 12)};
}

/* A range that moves with `other`, and mostly by one. */
static const char *slanted_header(const Nest *nest, Role role, const char *name, const char *other)
{
    Writer *writer = nest->writer;
    Random *random = &writer->random;
    const char *lower = "0", *upper = FORMAT("(long)%s", nest->extents[role]);
    switch (below(random, nest->slips ? 9 : role == COLUMNS ? 7 : 6)) {
    case 0:
    case 1:
        lower = FORMAT("%s + %d", other, below(random, 3));
        break;
    case 2:
    case 3:
        upper = FORMAT("%s + %d", other, below(random, 4) - 1);
        break;
    case 4:
        upper = FORMAT("%s - %s", upper, other);
        break;
    case 5:
        lower = FORMAT("(long)n - %s", other);
        break;
    case 6:
        lower = other;
        upper = FORMAT("%s + (long)ld - 3", other);
        break;
    case 7:
        upper = FORMAT("2 * %s", other);
        break;
    default:
        lower = other;
        upper = FORMAT("%s - %s", upper, other);
    }
    return FORMAT("for (long %s = %s; %s < %s; %s++) {\n", name, lower, name, upper, name);
}

static const char *open_role(Nest *nest, Role role)
{
    Writer *writer = nest->writer;
    Random *random = &writer->random;
    bool whole = !nest->slips || chance(random, 50);
    const char *header = open_loop(writer, nest->extents[role], whole),
               *name = writer->loops.items[writer->loops.count - 1].name;
    Role other = slips(nest) ? (Role)below(random, ROLE_COUNT) : ROWS;
    if (nest->open[other] && whole && (role == nest->slanted || slips(nest)))
        header = FORMAT(PIECE("%s", "%s"), slanted_header(nest, role, name, nest->counters[other]), header);
    nest->counters[role] = FORMAT("(long)%s", name);
    nest->open[role] = true;
    return header;
}

/* An element of a matrix that is stored either way round, perhaps one for each of the batch. */
static const char *matrix(const Nest *nest, const char *array, Role first, Role second, bool batched)
{
    Writer *writer = nest->writer;
    Role outer = chance(&writer->random, 70) ? first : second, inner = outer == first ? second : first;
    const char *row = nest->counters[outer];
    if (batched && nest->open[BATCH])
        row = FORMAT("(%s * (long)%s + %s)", nest->counters[BATCH], nest->extents[outer], row);
    const char *pitch = nest->extents[inner][0] != '(' && chance(&writer->random, 25) ? "ld" : nest->extents[inner];
    const char *shift = nest->open[TAPS] ? FORMAT(" + %s", nest->counters[TAPS]) : "";
    return FORMAT(TRACED("%s[%s * (long)%s + %s%s]"), array, row, pitch, nest->counters[inner], shift);
}

static const char *factor_by(const Nest *nest, Role side)
{
    Writer *writer = nest->writer;
    Random *random = &writer->random;
    const char *array = slips(nest) ? "a" : side == ROWS && chance(random, 80) ? "c" : "b";
    const char *own = nest->counters[side], *step = nest->counters[DEPTH];
    if (slips(nest))
        return matrix(nest, array, ROWS, COLUMNS, false);
    switch (below(random, 14)) {
    case 0:
        return FORMAT(TRACED("%s[%s * %s + %s]"), array, WORD(random, "1", "2", "-1"), own, step);
    case 1:
        return FORMAT(TRACED("%s[" TRACED("index[%s]") " + %s]"), array, own, step);
    case 2:
        return FORMAT("(%s - " TRACED("b[%s]") ")", matrix(nest, array, side, DEPTH, false),
                      chance(random, 50) ? own : step);
    case 3:
        return FORMAT("(%s + (int)(%s & 1))", matrix(nest, array, side, DEPTH, false), own);
    case 4:
        if (side == COLUMNS || slips(nest))
            return FORMAT("(%s > 0 && %s + %s < (long)m ? %s : 0)", own, own, step,
                          matrix(nest, array, DEPTH, side, false));
        return FORMAT(TRACED("%s[%s]"), array, own);
    default:
        return matrix(nest, array, side == ROWS ? ROWS : DEPTH, side == ROWS ? DEPTH : COLUMNS, chance(random, 50));
    }
}

/* `x` and `y` are the factors by row and by column, or variables that hold them. */
static const char *update(const Nest *nest, const char *sum, const char *x, const char *y)
{
    Writer *writer = nest->writer;
    Random *random = &writer->random;
    const char *test = WORD(random, "<", ">", "<=", ">=");
    switch (below(random, 16)) {
    case 0:
        return FORMAT("if (%s + %s %s %s) %s = %s + %s;\n", x, y, test, sum, sum, x, y);
    case 1:
        return FORMAT("%s = %s %s %s + %s ? %s : %s + %s;\n", sum, sum, test, x, y, sum, x, y);
    case 2:
        return FORMAT(CHECKED("%s += (%s - %s) * (%s - %s)") ";\n", sum, x, y, x, y);
    case 3:
        return FORMAT("if (%s) " CHECKED("%s += %s * %s") ";\n",
                      !slips(nest) ? FORMAT("%s %s %s", x, test, y) : condition(writer), sum, x, y);
    case 4:
        /* An idle lane would divide by zero. */
        return nest->real ? FORMAT(CHECKED("%s = %s * %s - %s") ";\n", sum, x, y, sum)
                          : FORMAT("%s += %s / (%s | 1);\n", sum, x, y);
    case 5:
    case 6:
    case 7: {
        const char *second = factor_by(nest, ROWS);
        return FORMAT(CHECKED("%s += %s * %s * %s" OPTIONAL(" + %s * 2 * %s")) ";\n", sum, nest->real ? "alpha" : "3",
                      x, y, second, factor_by(nest, COLUMNS));
    }
    default:
        return FORMAT(CHECKED("%s %s %s * %s") ";\n", sum, WORD(random, "+=", "+=", "-="), x, y);
    }
}

/* Now and then, a test that skips the taps beyond an edge. */
static const char *guard(const Nest *nest)
{
    Writer *writer = nest->writer;
    const char *place = FORMAT("%s + %s", nest->counters[slips(nest) ? ROWS : COLUMNS],
                               nest->counters[nest->open[TAPS] ? TAPS : DEPTH]);
    switch (below(&writer->random, 12)) {
    case 0:
    case 1:
        return FORMAT("if (%s > 0 && %s <= (long)m) ", place, place);
    case 2:
        return FORMAT("if (%s != 1) if (%s < (long)m - 2) ", nest->counters[DEPTH], place);
    default:
        return "";
    }
}

static const char *fresh_update(const Nest *nest, const char *sum)
{
    Writer *writer = nest->writer;
    const char *x = factor_by(nest, ROWS), *test = guard(nest);
    return FORMAT(OPTIONAL("%s") "{\n%s}\n", test, update(nest, sum, x, factor_by(nest, COLUMNS)));
}

static const char *update_in_taps(Nest *nest, const char *sum)
{
    Writer *writer = nest->writer;
    const char *header = open_role(nest, TAPS), *body = fresh_update(nest, sum);
    nest->open[TAPS] = false;
    return FORMAT("%s%s%s", header, body, close_loops(writer, 1));
}

/* The body of the loop over the depth. A loop over taps, which may be empty, makes it a convolution. */
static const char *steps(Nest *nest, const char *sum, const char *other_sum)
{
    Writer *writer = nest->writer;
    const char *first = chance(&writer->random, 25) ? update_in_taps(nest, sum) : fresh_update(nest, sum);
    if (other_sum == sum && chance(&writer->random, 75))
        return first;
    nest->extents[TAPS] = WORD(&writer->random, "2", "(m % 3)", nest->extents[TAPS]);
    return FORMAT(OPTIONAL("%s") OPTIONAL("%s"), first,
                  chance(&writer->random, 30) ? update_in_taps(nest, other_sum) : fresh_update(nest, other_sum));
}

static const char *result(const Nest *nest)
{
    Writer *writer = nest->writer;
    if (slips(nest))
        return FORMAT(TRACED("a[%s + %s]"), nest->counters[ROWS], nest->counters[COLUMNS]);
    return matrix(nest, "a", ROWS, COLUMNS, true);
}

/* Opens the rows, the columns and perhaps a batch, in any order. */
static const char *open_results(Nest *nest, bool batched)
{
    Writer *writer = nest->writer;
    int batch = batched ? below(&writer->random, 9) : -1;
    bool turned = chance(&writer->random, 20);
    const char *headers = "";
    for (int k = 0; k < 3; k++) {
        if (k == batch)
            headers = FORMAT("%s%s", headers, open_role(nest, BATCH));
        if (k < 2)
            headers = FORMAT("%s%s", headers, open_role(nest, k == turned ? ROWS : COLUMNS));
    }
    return headers;
}

static const char *finish(const Nest *nest, const char *target, const char *sum)
{
    Writer *writer = nest->writer;
    Random *random = &writer->random;
    const char *last = slips(nest) ? FORMAT("s0 = %s;\n", sum) : "";
    const char *test = chance(random, 15) ? FORMAT("if (%s) ", condition(writer)) : "";
    const char *value = WORD(random, sum, sum, FORMAT("2 * %s - %s", sum, target), FORMAT("%s > 0 ? %s : 0", sum, sum),
                             FORMAT("%s + %s", sum, matrix(nest, "c", ROWS, COLUMNS, true)));
    return FORMAT(OPTIONAL("%s") CHECKED("%s = %s") ";\n" OPTIONAL("%s"), test, target, value, last);
}

const char *product_in_variables(Writer *writer)
{
    Random *random = &writer->random;
    Nest nest = new_nest(writer);
    const char *headers = open_results(&nest, true), *target = result(&nest);
    const char *sum = FORMAT("v%d", ++writer->names), *other = FORMAT("v%d", ++writer->names);
    const char *type = chance(random, 80) ? nest.type : nest.real ? "double" : "long";
    const char *start = WORD(random, "0", "0", "3", target, FORMAT(TRACED("b[%s]"), nest.counters[COLUMNS]));
    const char *before =
        FORMAT("%s %s = %s;\n%s %s = " TRACED("b[%s]") ";\n", type, sum, start, nest.type, other, nest.counters[ROWS]);
    if (chance(random, 15))
        before = FORMAT("%s" OPTIONAL("if (%s) %s = %s;\n"), before, condition(writer), sum, other);
    const char *depth = open_role(&nest, DEPTH), *body = steps(&nest, sum, chance(random, 20) ? other : sum);
    const char *end = close_loops(writer, 1),
               *after = finish(&nest, target, FORMAT("(%s" OPTIONAL(" + %s") ")", sum, other));
    return FORMAT("%s%s%s%s%s%s%s", headers, before, depth, body, end, after, close_loops(writer, writer->loops.count));
}

/* `rows` and `columns` are either way round, and stand around or inside the depth. */
static const char *depth_outside(Nest *nest, Role first, Role last)
{
    Writer *writer = nest->writer;
    Random *random = &writer->random;
    bool outermost = chance(random, 30);
    nest->slanted = nest->slanted == DEPTH && !nest->slips ? ROLE_COUNT : nest->slanted;
    const char *headers = open_role(nest, outermost ? DEPTH : first);
    headers = FORMAT("%s%s", headers, open_role(nest, outermost ? first : DEPTH));
    const char *x = factor_by(nest, first), *hoisted = "";
    if (chance(random, 60)) {
        const char *name = FORMAT("v%d", ++writer->names);
        hoisted = FORMAT("%s %s = %s%s;\n" OPTIONAL("%s"), nest->type, name, WORD(random, "", "2 * "), x,
                         slips(nest) ? FORMAT(CHECKED("%s += 1") ";\n", WORD(random, name, TRACED("c[1]"))) : "");
        x = name;
    }
    const char *inner = open_role(nest, last), *target = result(nest), *y = factor_by(nest, last);
    const char *body = update(nest, target, first == ROWS ? x : y, first == ROWS ? y : x);
    return FORMAT("%s%s%s%s%s", headers, hoisted, inner, body, close_loops(writer, 3));
}

const char *product_in_memory(Writer *writer)
{
    Random *random = &writer->random;
    Nest nest = new_nest(writer);
    if (chance(random, 50))
        return chance(random, 70) ? depth_outside(&nest, ROWS, COLUMNS) : depth_outside(&nest, COLUMNS, ROWS);
    const char *headers = open_results(&nest, true), *target = result(&nest);
    const char *before = chance(random, 50) ? FORMAT(CHECKED("%s %s") ";\n", target, WORD(random, "= 0", "*= 2")) : "";
    const char *depth = open_role(&nest, DEPTH), *body = steps(&nest, target, target), *end = close_loops(writer, 1);
    const char *after = chance(random, 30) ? finish(&nest, target, target) : "";
    return FORMAT("%s" OPTIONAL("%s") "%s%s%s" OPTIONAL("%s") "%s", headers, before, depth, body, end, after,
                  close_loops(writer, writer->loops.count));
}

/* It can be blocked if each row reads later rows, in its own column or a later one. */
const char *product_in_place(Writer *writer)
{
    Random *random = &writer->random;
    Nest nest = new_nest(writer);
    nest.extents[DEPTH] = nest.extents[ROWS] = "n";
    nest.slanted = ROLE_COUNT;
    const char *headers = open_results(&nest, false), *i = nest.counters[ROWS], *j = nest.counters[COLUMNS];
    const char *target = FORMAT(TRACED("a[%s * ((long)%s + 1) + %s]"), i, nest.extents[COLUMNS], j);
    const char *sum = chance(random, 50) ? target : FORMAT("v%d", ++writer->names);
    const char *before = sum != target  ? FORMAT("%s %s = %s;\n", nest.type, sum, WORD(random, "0", target))
                         : slips(&nest) ? FORMAT(CHECKED("%s *= 2") ";\n", target)
                                        : "";
    const char *k = nest.counters[DEPTH] = FORMAT("k%d", ++writer->names);
    const char *depth = FORMAT("for (long %s = %s + %d; %s < (long)n; %s++)\n", k, i,
                               ONE_OF(random, int, 1, 1, 1, 1, 1, 2, 0, -1), k, k);
    const char *x = factor_by(&nest, ROWS),
               *y = FORMAT(TRACED("a[%s * ((long)%s + 1) + %s + %d]"), k, nest.extents[COLUMNS], j, chance(random, 25));
    const char *body = update(&nest, sum, x, y), *after = finish(&nest, target, sum);
    return FORMAT("%s%s%s%s%s%s", headers, before, depth, body, after, close_loops(writer, writer->loops.count));
}

/* What is fetched ahead may lie past the last row, and so may a read that its condition then rules out. */
static const char *pass_over_row(Writer *writer, const char *i, const char *total, bool first)
{
    Random *random = &writer->random;
    const char *header = open_loop(writer, WORD(random, "m", "m", "m", "p"), false);
    const char *at = FORMAT("%s * (long)ld + (long)%s", i, writer->loops.items[1].name);
    const char *x = FORMAT(TRACED("%s[%s]"), first ? "b" : WORD(random, "b", "c"), at);
    if (!first && chance(random, 40))
        x = FORMAT("(%s > 0 && %s + 1 < (long)n ? " TRACED("b[%s + (long)ld]") " : 1)", x, i, at);
    const char *body = first || chance(random, 30) ? FORMAT(CHECKED("%s += %s") ";\n", total, x)
                                                   : FORMAT(CHECKED(TRACED("a[%s]") " = %s - %s") ";\n", at, x, total);
    return FORMAT(OPTIONAL("%s%s%s"), header, body, close_loops(writer, 1));
}

const char *passes_over_rows(Writer *writer)
{
    const char *rows = open_loop(writer, "n", false), *i = FORMAT("(long)%s", writer->loops.items[0].name);
    const char *total = FORMAT("v%d", ++writer->names), *passes = "";
    for (int k = 0, count = 2 + below(&writer->random, 3); k < count; k++)
        passes = FORMAT("%s%s", passes, pass_over_row(writer, i, total, k == 0));
    return FORMAT("%s%s %s = 0;\n%s" OPTIONAL(TRACED("c[%s * (long)ld]") " = %s;\n") "%s", rows,
                  writer->arrays.items[0].kind->name, total, passes, i, total, close_loops(writer, 1));
}
