/* A few rows run side by side, each some columns behind the one before, so that no point waits for the one just
 * computed. Bands of rows are cut into tiles that lean the same way, and threads take those of one wave together:
 *
 *     | 0 / 1 / 2 / 3 |
 *     | 2 / 3 / 4 / 5 |    each thread keeps to a strip of two tiles
 *     | 4 / 5 / 6 / 7 |
 *
 * A tile is at least as wide as it leans, so it needs nothing from the band above beyond the next tile. */
#include "ast/passes/wavefront.h"

#include "ast/analysis/cost.h"
#include "ast/analysis/distance.h"
#include "ast/analysis/reduction.h"
#include "ast/passes/bands.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_TOGETHER = 16, MOST_HEIGHT = 4096, MOST_ACCESSES = 100 };

/* With less work in a strip of one band, its thread would mostly wait for the others. */
enum { STRIP_OPERATIONS = 50000 };

typedef struct {
    Pass *pass;
    const Stmt *rows, *columns;
    ReductionList reductions;
    long lag, together;
} Wavefront;

static bool give_up(const Wavefront *front, const char *reason)
{
    refuse(front->pass, front->rows->location, "cannot skew loop `%s`: %s", front->rows->loop.iterator->label, reason);
    return false;
}

static bool is_box(const Wavefront *front)
{
    Arena *arena = front->pass->arena;
    const Stmt *rows = front->rows, *columns = front->columns;
    if (!columns || rows->loop.step != 1 || columns->loop.step != 1 || loop_exit_test(columns))
        return false;
    const Expr *bounds = expr_binary(arena, OP_LESS, columns->loop.lower, columns->loop.upper);
    return !expr_uses_any(bounds, stmt_changed(arena, rows)) && !expr_may_fault(bounds, (ExprList){0});
}

static bool find_reductions(Wavefront *front)
{
    Arena *arena = front->pass->arena;
    SymbolList assigned = stmt_assigned(arena, front->rows), declared = stmt_declared(arena, front->rows);
    FOR_EACH (symbol, assigned) {
        Reduction reduction;
        if ((*symbol)->rank || symbols_contain(declared, *symbol))
            continue;
        if (!find_reduction(arena, front->rows, *symbol, &reduction))
            return give_up(front, arena_format(arena, "all points share `%s`", (*symbol)->name));
        if (front->pass->exact && scalar_is_float((*symbol)->type.scalar))
            return give_up(front, arena_format(arena, "`%s` would accumulate in another order", (*symbol)->name));
        PUSH(arena, front->reductions, reduction);
    }
    return true;
}

static bool find_lag(Wavefront *front, const Region *region)
{
    Arena *arena = front->pass->arena;
    const Expr *column = expr_variable(arena, front->columns->loop.iterator);
    Placed placed = placed_accesses(arena, region, front->columns, &column);
    if (placed.accesses.count > MOST_ACCESSES)
        return give_up(front, "it has too many subscripts to compare");
    Distance distance;
    conflict_distances(front->pass->analyzer, region, front->rows, OP_LESS, placed, placed, 1, &distance);
    front->lag = 1 + (distance.least < 0 ? -distance.least : 0);
    return !distance.unbounded || give_up(front, "a row depends on points of others at no fixed distance");
}

/* Returns the region in which the nest is perfect, or NULL after refusing. */
static const Region *find_wavefront(Wavefront *front, const Region *region, const Symbol *iterator)
{
    front->rows = find_unscheduled_loop(front->pass, region, iterator);
    if (!front->rows)
        return NULL;
    StmtList inner = stmt_outer_loops(front->pass->arena, front->rows->loop.body);
    if (inner.count == 1 && !only_inner_loop(front->rows)) {
        region = isolate_loop(front->pass, region, iterator, inner.items[0]->loop.iterator);
        if (!region)
            return NULL;
        front->rows = stmt_find_loop(region->body, iterator);
    }
    front->columns = only_inner_loop(front->rows);
    bool found = is_box(front) ? find_reductions(front) && find_lag(front, region)
                               : give_up(front, "it must hold one loop with fixed bounds, and both steps must be 1");
    return found ? region : NULL;
}

