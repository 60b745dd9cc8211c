/* In a factorization or a dynamic program over intervals, each entry sums over a whole row and a whole column. A tile
 * of entries shares those, so they stay in the cache. If nothing depends on an entry further right, then the tiles of
 * one wave are independent:
 *
 *     | 0 | 1 | 2 | 3 |
 *     | 1 | 2 | 3 | 4 |    the rows may be of any shape, and a tile may be empty
 *     | 2 | 3 | 4 | 5 |
 *
 * A row is made of parts: loops over its columns, and runs of other statements, which count as the one column where the
 * loop before them ends. Within a tile, all keeps its order. */
#include "ast/passes/waves.h"

#include "ast/analysis/interval.h"
#include "ast/analysis/precedence.h"
#include "ast/passes/bands.h"
#include "ast/passes/plain_nest.h"
#include "ast/passes/precompute.h"
#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { LONGEST_SIDE = 4096, MOST_ACCESSES = 100 };

/* Every tile is visited, and the bounds of an empty loop may be anywhere. */
enum { FARTHEST_COLUMN = 1 << 22 };

typedef struct {
    const Stmt *stmt; /* a loop over columns, or a block */
    const Expr *column;
    AccessList accesses;
} Part;

typedef struct {
    Pass *pass;
    const Region *region;
    const Stmt *rows;
    LIST(Part) parts;
    Interval columns;
} Table;

static bool fail(const Table *table, const Stmt *place, const char *cause)
{
    refuse(table->pass, place->location, "cannot tile loop `%s` in waves: %s", table->rows->loop.iterator->label,
           cause);
    return false;
}

static bool goes_over_columns(Arena *arena, const Stmt *stmt)
{
    return stmt->kind == STMT_FOR && stmt_loops(arena, stmt->loop.body).count;
}

static bool has_plain_bounds(const Table *table, const Stmt *loop)
{
    Arena *arena = table->pass->arena;
    const Expr *bounds = expr_binary(arena, OP_LESS, loop->loop.lower, loop->loop.upper);
    return (loop->loop.step == 1 && !loop_ends_itself(arena, loop) && !expr_may_fault(bounds, (ExprList){0}) &&
            !expr_uses_any(bounds, stmt_changed(arena, table->rows->loop.body))) ||
           fail(table, loop, "this loop must go in steps of 1, between bounds that the counters alone decide");
}

static void add_part(Table *table, StmtList statements, const Stmt *stmt, const Expr *column)
{
    Arena *arena = table->pass->arena;
    Part part = {stmt, column, {0}};
    SymbolList own = stmt_declared(arena, stmt);
    FOR_EACH (each, statements) {
        AccessList accesses = placed_accesses(arena, table->region, *each, NULL).accesses;
        FOR_EACH (access, accesses)
            if (!symbols_contain(own, access->element->symbol))
                PUSH(arena, part.accesses, *access);
    }
    if (statements.count)
        PUSH(arena, table->parts, part);
}

/* Statements before the first loop count as `lead` columns before its start. */
static bool find_parts(Table *table, int lead)
{
    Arena *arena = table->pass->arena;
    StmtList body = table->rows->loop.body->block.statements, run = {0};
    const Expr *column = NULL;
    for (int k = 0; k < body.count; k++) {
        const Stmt *stmt = body.items[k];
        if (!goes_over_columns(arena, stmt)) {
            PUSH(arena, run, stmt);
            continue;
        }
        if (!has_plain_bounds(table, stmt))
            return false;
        add_part(table, run, stmt_block(arena, run),
                 column ? column : fold_constant(arena, OP_SUBTRACT, stmt->loop.lower, lead));
        add_part(table, stmts_slice(arena, body, k, k + 1), stmt, expr_variable(arena, stmt->loop.iterator));
        column = fold(arena, OP_MAX, stmt->loop.lower, stmt->loop.upper);
        run = (StmtList){0};
    }
    add_part(table, run, stmt_block(arena, run), column);
    return column || fail(table, table->rows, "it holds no loop with a further loop inside");
}

static bool find_columns(Table *table)
{
    Arena *arena = table->pass->arena;
    Variation variation = region_variation(arena, table->region);
    const Scope *row = scope_of(arena, table->region->body, table->rows->loop.body);
    Interval *all = &table->columns;
    FOR_EACH (part, table->parts) {
        const Stmt *loop = part->stmt->kind == STMT_FOR ? part->stmt : NULL;
        /* A band would leave nearly all the tiles empty. */
        if (loop && !is_parameter(&variation, loop->loop.lower) && !is_parameter(&variation, loop->loop.upper))
            return fail(table, loop, "both ends of this loop move");
        Interval own = interval_of(&variation, part->column, loop ? scope_in_loop(arena, row, loop) : row);
        if (!own.low || !own.high)
            return fail(table, table->rows, "the range of its columns is not known beforehand");
        all->low = all->low ? fold(arena, OP_MIN, all->low, own.low) : own.low;
        all->high = all->high ? fold(arena, OP_MAX, all->high, own.high) : own.high;
    }
    return true;
}

static bool has_own_variables(const Table *table, const Part *part)
{
    Arena *arena = table->pass->arena;
    SymbolList used = stmt_used(arena, part->stmt), own = stmt_declared(arena, part->stmt),
               declared = stmt_declared(arena, table->rows->loop.body), assigned = stmt_assigned(arena, table->rows);
    FOR_EACH (symbol, used)
        if (!symbols_contain(own, *symbol) &&
            (symbols_contain(declared, *symbol) || (!(*symbol)->rank && symbols_contain(assigned, *symbol))))
            return fail(table, table->rows, arena_format(arena, "`%s` would pass between tiles", (*symbol)->name));
    return true;
}

