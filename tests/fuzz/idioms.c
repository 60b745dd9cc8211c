#include "tests/fuzz/idioms.h"

#include "tests/fuzz/blocks.h"
#include "tests/fuzz/irregular.h"
#include "tests/fuzz/jumps.h"
#include "tests/fuzz/lanes.h"
#include "tests/fuzz/nests.h"
#include "tests/fuzz/statements.h"
#include "tests/fuzz/stencils.h"
#include "tests/fuzz/sums.h"
#include "tests/fuzz/tables.h"
#include "tests/fuzz/tangles.h"

/* The arrays that a regular writer always has. */
#define OUTPUT (writer->arrays.items[0])
#define INPUT (writer->arrays.items[1])
#define SECOND_OUTPUT (writer->arrays.items[2])

static const char *innermost(const Writer *writer)
{
    return writer->loops.items[writer->loops.count - 1].name;
}

/* Mostly an element that nothing writes. */
static const char *operand(Writer *writer)
{
    return chance(&writer->random, 75) ? element(writer, &INPUT) : value(writer, is_real(&INPUT), 0);
}

/* Stores `source`, combined with something else, in the array. */
static const char *store_with(Writer *writer, const Variable *array, const char *source)
{
    const char *target = element(writer, array), *sign = WORD(&writer->random, "+", "-", "*");
    return FORMAT(CHECKED("%s = %s" OPTIONAL(" %s %s")) ";\n", target, source, sign, operand(writer));
}

/* Puts what `body` writes in a nest over the array. */
static const char *over(Writer *writer, const Variable *array, const char *(*body)(Writer *))
{
    const char *headers = open_nest(writer, array, false), *text = body(writer);
    return FORMAT("%s%s%s", headers, text, close_loops(writer, array->rank));
}

static const char *algebraic_statement(Writer *writer)
{
    Random *random = &writer->random;
    const char *x = operand(writer), *y = value(writer, true, 1), *z = value(writer, true, 0);
    const char *fixed = WORD(random, "alpha", "3.0f", "(alpha + 1)", "(float)(p % 4)"), *sign = WORD(random, "+", "-");
    const char *sum = chance(random, 50) ? element(writer, &SECOND_OUTPUT) : writer->scalars.items[0].name;
    switch (below(random, 4)) {
    case 0:
        return store_with(writer, &OUTPUT, FORMAT(CHECKED("%s * %s") " %s " CHECKED("%s * %s"), x, y, sign, z, x));
    case 1:
        return store_with(writer, &OUTPUT, FORMAT("%s * (%s + %s)", fixed, x, WORD(random, "alpha", "2.0f")));
    case 2:
        return FORMAT(CHECKED("%s %s= %s * %s" OPTIONAL(" * %s")) ";\n", sum, sign, fixed, x, z);
    default:
        sign = WORD(random, "+", "+", "*");
        return store_with(writer, &OUTPUT,
                          FORMAT(CHECKED("(%s %s %s %s %s %s %s)"), x, sign, y, sign, z, sign, operand(writer)));
    }
}

static const char *algebraic_statements(Writer *writer)
{
    const char *first = algebraic_statement(writer);
    return FORMAT(OPTIONAL("%s") OPTIONAL("%s"), first, algebraic_statement(writer));
}

static const char *algebra(Writer *writer)
{
    return over(writer, &OUTPUT, algebraic_statements);
}

static const char *consume_newest(Writer *writer)
{
    const char *source = element(writer, &writer->arrays.items[writer->arrays.count - 1]);
    return store_with(writer, chance(&writer->random, 50) ? &OUTPUT : &SECOND_OUTPUT, source);
}

/* A temporary is inlined if its inputs stay the same, and else may become a variable once the loops are merged. */
static const char *pipeline(Writer *writer)
{
    Variable array = OUTPUT;
    array.name = FORMAT("t%d", ++writer->names);
    array.row = NULL;
    array.tables = 0;
    array.padding = ONE_OF(&writer->random, int, 0, 0, 0, 2);
    const char *producer = temporary(writer, array), *consumer = over(writer, &array, consume_newest);
    const char *another = chance(&writer->random, 25) ? over(writer, &array, consume_newest) : "";
    writer->arrays.count--;
    return FORMAT("%s" OPTIONAL("%s") OPTIONAL("%s") "free(%s);\n", producer, consumer, another, array.name);
}

static const char *recurrence(Writer *writer, const Variable *array, const Variable *carry)
{
    const char *headers = open_nest(writer, array, false), *own = element(writer, array);
    /* Nests that share an input are merged instead. */
    const char *x = wild(writer) ? operand(writer) : own;
    const char *body = FORMAT(CHECKED("%s = %s - %s") ";\n%s = %s;\n", carry->name, x, carry->name, own, carry->name);
    return FORMAT(OPTIONAL("%s%s%s"), headers, body, close_loops(writer, array->rank));
}