long row_lag(Pass *pass, const Region *region, const Symbol *iterator)
{
    Wavefront front = {.pass = pass};
    return find_wavefront(&front, region, iterator) ? front.lag : 0;
}

/* How far the row lags behind `first`. */
static const Expr *lag_behind(const Wavefront *front, const Expr *row, const Expr *first)
{
    Arena *arena = front->pass->arena;
    return fold_constant(arena, OP_MULTIPLY, fold(arena, OP_SUBTRACT, row, first), front->lag);
}

/* The rows from `group` to `end`, one after another. The bounds are columns of the first. */
static const Stmt *row_by_row(const Wavefront *front, const Expr *group, const Expr *end, const Expr *from,
                              const Expr *to, const char *suffix)
{
    Arena *arena = front->pass->arena;
    const Expr *lag = lag_behind(front, expr_variable(arena, front->rows->loop.iterator), group);
    const Stmt *row =
        clamped_loop(arena, front->columns, fold(arena, OP_SUBTRACT, from, lag), fold(arena, OP_SUBTRACT, to, lag));
    const Stmt *rows = clamped_loop(arena, loop_with_body(arena, front->rows, row), group, end);
    return stmt_if(arena, rows->location, fold(arena, OP_LESS, from, to), labelled_copy(arena, rows, suffix), NULL);
}

static const Stmt *side_by_side(const Wavefront *front, const Expr *group, const Expr *from, const Expr *to)
{
    Arena *arena = front->pass->arena;
    const Symbol *row = front->rows->loop.iterator, *column = front->columns->loop.iterator;
    const Expr *leading = expr_variable(arena, column);
    const Stmt *body =
        stmt_replace_expr(arena, front->columns->loop.body, leading,
                          fold(arena, OP_SUBTRACT, leading, lag_behind(front, expr_variable(arena, row), group)));
    const Stmt *rows = stmt_for(arena, front->rows->location, row, group,
                                fold_constant(arena, OP_ADD, group, front->together), 1, simplify_stmt(arena, body));
    Stmt *columns = stmt_copy(arena, loop_with_body(arena, front->columns, rows));
    columns->loop.lower = fold_constant(arena, OP_ADD, columns->loop.lower, front->lag * (front->together - 1));
    return clamped_loop(arena, columns, from, to);
}

/* `corner` is the tile's first column in its first row. */
static const Stmt *groups_of_tile(const Wavefront *front, const Expr *first, const Expr *end, const Expr *corner,
                                  const Expr *width)
{
    Arena *arena = front->pass->arena;
    const Stmt *rows = front->rows, *columns = front->columns;
    const Symbol *iterator = derived_iterator(arena, rows, "groups");
    const Expr *group = expr_variable(arena, iterator), *next = fold_constant(arena, OP_ADD, group, front->together);
    StmtList body = {0};
    const Expr *from =
        declare_bound(arena, &body, columns, "from", fold(arena, OP_SUBTRACT, corner, lag_behind(front, group, first)));
    const Expr *to = declare_bound(arena, &body, columns, "to", fold(arena, OP_ADD, from, width));

    /* Between these, all the rows of a whole group have a point. */
    const Expr *begun = fold_constant(arena, OP_ADD, columns->loop.lower, front->lag * (front->together - 1));
    begun = fold(arena, OP_MIN, fold(arena, OP_MAX, from, begun), to);
    begun = declare_bound(arena, &body, columns, "begun",
                          expr_select(arena, fold(arena, OP_LESS_EQUAL, next, end), begun, to));
    const Expr *ending = declare_bound(arena, &body, columns, "ending",
                                       fold(arena, OP_MAX, begun, fold(arena, OP_MIN, to, columns->loop.upper)));
    PUSH(arena, body, row_by_row(front, group, fold(arena, OP_MIN, next, end), from, begun, "first"));
    PUSH(arena, body, side_by_side(front, group, begun, ending));
    PUSH(arena, body, row_by_row(front, group, next, ending, to, "last"));
    return stmt_for(arena, rows->location, iterator, expr_binary(arena, OP_MAX, first, rows->loop.lower),
                    expr_binary(arena, OP_MIN, end, rows->loop.upper), front->together, stmt_block(arena, body));
}

