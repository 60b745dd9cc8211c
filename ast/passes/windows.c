#include "ast/passes/windows.h"

#include "ast/analysis/access.h"
#include "ast/passes/bands.h"
#include "ast/passes/slice.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { TILE = 256, LANES = 8, VECTORS = 2, COPIES = 4 };

/* The integer of up to 32 bits that the offset was widened from, or NULL. */
static const Expr *narrow_key(const Expr *offset)
{
    const Expr *key = expr_is(offset, OP_CAST) ? offset->operands[0] : NULL;
    return key && scalar_is_integer(key->type.scalar) && scalar_bytes(key->type.scalar) <= 4 ? key : NULL;
}

void add_window(Arena *arena, Windows *windows, const Stmt *loop, Reduction bins)
{
    const Symbol *array = bins.symbol;
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, loop, NULL), array);
    bool narrow = true;
    FOR_EACH (access, accesses)
        narrow = narrow && narrow_key(element_offset(arena, access->element));
    const Symbol *window = symbol_array(arena, arena_format(arena, "%s_window", array->name), STORAGE_SCRATCH,
                                        array->type.scalar, expr_index(arena, windows->count)),
                 *highest = symbol_new(arena, arena_format(arena, "%s_highest", array->name), STORAGE_LOCAL,
                                       scalar_type(narrow ? TYPE_U32 : TYPE_U64));
    PUSH(arena, windows->all, (Window){bins, window, expr_variable(arena, highest)});
}

static const Window *window_of(const Windows *windows, const Expr *expr)
{
    FOR_EACH (window, windows->all)
        if (expr->kind == EXPR_ELEMENT && window->bins.symbol == expr->symbol)
            return window;
    return NULL;
}

static const Expr *into_window(Arena *arena, const Expr *expr, void *data)
{
    const Windows *windows = data;
    const Window *window = window_of(windows, expr);
    return window ? expr_element_at(arena, window->window,
                                    fold_constant(arena, OP_BIT_AND, element_offset(arena, expr), windows->count - 1))
                  : expr;
}

static const Expr *into_variable(Arena *arena, const Expr *expr, void *data)
{
    return window_of(data, expr) ? expr_variable(arena, symbol_new(arena, "bin", STORAGE_LOCAL, expr->type)) : expr;
}

static const Stmt *note_highest(Arena *arena, const Stmt *stmt, void *data)
{
    const Window *window = stmt->kind == STMT_ASSIGN ? window_of(data, stmt->assign.target) : NULL;
    if (!window)
        return stmt;
    Scalar scalar = window->highest->type.scalar;
    const Expr *offset = element_offset(arena, stmt->assign.target);
    offset = expr_cast(arena, scalar, scalar == TYPE_U32 ? narrow_key(offset) : offset);
    StmtList statements = {0};
    PUSH(arena, statements,
         stmt_assign(arena, stmt->location, window->highest, expr_binary(arena, OP_MAX, window->highest, offset)));
    PUSH(arena, statements, stmt);
    return stmt_block(arena, statements);
}

const Stmt *without_bins(Arena *arena, const Windows *windows, const Stmt *loop)
{
    return stmt_rewrite_exprs(arena, stmt_rewrite(arena, loop, note_highest, (void *)windows), into_variable,
                              (void *)windows);
}

/* Notes in lanes cost next to nothing, so a tile's are made in a loop of their own. */
static const Stmt *in_tiles(Arena *arena, const Windows *windows, const Stmt *loop, SymbolList highest)
{
    const Expr *from = expr_variable(arena, derived_iterator(arena, loop, "tile"));
    const Stmt *tile =
        stmt_for(arena, loop->location, loop->loop.iterator, from,
                 fold(arena, OP_MIN, fold_constant(arena, OP_ADD, from, TILE), loop->loop.upper), 1, loop->loop.body);
    StmtList statements = {0};
    PUSH(arena, statements, without_bins(arena, windows, tile));
    const Stmt *notes = stmt_clone(arena, slice_for(arena, stmt_block(arena, statements), highest));
    statements = (StmtList){0};
    stmts_splice(arena, &statements, notes);
    PUSH(arena, statements, stmt_rewrite_exprs(arena, tile, into_window, (void *)windows));
    return stmt_for(arena, loop->location, from->symbol, loop->loop.lower, loop->loop.upper, TILE,
                    stmt_block(arena, statements));
}

const Stmt *in_windows(Arena *arena, const Windows *windows, const Stmt *loop)
{
    SymbolList narrow = {0};
    FOR_EACH (window, windows->all)
        if (window->highest->type.scalar == TYPE_U32)
            PUSH(arena, narrow, window->highest->symbol);
    if (narrow.count == windows->all.count && loop->loop.step == 1 && !stmt_loops(arena, loop->loop.body).count)
        return in_tiles(arena, windows, loop, narrow);
    return stmt_rewrite_exprs(arena, stmt_rewrite(arena, loop, note_highest, (void *)windows), into_window,
                              (void *)windows);
}

const Region *schedule_windows(Pass *pass, const Region *region, const Stmt *loop, bool on_threads)
{
    Arena *arena = pass->arena;
    region = reassociate_across(pass, region, loop->loop.iterator);
    if (region && on_threads)
        region = spread_loop(pass, region, loop->loop.iterator, SPREAD_THREADS, 1, 0);
    StmtList loops = region ? stmt_loops(arena, loop) : (StmtList){0};
    FOR_EACH (each, loops) {
        if (stmt_loops(arena, (*each)->loop.body).count)
            continue;
        const Symbol *iterator = (*each)->loop.iterator;
        bool counts = any_access(stmt_accesses(arena, *each, NULL), true);
        const Region *fast = reassociate_across(pass, region, iterator);
        fast = fast ? use_lanes(pass, fast, iterator, counts ? 1 : LANES, counts ? COPIES : VECTORS) : NULL;
        region = fast ? fast : region;
    }
    return region;
}