static const char *tasks(Writer *writer)
{
    const char *first = recurrence(writer, &OUTPUT, &writer->scalars.items[0]);
    const char *between =
        chance(&writer->random, 20) ? WORD(&writer->random, "s1 = s0;\n", "s1 = 2;\n", "s2 = s0;\n") : "";
    return FORMAT("%s" OPTIONAL("%s") "%s", first, between,
                  recurrence(writer, &SECOND_OUTPUT, &writer->scalars.items[!wild(writer)]));
}

/* Sums down columns, with statements around the inner loop that must be split off before an interchange. */
static const char *column_sums(Writer *writer)
{
    bool real = is_real(&OUTPUT);
    const char *columns = open_loop(writer, "n", false);
    const char *element_of_a = FORMAT(TRACED("a[%s]"), innermost(writer));
    const char *sum = chance(&writer->random, 50) ? element_of_a : FORMAT("v%d", ++writer->names);
    const char *start =
        FORMAT("%s %s = %s;\n", sum == element_of_a ? "" : OUTPUT.kind->name, sum, value(writer, real, 0));
    const char *rows = open_loop(writer, "m", false);
    const char *add = FORMAT(CHECKED("%s += %s") ";\n", sum, element(writer, &INPUT));
    const char *end = close_loops(writer, 1);
    const char *finish = assignment(writer, element_of_a, real, FORMAT("= %s +", sum));
    return FORMAT("%s%s%s%s%s" OPTIONAL("%s") "%s", columns, start, rows, add, end, finish, close_loops(writer, 1));
}

static const char *map_input(Writer *writer)
{
    const char *text = store_with(writer, &OUTPUT, element(writer, &INPUT));
    return chance(&writer->random, 70) ? text
                                       : FORMAT("%s" OPTIONAL("%s"), text, store_with(writer, &SECOND_OUTPUT, "1"));
}

/* Streams its stores, and with a transposed input goes tile by tile. */
static const char *map(Writer *writer)
{
    return over(writer, chance(&writer->random, 50) ? &OUTPUT : &INPUT, map_input);
}

static const char *block_call(Writer *writer, const char *offset, const char *count)
{
    Random *random = &writer->random;
    const char *to = WORD(random, "a", "a", "c"), *from = *to == 'a' ? WORD(random, "b", "b", "c", "a + 3") : "b";
    const char *bytes = FORMAT(WORD(random, "%s * sizeof *a", "sizeof a[0] * %s", "%s / 2 * sizeof *a", "%s"), count);
    if (chance(random, 50))
        return FORMAT(OPTIONAL("memcpy(%s + %s, %s + %s, %s);\n"), to, offset, from, offset, bytes);
    /* Other bytes would make floats that are not small integers. */
    return FORMAT(OPTIONAL("memset(&%s[%s], %d, %s);\n"), to, offset, writer->exact && wild(writer), bytes);
}

/* Counts that are not of whole elements would also tear floats, so under relaxed math counts are multiples of 8. */
static const char *block_calls(Writer *writer)
{
    const char *count = writer->exact ? "%s" : "(%s / 8 * 8)";
    if (writer->rank == 1 || chance(&writer->random, 30)) {
        const char *call = block_call(writer, WORD(&writer->random, "0", "0", "1"), FORMAT(count, "n"));
        const char *nest = stage(writer);
        return chance(&writer->random, 60) ? FORMAT("%s%s", call, nest) : FORMAT("{\n%s}\n%s", nest, call);
    }
    const char *rows = open_loop(writer, "n", false);
    const char *call = block_call(writer, FORMAT("%s * m", innermost(writer)), FORMAT(count, "m"));
    const char *row = open_loop(writer, "m", false);
    const char *use = accumulation(writer, element(writer, &OUTPUT), is_real(&OUTPUT));
    return FORMAT("%s%s%s" OPTIONAL("%s") "%s", rows, call, row, use, close_loops(writer, 2));
}

static const char *global_statement(Writer *writer)
{
    Random *random = &writer->random;
    const char *i = innermost(writer);
    const char *bin =
        FORMAT(WORD(random, "bins[%s %% 64]", "bins[" TRACED("index[%s]") " & 63]", TRACED("bins[%s]")), i);
    switch (below(random, 5)) {
    case 0:
        return accumulation(writer, "total", true);
    case 1:
        return assignment(writer, bin, true, WORD(random, "=", "+="));
    case 2:
        return FORMAT("gain = (int)(%s & 3);\n", i);
    default:
        return store_with(writer, &OUTPUT,
                          WORD(random, bin, "gain", "total", "bins[3]", FORMAT("weights[%s %% 5]", i)));
    }
}

