/* Interprets contractions before and after blocking, with tiles so small that a few rows meet every kind of edge. This
 * sees what a compiled run cannot: a read of one element too many, or of a buffer that was never set. */
#include "ast/evaluate.h"
#include "ast/passes/transform.h"
#include "ast/print.h"
#include "ast/simplify.h"
#include "tests/support/rewriting.h"

#include <string.h>

enum { PITCH = 48, MARGIN = 20 * PITCH, ELEMENTS = 2 * MARGIN, MOST_SYMBOLS = 96 };

typedef struct {
    long value;
    bool is_set, was_read, was_written;
} Cell;

typedef struct {
    const Symbol *symbol;
    Cell *cells;
    long begin, end;
} Object;

typedef struct {
    Arena *arena;
    Object objects[MOST_SYMBOLS];
    int count;
} Machine;

static Object *object_of(Machine *machine, const Symbol *symbol)
{
    for (int k = 0; k < machine->count; k++)
        if (machine->objects[k].symbol == symbol)
            return &machine->objects[k];
    assert_true(machine->count < MOST_SYMBOLS);
    machine->objects[machine->count].symbol = symbol;
    return &machine->objects[machine->count++];
}

static Cell *cell_of(Machine *machine, const Symbol *symbol, long offset)
{
    const Object *object = object_of(machine, symbol);
    if (offset < object->begin || offset >= object->end)
        fail_msg("`%s` has no element %ld", symbol->name, offset);
    return &object->cells[offset - object->begin];
}

static bool load(const Symbol *symbol, long offset, long *value, void *machine)
{
    Cell *cell = cell_of(machine, symbol, offset);
    if (!cell->is_set)
        fail_msg("element %ld of `%s` is read before it is set", offset, symbol->name);
    cell->was_read = true;
    *value = cell->value;
    return true;
}

static long value_of(Machine *machine, const Expr *expr)
{
    long value = 0;
    assert_true(evaluate(expr, load, machine, &value));
    return value;
}

static void store(Machine *machine, const Symbol *symbol, long offset, long value)
{
    Cell *cell = cell_of(machine, symbol, offset);
    *cell = (Cell){value, true, cell->was_read, true};
}

static Cell *create(Machine *machine, const Symbol *symbol, long begin, long end)
{
    Object *object = object_of(machine, symbol);
    *object = (Object){symbol, NEW_ARRAY(machine->arena, Cell, end - begin + 1), begin, end};
    return object->cells;
}

static long offset_of(Machine *machine, const Expr *target)
{
    long offset = 0;
    for (int k = 0; k < target->count; k++)
        offset = (k ? offset * value_of(machine, target->symbol->dimensions[k]) : 0) +
                 value_of(machine, target->operands[k]);
    return offset;
}

static void execute(Machine *machine, const Stmt *stmt)
{
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            execute(machine, *inner);
    } else if (stmt->kind == STMT_DECLARE) {
        const Symbol *symbol = stmt->declare.symbol;
        create(machine, symbol, 0, symbol->rank ? value_of(machine, array_length(machine->arena, symbol)) : 1);
        if (stmt->declare.value)
            store(machine, symbol, 0, value_of(machine, stmt->declare.value));
    } else if (stmt->kind == STMT_ASSIGN) {
        store(machine, stmt->assign.target->symbol, offset_of(machine, stmt->assign.target),
              value_of(machine, stmt->assign.value));
    } else if (stmt->kind == STMT_IF) {
        execute(machine, value_of(machine, stmt->branch.condition) ? stmt->branch.then : stmt->branch.otherwise);
    } else {
        create(machine, stmt->loop.iterator, 0, 1);
        for (long at = value_of(machine, stmt->loop.lower); at < value_of(machine, stmt->loop.upper);
             at += stmt->loop.step) {
            store(machine, stmt->loop.iterator, 0, at);
            execute(machine, stmt->loop.body);
        }
    }
}

static Machine *run(Arena *arena, const Region *region, const long *sizes)
{
    Machine *machine = NEW(arena, Machine);
    machine->arena = arena;
    FOR_EACH (each, region->outer) {
        const Symbol *symbol = *each;
        Cell *cells =
            symbol->rank ? create(machine, symbol, -MARGIN, ELEMENTS - MARGIN) : create(machine, symbol, 0, 1);
        for (long k = 0; k < (symbol->rank ? ELEMENTS : 1); k++)
            cells[k] =
                (Cell){symbol->rank ? (k * k + symbol->parameter) % 101 : sizes[symbol->parameter], .is_set = true};
    }
    execute(machine, region->body);
    return machine;
}

static void assert_alike(const Region *original, const Region *blocked, const long *sizes)
{
    Arena *arena = arena_new();
    Machine *expected = run(arena, original, sizes), *got = run(arena, blocked, sizes);
    FOR_EACH (array, original->outer) {
        const Cell *a = object_of(expected, *array)->cells, *b = object_of(got, *array)->cells;
        for (int k = 0; (*array)->rank && k < ELEMENTS; k++)
            if (a[k].value != b[k].value || a[k].was_read != b[k].was_read || a[k].was_written != b[k].was_written)
                fail_msg("at sizes %ld %ld %ld %ld, element %d of `%s` fares differently in\n%s", sizes[0], sizes[1],
                         sizes[2], sizes[3], k - MARGIN, (*array)->name, stmt_text(arena, original->body));
    }
    arena_free(arena);
}

/* These do not commute, so their order shows too. */
#define STEP(factor) "s = (3 * s + t + a[i][k] * " factor ") % 1009;"

