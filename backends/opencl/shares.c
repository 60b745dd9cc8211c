#include "backends/opencl/shares.h"

#include "ast/simplify.h"
#include "ast/walk.h"
#include "backends/opencl/group_scan.h"

enum { MOST_UNROLLED = 32 };

static bool has_lockstep(const Stmt *loop)
{
    return loop->loop.schedule.lanes > 1 || loop->loop.schedule.copies > 1;
}

static int items_along(const Stmt *inner)
{
    return inner->loop.schedule.grain > 1 ? inner->loop.schedule.grain : 1;
}

static bool is_plane(const Stmt *loop, int items)
{
    const Stmt *inner = only_inner_loop(loop);
    return inner && loop->loop.schedule.spread == SPREAD_ITEMS && inner->loop.schedule.spread == SPREAD_ITEMS &&
           !has_spread_loop(inner->loop.body) && !has_lockstep(loop) && items % items_along(inner) == 0 &&
           !loop->loop.schedule.reductions.count && !inner->loop.schedule.reductions.count;
}

bool can_share_in_group(Pass *pass, const Stmt *loop, int items)
{
    Spread spread = loop->loop.schedule.spread;
    const char *failure =
        arena_format(pass->arena, "cannot share loop `%s` within a work-group", loop->loop.iterator->name);
    if (spread == SPREAD_SCAN && !scans_of(pass->arena, loop).count)
        return refuse(pass, loop->location, "%s: what it carries is no longer a scan", failure);
    if (spread == SPREAD_GROUPS || spread == SPREAD_TILES)
        return refuse(pass, loop->location, "%s: groups do not nest, unless perfectly", failure);
    if (has_spread_loop(loop->loop.body) && !is_plane(loop, items))
        return refuse(
            pass, loop->location,
            "%s: its work-items nest only in two perfect loops that accumulate nothing, and divide the group evenly",
            failure);
    return true;
}

static const Stmt *share_of_parts(Arena *arena, const Stmt *loop, const Expr *item, int items)
{
    Lockstep parts = loop_parts(arena, loop);
    StmtList work = parts.before;
    PUSH(arena, work, share_of_loop(arena, parts.main, item, items, 0));
    stmts_splice(arena, &work, stmt_block(arena, parts.after));
    if (parts.rest)
        PUSH(arena, work, share_of_loop(arena, parts.rest, item, items, 0));
    return stmt_block(arena, work);
}

/* A step past the end repeats the round's first, and is then taken back. So no branch stands between the loads. */
const Stmt *share_in_rounds(Arena *arena, const Stmt *loop, const Expr *item, int items)
{
    int depth = loop->loop.schedule.depth;
    if (depth < 2 || depth > MOST_UNROLLED || has_lockstep(loop) || stmt_loops(arena, loop->loop.body).count)
        return share_in_group(arena, loop, item, items);
    const Expr *first = expr_variable(arena, loop->loop.iterator);
    SymbolList partials = assigned_outside(arena, loop);
    StmtList round = {0};
    stmts_splice(arena, &round, loop->loop.body);
    for (long step = 1; step < depth; step++) {
        const Expr *counter = fold_constant(arena, OP_ADD, first, step * items * loop->loop.step),
                   *exists = expr_binary(arena, OP_LESS, counter, loop->loop.upper);
        counter = declare_value(arena, &round, first->symbol->name, expr_select(arena, exists, counter, first));
        StmtList corrections = {0};
        FOR_EACH (symbol, partials) {
            const Expr *partial = expr_variable(arena, *symbol),
                       *before = declare_value(arena, &round, "before", partial);
            PUSH(arena, corrections,
                 stmt_assign(arena, loop->location, partial, expr_select(arena, exists, partial, before)));
        }
        stmts_splice(arena, &round, stmt_replace_expr(arena, stmt_clone(arena, loop->loop.body), first, counter));
        stmts_splice(arena, &round, stmt_block(arena, corrections));
    }
    Stmt *share = stmt_copy(arena, share_of_loop(arena, loop_with_body(arena, loop, stmt_block(arena, round)), item,
                                                 (long)items * depth, 0));
    share->loop.schedule.unroll = 1;
    return share;
}

/* How many iterations each work-item has where a loop over a tile is at its longest; 0 if they would differ. */
static long even_rounds(Arena *arena, const Stmt *loop, int items)
{
    long most = 0;
    return !has_lockstep(loop) && loop_most_trips(arena, loop, &most) && most % items == 0 ? most / items : 0;
}

static const Expr *is_longest(Arena *arena, const Stmt *loop, long trips)
{
    return fold(arena, OP_LESS, fold_constant(arena, OP_ADD, loop->loop.lower, (trips - 1) * loop->loop.step),
                loop->loop.upper);
}

static const Stmt *unrolled_share(Arena *arena, const Stmt *loop, const Expr *item, int items, const Stmt *body)
{
    const Symbol *round = symbol_iterator(arena, "round");
    long rounds = even_rounds(arena, loop, items);
    const Expr *number =
        fold(arena, OP_ADD, item, fold_constant(arena, OP_MULTIPLY, expr_variable(arena, round), items));
    body = stmt_replace_expr(
        arena, body, expr_variable(arena, loop->loop.iterator),
        fold(arena, OP_ADD, loop->loop.lower, fold_constant(arena, OP_MULTIPLY, number, loop->loop.step)));
    return counted_loop(arena, expr_variable(arena, round), expr_index(arena, rounds), (int)rounds, body);
}

/* A full tile goes without tests, so that all of a work-item's loads are under way at once. */
const Stmt *share_in_group(Arena *arena, const Stmt *loop, const Expr *item, int items)
{
    if (!has_spread_loop(loop->loop.body))
        return share_of_parts(arena, loop, item, items);
    const Stmt *inner = only_inner_loop(loop);
    int across = items_along(inner), down = items / across;
    const Expr *row = fold_constant(arena, OP_DIVIDE, item, across),
               *column = fold_constant(arena, OP_REMAINDER, item, across);
    const Stmt *any =
        share_of_loop(arena, loop_with_body(arena, loop, share_of_parts(arena, inner, column, across)), row, down, 0);
    long rows = even_rounds(arena, loop, down), columns = even_rounds(arena, inner, across);
    const Expr *has_columns = is_longest(arena, inner, columns * across);
    if (rows < 1 || columns < 1 || rows > MOST_UNROLLED / columns || expr_uses(has_columns, loop->loop.iterator) ||
        expr_may_fault(has_columns, (ExprList){0}))
        return any;
    const Stmt *full =
        unrolled_share(arena, loop, row, down, unrolled_share(arena, inner, column, across, inner->loop.body));
    return stmt_if(arena, loop->location, fold(arena, OP_AND, is_longest(arena, loop, rows * down), has_columns),
                   simplify_stmt(arena, stmt_clone(arena, full)), any);
}
