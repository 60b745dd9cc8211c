/* Loops that go over a row one after another leave memory idle while they work from the cache. One of them can fetch
 * what comes next: the arrays of the later loops in this row, and its own and those of the earlier ones in the next.
 * A tile in registers fetches the results of the tile below it, and a short row alone those some way down. */
#include "ast/analysis/access.h"
#include "ast/passes/lower_host.h"
#include "ast/passes/lower_lanes.h"
#include "ast/passes/vectorize.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { ELEMENTS_AHEAD = 256, SHORT_ROW = 256, SHORT_ROWS_AHEAD = 12, ENDS_AHEAD = 2 };

/* Whether the address can be computed anywhere among the rows' statements, and moves along `loop` and with each row. */
static bool is_streamed(Arena *arena, const Stmt *rows, const Stmt *loop, const Access *access)
{
    const Expr *element = access->element, *offset = element_offset(arena, element);
    SymbolList changed = stmt_changed(arena, rows->loop.body);
    return !is_prefetch(access->stmt) && !element->symbol->table && element->symbol->storage != STORAGE_LOCAL &&
           !expr_may_fault(offset, (ExprList){0}) && expr_uses(offset, rows->loop.iterator) &&
           is_contiguous(arena, element, loop->loop.iterator, loop->loop.step, changed) &&
           (!access->write || !loop->loop.schedule.streaming);
}

/* Rows whose bounds are in the data mostly follow each other, and their ends stall the processor's own fetching. */
static ExprList elements_further(Arena *arena, const Stmt *loop)
{
    AccessList accesses = stmt_accesses(arena, loop->loop.body, NULL);
    SymbolList varying = varying_symbols(arena, loop), declared = stmt_declared(arena, loop->loop.body), seen = {0};
    ExprList elements = {0};
    FOR_EACH (access, accesses) {
        const Expr *element = access->element, *offset = element_offset(arena, element);
        if (element->symbol->table || element->symbol->storage != STORAGE_OUTER ||
            symbols_contain(seen, element->symbol) || expr_may_fault(offset, (ExprList){0}) ||
            expr_uses_any(offset, declared) || !is_contiguous(arena, element, loop->loop.iterator, 1, varying))
            continue;
        PUSH(arena, seen, element->symbol);
        PUSH(arena, elements, element_further(arena, element, ELEMENTS_AHEAD));
    }
    return elements;
}

static ExprList elements_of_next_row(Arena *arena, const Stmt *rows, const Stmt *loop)
{
    const Expr *row = expr_variable(arena, rows->loop.iterator);
    ExprList elements = {0};
    SymbolList seen = {0};
    bool later = false, is_tile = stmt_loops(arena, loop->loop.body).count && rows->loop.schedule.copies > 1;
    long ahead = rows->loop.step * (is_tile ? rows->loop.schedule.copies : 1);
    FOR_EACH (other, rows->loop.body->block.statements) {
        AccessList accesses = (*other)->kind == STMT_FOR ? stmt_accesses(arena, *other, NULL) : (AccessList){0};
        FOR_EACH (access, accesses) {
            if (symbols_contain(seen, access->element->symbol) || !is_streamed(arena, rows, *other, access))
                continue;
            PUSH(arena, seen, access->element->symbol);
            const Expr *element = expr_replace(arena, access->element, expr_variable(arena, (*other)->loop.iterator),
                                               expr_variable(arena, loop->loop.iterator));
            if (!later)
                element = expr_replace(arena, element, row, fold_constant(arena, OP_ADD, row, ahead));
            PUSH(arena, elements, simplify(arena, element));
        }
        later = later || *other == loop;
    }
    bool ragged = expr_accesses(arena, loop->location, loop->loop.lower).count ||
                  expr_uses_any(loop->loop.lower, stmt_changed(arena, rows->loop.body));
    if (later && elements.count)
        return elements;
    return ragged ? elements_further(arena, loop) : (ExprList){0};
}