static void check(Pass *pass, const char *columns, const char *depth, const char *step, const char *result)
{
    static const long SIZES[][4] = {{0, 5, 5, 1},   {5, 0, 5, 0},   {5, 5, 0, 2},  {-1, -2, -3, 0}, {3, -1, -2, 4},
                                    {1, 1, 1, 0},   {1, 1, 1, 1},   {6, 4, 3, 0},  {7, 5, 4, -2},   {13, 9, 7, 3},
                                    {14, 3, 2, -5}, {4, 13, 11, 6}, {9, 8, 9, -1}, {2, 7, 6, 9}};
    const Region *region = region_of(
        pass, arena_format(pass->arena,
                           "void f(long n, long m, long p, long q, long w, long a[][w], long b[][w], long c[][w]) {"
                           " for (long i = 0; i < n && i < 16; i++) for (%s; j++) { long s = %s, t = a[i][w - 1];"
                           " for (%s; k++) %s %s = s + t; } }",
                           columns, result, depth, step, result));
    static const BlockShape SHAPES[] = {{3, 2, 2, 2, 0, 0, 0},
                                        {3, 2, 2, 2, 3, 0, 0},
                                        {2, 3, 2, 2, 0, 2, 2},
                                        {2, 3, 2, 1, 3, 3, 2},
                                        {3, 2, 1, 2, 0, 1, 0}};
    for (int shape = 0; shape < COUNT_OF(SHAPES); shape++) {
        const Symbol *blocks = NULL;
        const Region *blocked = block_contraction(pass, region, loop_named(pass, region, "i"),
                                                  loop_named(pass, region, "j"), SHAPES[shape], &blocks);
        if (!blocked)
            fail_msg("%s", pass->refusal.message);
        for (int k = 0; blocked && k < COUNT_OF(SIZES); k++) {
            long sizes[5] = {[4] = PITCH};
            memcpy(sizes, SIZES[k], sizeof SIZES[k]);
            assert_alike(region, blocked, sizes);
        }
    }
}

static void columns_may_slant_either_way_at_either_end(void **state)
{
    static const char *const COLUMNS[] = {"long j = q; j < m",        "long j = i + q; j < m", "long j = q - i; j < m",
                                          "long j = 0; j < i + q",    "long j = q; j < m - i", "long j = i; j < i + q",
                                          "long j = q - i; j < m - i"};
    for (int k = 0; k < COUNT_OF(COLUMNS); k++)
        check(*state, COLUMNS[k], "long k = 1; k < p", STEP("b[k][j]"), "c[0][16 * j + i]");
}

static void so_may_the_inner_loop(void **state)
{
    static const char *const DEPTHS[] = {"long k = i + q; k < p", "long k = q - i; k < p", "long k = 1; k < i + q",
                                         "long k = q; k < p - i"};
    for (int k = 0; k < COUNT_OF(DEPTHS); k++)
        check(*state, "long j = 0; j < m", DEPTHS[k], STEP("b[k][j]"), "c[i][j]");
}

static void a_padded_factor_is_read_only_where_it_exists(void **state)
{
    check(*state, "long j = 0; j < m", "long k = 0; k < p", STEP("(j + k > q && j + k <= m ? b[k][j + k - 1] : 0)"),
          "c[i][j]");
}

static void a_guard_skips_what_its_step_reads_by_row_too(void **state)
{
    check(*state, "long j = 0; j < m", "long k = 0; k < p", "if (j + k > q + 4 && j + k <= m) " STEP("b[k][j + k - 1]"),
          "c[i][j]");
    check(*state, "long j = 0; j < m", "long k = i; k < p",
          "if (k != q) for (long l = 0; l < 2; l++) { if (j + l == 4) continue; " STEP("b[k][j + l]") "}", "c[i][j]");
    check(*state, "long j = 0; j < m", "long k = 0; k < p", "if (k > q) " STEP("b[k][j]"), "c[i][j]");
}

static void rows_may_overwrite_a_factor(void **state)
{
    check(*state, "long j = 0; j < m", "long k = i + 1; k < p", STEP("c[k][j]"), "c[i][j]");
    check(*state, "long j = 0; j < m", "long k = i; k < n", STEP("c[k][j]"), "c[i][j]");
}

static void rows_side_by_side_are_packed_only_where_they_are_read(void **state)
{
    const char *step = STEP("(b[k][j] + a[k][i + 16])");
    check(*state, "long j = q; j < m", "long k = 1; k < p", step, "c[0][16 * j + i]");
    check(*state, "long j = i; j < m", "long k = 1; k < p", step, "c[0][16 * j + i]");
    check(*state, "long j = 0; j < i + q", "long k = 1; k < p", step, "c[0][16 * j + i]");
    check(*state, "long j = 0; j < m", "long k = i; k < p", step, "c[i][j]");
    check(*state, "long j = 0; j < m", "long k = 0; k < p", "if (k > q) " STEP("(b[k][j] + a[k][i + 16])"), "c[i][j]");
    check(*state, "long j = 0; j < m", "long k = 0; k < p",
          "for (long l = 0; l < q; l++) " STEP("(b[j][k] + a[k + l][i + 16])"), "c[i][j]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(columns_may_slant_either_way_at_either_end),
        PASS_TEST(so_may_the_inner_loop),
        PASS_TEST(a_padded_factor_is_read_only_where_it_exists),
        PASS_TEST(a_guard_skips_what_its_step_reads_by_row_too),
        PASS_TEST(rows_may_overwrite_a_factor),
        PASS_TEST(rows_side_by_side_are_packed_only_where_they_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