static const char *global_statements(Writer *writer)
{
    const char *first = global_statement(writer);
    return FORMAT(OPTIONAL("%s") OPTIONAL("%s"), first, global_statement(writer));
}

/* The globals are set before and copied out after, so that no call depends on another. An argument may point at one. */
static const char *globals(Writer *writer)
{
    bool aliased = writer->main_kind == FLOAT && chance(&writer->random, 50);
    const char *alias = aliased ? FORMAT("if (n < 40 && p %% 2) %s = bins;\n", WORD(&writer->random, "a", "b")) : "";
    return FORMAT("set_globals(p %% 3);\n" OPTIONAL("%s") "%sget_globals(&" TRACED("out[8]") ");\n" TRACED(
                      "out[73]") " = total;\n",
                  alias, over(writer, &OUTPUT, global_statements));
}

static const char *set_and_use_scalar(Writer *writer)
{
    Random *random = &writer->random;
    const Variable *scalar = &writer->scalars.items[below(random, SCALAR_COUNT)];
    const char *test = chance(random, 60) ? "1" : chance(random, 60) ? "p > 3" : condition(writer);
    const char *set =
        FORMAT("%s = %s;\n", scalar->name, chance(random, 60) ? operand(writer) : value(writer, is_real(scalar), 1));
    set = *test == '1' ? set : FORMAT(OPTIONAL("if (%s) ") "%s", test, set);
    const char *use = store_with(writer, &OUTPUT, scalar->name);
    const char *again = chance(random, 30) ? FORMAT("if (p %% 2) place = %s;\n", innermost(writer)) : "";
    return FORMAT(OPTIONAL("%s") OPTIONAL("%s") OPTIONAL("%s"), wild(writer) ? use : set, wild(writer) ? set : use,
                  again);
}

static const char *last_values(Writer *writer)
{
    return over(writer, &OUTPUT, set_and_use_scalar);
}

/* One that starts as zeros, or that the first iteration fills, may then be filled only in part, and so carry values. */
static const char *scratch_array(Writer *writer)
{
    Random *random = &writer->random;
    const char *length = WORD(random, "2", "4", "8", "17", "24", "24", "33", "40");
    Variable local = {FORMAT("w%d", ++writer->names), OUTPUT.kind, 1, {length}, .bounded = true, .temporary = true};
    bool zeroed = chance(random, 20), carries = !zeroed && chance(random, 45);
    const char *rows = open_loop(writer, "n", carries), *filling = open_loop(writer, length, !zeroed);
    const char *fill = assignment(writer, FORMAT("%s[%s]", local.name, innermost(writer)), is_real(&local),
                                  zeroed && chance(random, 15) ? "+=" : "=");
    if (carries)
        fill = FORMAT("if (%s == 0 || %s %% 3 == 1) %s", writer->loops.items[0].name, any_iterator(writer)->name, fill);
    fill = FORMAT("%s%s%s", filling, fill, close_loops(writer, 1));
    fill = zeroed && chance(random, 65) ? FORMAT("if (%s) %s", condition(writer), fill) : fill;
    const char *using = open_loop(writer, length, false), *source = element(writer, &local);
    const char *use = FORMAT(CHECKED(TRACED("a[%s]") " += %s") ";\n", writer->loops.items[0].name, source);
    const char *after = zeroed && chance(random, 20) ? FORMAT(TRACED("out[5]") " = %s[1];\n", local.name) : "";
    return FORMAT("%s %s[%s]%s;\n%s%s%s%s%s" OPTIONAL("%s"), local.kind->name, local.name, length,
                  zeroed ? " = {0}" : "", rows, fill, using, use, close_loops(writer, 2), after);
}

static const char *search(Writer *writer)
{
    Random *random = &writer->random;
    const char *best = FORMAT("v%d", ++writer->names), *type = INPUT.kind->name;
    const char *rows = writer->rank == 2 ? open_loop(writer, "n", false) : "";
    const char *start = WORD(random, "0", "2", "-100", "100", (TRACED("b[0]")));
    const char *row = open_loop(writer, writer->rank == 2 ? "m" : "n", false);
    const char *key = chance(random, 50) ? element(writer, &INPUT) : value(writer, is_real(&INPUT), 1), *named = "";
    if (chance(random, 50)) {
        named = FORMAT("%s key = %s;\n", type, key);
        key = "key";
    }
    const char *sign = WORD(random, "<", ">", "<=", ">="), *other = chance(random, 30) ? operand(writer) : NULL;
    bool swapped = chance(random, 30);
    const char *body =
        FORMAT("%sif (%s %s %s) {\n%s = %s;\nplace = %s;\n" OPTIONAL("%s") "}\n", named, swapped ? best : key, sign,
               swapped ? key : best, best, key, innermost(writer), other ? FORMAT("s1 = %s;\n", other) : "");
    const char *end = close_loops(writer, 1);
    const char *result = *rows ? FORMAT(TRACED("a[%s]") " = %s;\n" TRACED("c[%s]") " = place;\n", innermost(writer),
                                        best, innermost(writer))
                               : FORMAT(TRACED("out[5]") " = %s;\n", best);
    return FORMAT("%s%s %s = %s;\n%s%s%s%s%s", rows, type, best, start, row, body, end, result,
                  close_loops(writer, writer->rank - 1));
}

