#include "ast/passes/vector_scan.h"

#include "ast/analysis/reduction.h"
#include "ast/analysis/scan.h"
#include "ast/simplify.h"
#include "ast/walk.h"

static bool is_widened(const Vectorizer *vectorizer, const Symbol *variable)
{
    FOR_EACH (widened, vectorizer->widened)
        if (widened->original == variable)
            return true;
    return false;
}

/* The lanes, moved up by `distance`, with the identity below them. Compilers make one shuffle of this. */
static const Expr *shifted(Arena *arena, const Scan *scan, const Expr *vector, int distance)
{
    int count = vector->type.lanes;
    const Expr **lanes = NEW_ARRAY(arena, const Expr *, count);
    for (int lane = 0; lane < count; lane++)
        lanes[lane] =
            lane < distance ? reduction_identity(arena, &scan->total) : expr_lane(arena, vector, lane - distance);
    return expr_operation(arena, OP_VECTOR, vector->type, count, lanes);
}

/* Declares the variable's vectors, and moves the variable itself past all of their iterations. */
static void start_lanes(Vectorizer *vectorizer, const Scan *scan, StmtList *out)
{
    Arena *arena = vectorizer->arena;
    Location location = scan->update->location;
    StmtList term = {0};
    PUSH(arena, term, stmt_declare(arena, location, scan->total.symbol, scan->term));
    PUSH(arena, vectorizer->varying, scan->total.symbol);
    StmtList terms = vectorize_block(vectorizer, stmt_block(arena, term))->block.statements;
    SymbolList starts = widen_variable(vectorizer, scan->variable);
    const Expr *variable = expr_variable(arena, scan->variable);
    for (int copy = 0; copy < starts.count; copy++) {
        const Expr *totals = expr_variable(arena, terms.items[copy]->declare.symbol);
        PUSH(arena, *out, terms.items[copy]);
        for (int distance = 1; distance < vectorizer->lanes; distance *= 2)
            PUSH(arena, *out,
                 stmt_assign(arena, location, totals,
                             reduction_combine(arena, &scan->total, shifted(arena, scan, totals, distance), totals)));
        PUSH(arena, *out,
             stmt_declare(arena, location, starts.items[copy],
                          scan_advance(arena, scan, broadcast(arena, variable, vectorizer->lanes),
                                       shifted(arena, scan, totals, 1))));
        PUSH(arena, *out,
             stmt_assign(arena, location, variable,
                         scan_advance(arena, scan, variable, expr_lane(arena, totals, vectorizer->lanes - 1))));
    }
}

/* For a scan that a later pass has rewritten out of recognition. */
static const Stmt *one_by_one(const Vectorizer *vectorizer, const Stmt *loop)
{
    Arena *arena = vectorizer->arena;
    const Symbol *each = symbol_copy(arena, vectorizer->iterator);
    const Expr *first = expr_variable(arena, vectorizer->iterator);
    const Expr *end = fold_constant(arena, OP_ADD, first, vectorizer->step * vectorizer->lanes * vectorizer->copies);
    return stmt_for(arena, loop->location, each, first, end, vectorizer->step,
                    stmt_rename(arena, loop->loop.body, vectorizer->iterator, each));
}

const Stmt *vectorize_with_scans(Vectorizer *vectorizer, const Stmt *loop)
{
    Arena *arena = vectorizer->arena;
    SymbolList carried = carried_variables(arena, loop);
    StmtList statements = {0};
    FOR_EACH (variable, carried) {
        Scan scan;
        if (is_widened(vectorizer, *variable))
            continue;
        if (!symbols_contain(vectorizer->varying, *variable) || !find_scan(arena, loop, *variable, &scan))
            return one_by_one(vectorizer, loop);
        start_lanes(vectorizer, &scan, &statements);
    }
    stmts_splice(arena, &statements, vectorize_block(vectorizer, loop->loop.body));
    return stmt_block(arena, statements);
}