static bool is_short_and_alone(Arena *arena, const Stmt *block, const Stmt *loop)
{
    long length = 0;
    return loop_most_trips(arena, loop, &length) && length <= SHORT_ROW && stmt_loops(arena, block).count == 1;
}

/* The rows are the nearest loop around that does not just go on along the row. */
static ExprList elements_of_later_row(Arena *arena, StmtList around, const Stmt *loop)
{
    AccessList accesses = stmt_accesses(arena, loop, NULL);
    ExprList elements = {0};
    FOR_EACH (access, accesses)
        for (int k = around.count; k-- > 0;) {
            const Stmt *rows = around.items[k];
            if (!is_streamed(arena, rows, loop, access))
                continue;
            const Expr *row = expr_variable(arena, rows->loop.iterator),
                       *later = fold_constant(arena, OP_ADD, row, SHORT_ROWS_AHEAD * rows->loop.step),
                       *element = simplify(arena, expr_replace(arena, access->element, row, later));
            if (!exprs_contain(elements, element))
                PUSH(arena, elements, element);
            break;
        }
    return elements;
}

ExprList elements_ahead(Arena *arena, const Stmt *root, const Stmt *loop)
{
    StmtList around = scope_loops(arena, scope_of(arena, root, loop)), path = stmt_path(arena, root, loop);
    if (!around.count)
        return (ExprList){0};
    ExprList elements = is_short_and_alone(arena, path.items[path.count - 2], loop)
                            ? elements_of_later_row(arena, around, loop)
                            : (ExprList){0};
    return elements.count ? elements : elements_of_next_row(arena, around.items[around.count - 1], loop);
}

bool is_prefetch(const Stmt *stmt)
{
    return stmt->kind == STMT_DECLARE && stmt->declare.value && expr_is(stmt->declare.value, OP_PREFETCH);
}

static const Stmt *prefetch(Arena *arena, Location location, const Expr *element)
{
    return stmt_declare(arena, location, symbol_new(arena, "ahead", STORAGE_LOCAL, element->type),
                        expr_unary(arena, OP_PREFETCH, element));
}

const Stmt *prefetch_row_ends(Arena *arena, const Stmt *rows, const Stmt *loop)
{
    const Expr *row = expr_variable(arena, rows->loop.iterator), *column = expr_variable(arena, loop->loop.iterator),
               *later = fold_constant(arena, OP_ADD, row, ENDS_AHEAD * rows->loop.step),
               *last = fold_constant(arena, OP_ADD, loop->loop.upper, -1);
    ExprList stores = streamable_stores(arena, loop);
    StmtList statements = {0};
    FOR_EACH (store, stores) {
        const Expr *end = simplify(arena, expr_replace(arena, expr_replace(arena, *store, row, later), column, last));
        Type vector = {end->type.scalar, loop->loop.schedule.lanes};
        PUSH(arena, statements, prefetch(arena, loop->location, expr_with_type(arena, end, vector)));
    }
    return stmt_block(arena, statements);
}

static const Stmt *with_prefetches(Arena *arena, const Stmt *root, const Stmt *loop)
{
    ExprList elements = elements_ahead(arena, root, loop);
    StmtList statements = {0};
    FOR_EACH (element, elements)
        PUSH(arena, statements, prefetch(arena, loop->location, *element));
    stmts_splice(arena, &statements, loop->loop.body);
    return loop_with_body(arena, loop, stmt_block(arena, statements));
}

const Stmt *lower_prefetches(Arena *arena, const Stmt *stmt)
{
    StmtList loops = stmt_loops(arena, stmt);
    FOR_EACH (each, loops) {
        if (!(*each)->loop.schedule.prefetching)
            continue;
        const Stmt *loop = stmt_find_loop(stmt, (*each)->loop.iterator);
        stmt = stmt_replace(arena, stmt, loop, with_prefetches(arena, stmt, loop));
    }
    return stmt;
}