/* Subscripts that come from memory, so that only an inspection can bound them. */
static const char *indirection(Writer *writer)
{
    Random *random = &writer->random;
    const char *headers = open_loop(writer, "n", false), *i = innermost(writer);
    const char *at = FORMAT(TRACED("index[%s]"), i), *defined = "";
    if (chance(random, 30)) {
        headers = FORMAT("%sfor (int entry = %s; entry < " TRACED("index[%s + 1]") " && entry < %s + 9; entry++)\n",
                         headers, at, i, at);
        at = WORD(random, "entry", TRACED("index[entry]"));
    } else if (chance(random, 40)) {
        defined = FORMAT("long at = %s;\n" OPTIONAL("if (%s) at = " TRACED("index[at]") ";\n"), at, condition(writer));
        at = "at";
    }
    at = FORMAT(WORD(random, "%s", "%s", "%s - 2", "2 * %s + 1", "%s / 2"), at);
    const char *test = chance(random, 40) ? FORMAT("if (%s) ", condition(writer)) : "";
    bool gathers = chance(random, 70);
    return FORMAT("%s{\n%s" OPTIONAL("%s") CHECKED(TRACED("a[%s]") " %s " TRACED("b[%s]")) ";\n}\n%s", headers, defined,
                  test, gathers ? i : at, WORD(random, "=", "+="), gathers ? at : i, close_loops(writer, 1));
}

static const Idiom IDIOMS[] = {{algebra, .relaxed = true},
                               {.write = pipeline},
                               {tasks, .large = true},
                               {map, .large = true},
                               {map, .transposed = true},
                               {column_sums, .large = true, .transposed = true},
                               {.write = block_calls},
                               {.write = globals},
                               {.write = last_values},
                               {.write = scratch_array},
                               {.write = search},
                               {.write = indirection},
                               {algebra, .relaxed = true},
                               {.write = pipeline},
                               {map, .large = true, .rows = true},
                               {map, .transposed = true, .rows = true},
                               {algebra, .rows = true},
                               {pipeline, .rows = true},
                               {.write = shifted_statements},
                               {.write = crossing_subscripts},
                               {.write = carried_values},
                               {.write = edge_tests},
                               {.write = shifted_statements},
                               {carried_values, .relaxed = true},
                               {.write = jumps},
                               {.write = jumps},
                               {summed_products, .relaxed = true},
                               {.write = summed_products},
                               {running_totals, .large = true},
                               {running_totals, .large = true, .relaxed = true},
                               {bins, .large = true},
                               {bins, .large = true, .relaxed = true},
                               {sparse_rows, .large = true},
                               {.write = place_search},
                               {records, .large = true},
                               {guarded_taps, .large = true},
                               {pair_sums, .relaxed = true},
                               {table_updates, .large = true},
                               {.write = time_steps},
                               {time_steps, .large = true},
                               {filter_stages, .large = true},
                               {dependent_points, .large = true},
                               {window_filter, .large = true},
                               {product_in_variables, .large = true, .transposed = true},
                               {product_in_variables, .transposed = true},
                               {product_in_memory, .large = true, .transposed = true},
                               {product_in_memory, .large = true, .transposed = true, .relaxed = true},
                               {product_in_place, .large = true, .transposed = true},
                               {passes_over_rows, .large = true, .transposed = true},
                               {.write = alternating_steps},
                               {small_integers, .large = true, .narrow = true},
                               {conditional_accesses, .large = true},
                               {gathering_rows, .large = true},
                               {triangular_table, .large = true, .transposed = true},
                               {low_bins, .large = true},
                               {low_bins, .large = true, .relaxed = true}};

enum { FREE_FORM_TURNS = 5 };

const Idiom *idiom_for(long seed)
{
    long turn = seed % (COUNT_OF(IDIOMS) + FREE_FORM_TURNS);
    return turn < COUNT_OF(IDIOMS) ? &IDIOMS[turn] : NULL;
}