static const Stmt *tiles_of_wave(const Wavefront *front, const Expr *wave, const Expr *strips, int height,
                                 const Expr *width)
{
    Arena *arena = front->pass->arena;
    const Stmt *rows = front->rows, *columns = front->columns;
    const Symbol *iterator = derived_iterator(arena, rows, "strip");
    const Expr *strip = expr_variable(arena, iterator);
    const Expr *band = fold(arena, OP_SUBTRACT, fold_constant(arena, OP_DIVIDE, wave, 2), strip);
    const Expr *tile =
        fold(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, strip, 2), fold_constant(arena, OP_REMAINDER, wave, 2));
    StmtList body = {0};
    const Expr *first =
        declare_bound(arena, &body, rows, "top",
                      fold(arena, OP_ADD, rows->loop.lower, fold_constant(arena, OP_MULTIPLY, band, height)));
    const Expr *end = declare_bound(arena, &body, rows, "bottom",
                                    fold(arena, OP_MIN, fold_constant(arena, OP_ADD, first, height), rows->loop.upper));
    const Expr *corner = declare_bound(arena, &body, columns, "corner",
                                       fold(arena, OP_ADD, columns->loop.lower, fold(arena, OP_MULTIPLY, tile, width)));
    PUSH(arena, body, groups_of_tile(front, first, end, corner, width));
    Stmt *loop = stmt_copy(arena, band_loop(arena, rows->location, iterator, strips, 1, body));
    loop->loop.schedule.reductions = front->reductions;
    return loop;
}

/* No more than have work enough, or than there are bands to keep them all busy. */
static const Expr *strip_count(const Wavefront *front, const Region *region, int height, int each, const Expr *bands)
{
    Pass *pass = front->pass;
    Arena *arena = pass->arena;
    const Expr *band =
        fold_constant(arena, OP_MULTIPLY, typical_operations(pass->analyzer, region, front->columns), height);
    const Expr *most = fold(arena, OP_MIN, fold_constant(arena, OP_DIVIDE, band, STRIP_OPERATIONS), bands);
    return fold(arena, OP_MIN, band_count(pass, fold(arena, OP_MULTIPLY, band, bands), each),
                fold_constant(arena, OP_MAX, most, 1));
}

const Region *skew_rows(Pass *pass, const Region *region, const Symbol *iterator, int together, int height, int strips)
{
    Arena *arena = pass->arena;
    Wavefront front = {.pass = pass, .together = together};
    region = find_wavefront(&front, region, iterator);
    if (!region)
        return NULL;
    const Stmt *rows = front.rows, *columns = front.columns;
    if (together < 1 || together > MOST_TOGETHER || height < 1 || height > MOST_HEIGHT || strips < 1)
        return refuse(pass, rows->location,
                      "cannot skew loop `%s`: it takes 1 to %d rows together, and 1 to %d in a band", iterator->label,
                      MOST_TOGETHER, MOST_HEIGHT);

    StmtList statements = {0};
    const Expr *bands = declare_bound(arena, &statements, rows, "bands",
                                      parts_in(arena, loop_trips(arena, rows), expr_index(arena, height)));
    const Expr *count =
        declare_bound(arena, &statements, columns, "strips", strip_count(&front, region, height, strips, bands));
    const Expr *extent = fold_constant(arena, OP_ADD, loop_trips(arena, columns), front.lag * (height - 1));
    const Expr *width =
        declare_bound(arena, &statements, columns, "width",
                      fold_constant(arena, OP_MAX, parts_in(arena, extent, fold_constant(arena, OP_MULTIPLY, count, 2)),
                                    front.lag * height));
    const Symbol *wave = derived_iterator(arena, rows, "wave");
    const Expr *waves =
        fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_SUBTRACT, fold(arena, OP_ADD, bands, count), 1), 2);
    PUSH(arena, statements,
         stmt_for(arena, rows->location, wave, expr_index(arena, 0), waves, 1,
                  tiles_of_wave(&front, expr_variable(arena, wave), count, height, width)));
    return region_replace(pass, region, rows,
                          if_loop_runs(arena, rows, if_loop_runs(arena, columns, stmt_block(arena, statements))));
}