static bool stays_in_order(const Table *table, const Part *first, const Part *second, Operator rows)
{
    Pass *pass = table->pass;
    const Access *access =
        conflict_further_back(pass->analyzer, table->region, table->rows, rows,
                              (Placed){first->accesses, &first->column}, (Placed){second->accesses, &second->column});
    return !access || fail(table, access->stmt,
                           arena_format(pass->arena, "`%s` is %s here, and %s later in a column further left",
                                        expr_text(pass->arena, access->element), access->write ? "written" : "read",
                                        access->write ? "used" : "written"));
}

static bool check_dependences(const Table *table)
{
    int accesses = 0;
    FOR_EACH (part, table->parts) {
        if (!has_own_variables(table, part))
            return false;
        accesses += part->accesses.count;
    }
    if (accesses > MOST_ACCESSES)
        return fail(table, table->rows, "it has too many subscripts to compare");
    FOR_EACH (first, table->parts)
        FOR_EACH (second, table->parts)
            if (!stays_in_order(table, first, second, OP_LESS) ||
                (first < second && !stays_in_order(table, first, second, OP_EQUAL)))
                return false;
    return true;
}

static bool read_table(Table *table)
{
    for (int lead = 0;; lead++) {
        Table tried = *table;
        if (!find_parts(&tried, lead) || !find_columns(&tried))
            return false;
        if (check_dependences(&tried)) {
            *table = tried;
            return true;
        }
        /* Such a statement may fill the diagonal, which lies just outside the loop. */
        if (lead || tried.parts.items[0].stmt->kind == STMT_FOR)
            return false;
    }
}

static const Stmt *one_tile(const Table *table, const Expr *top, int height, const Expr *from, int width)
{
    Arena *arena = table->pass->arena;
    const Stmt *rows = table->rows;
    const Expr *to = fold_constant(arena, OP_ADD, from, width);
    StmtList body = {0};
    FOR_EACH (part, table->parts) {
        const Expr *inside =
            fold(arena, OP_AND, fold(arena, OP_LESS_EQUAL, from, part->column), fold(arena, OP_LESS, part->column, to));
        PUSH(arena, body,
             part->stmt->kind == STMT_FOR ? clamped_loop(arena, part->stmt, from, to)
                                          : stmt_if(arena, rows->location, inside, part->stmt, NULL));
    }
    const Expr *bottom = expr_binary(arena, OP_MIN, fold_constant(arena, OP_ADD, top, height), rows->loop.upper);
    return stmt_for(arena, rows->location, rows->loop.iterator, top, bottom, 1, stmt_block(arena, body));
}

static const Stmt *all_waves(const Table *table, int height, int width, const Symbol *band_iterator)
{
    Arena *arena = table->pass->arena;
    const Stmt *rows = table->rows;
    const Symbol *wave_iterator = derived_iterator(arena, rows, "wave");
    const Expr *wave = expr_variable(arena, wave_iterator), *band = expr_variable(arena, band_iterator);
    const Expr *zero = expr_index(arena, 0),
               *bands = parts_in(arena, loop_trips(arena, rows), expr_index(arena, height));
    const Expr *last_tile =
        fold_constant(arena, OP_DIVIDE, fold(arena, OP_SUBTRACT, table->columns.high, table->columns.low), width);
    const Expr *top = fold(arena, OP_ADD, rows->loop.lower, fold_constant(arena, OP_MULTIPLY, band, height));
    const Expr *from = fold(arena, OP_ADD, table->columns.low,
                            fold_constant(arena, OP_MULTIPLY, fold(arena, OP_SUBTRACT, wave, band), width));
    const Stmt *one_wave = stmt_for(arena, rows->location, band_iterator,
                                    fold(arena, OP_MAX, zero, fold(arena, OP_SUBTRACT, wave, last_tile)),
                                    fold(arena, OP_MIN, bands, fold_constant(arena, OP_ADD, wave, 1)), 1,
                                    one_tile(table, top, height, from, width));
    return stmt_for(arena, rows->location, wave_iterator, zero, fold(arena, OP_ADD, bands, last_tile), 1, one_wave);
}

static const Expr *is_near(Arena *arena, const Expr *column)
{
    return fold(arena, OP_AND, fold_constant(arena, OP_GREATER, column, -FARTHEST_COLUMN),
                fold_constant(arena, OP_LESS, column, FARTHEST_COLUMN));
}

const Region *tile_in_waves(Pass *pass, const Region *region, const Symbol *iterator, int height, int width,
                            const Symbol **bands)
{
    Arena *arena = pass->arena;
    Table table = {pass, region, .rows = find_loop_around_sums(pass, region, iterator)};
    const Stmt *rows = table.rows;
    if (!rows || !has_plain_bounds(&table, rows) || !read_table(&table))
        return NULL;
    if (height < 1 || height > LONGEST_SIDE || width < 1 || width > LONGEST_SIDE)
        return refuse(pass, rows->location, "cannot tile loop `%s` in waves: the sides of a tile are from 1 to %d",
                      iterator->label, LONGEST_SIDE);
    const Expr *near = fold(arena, OP_AND, is_near(arena, table.columns.low), is_near(arena, table.columns.high));
    if (estimate(pass->analyzer, near) != 1)
        return refuse(pass, rows->location, "cannot tile loop `%s` in waves: its columns must lie within %d of 0",
                      iterator->label, FARTHEST_COLUMN);
    *bands = derived_iterator(arena, rows, "band");
    Region *result =
        region_replace(pass, region, rows, if_loop_runs(arena, rows, all_waves(&table, height, width, *bands)));
    add_assumption(arena, result, near);
    return result;
}
