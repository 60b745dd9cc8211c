/* A loop over a small window, or over a point's coordinates, becomes a copy of its body for each iteration. The loop
 * around it is then innermost, and its subscripts and tests differ by constants. */
#include "ast/passes/transform.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_TRIPS = 16, MOST_STATEMENTS = 192 };

static bool count_statement(const Stmt *stmt, void *data)
{
    *(long *)data += stmt->kind != STMT_BLOCK;
    return true;
}

const Region *unroll_loop(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    if (!loop || !require_full_count(pass, loop))
        return NULL;
    const char *failure = arena_format(arena, "cannot unroll loop `%s`", iterator->label);
    const Expr *lower = loop->loop.lower;
    long span = 0, step = loop->loop.step, size = 0;
    if (stmt_loops(arena, loop->loop.body).count)
        return refuse(pass, loop->location, "%s: it holds another loop", failure);
    if (!constant_difference(arena, loop->loop.upper, lower, &span) || expr_uses_any(lower, stmt_changed(arena, loop)))
        return refuse(pass, loop->location, "%s: the number of its iterations is not a constant", failure);
    long trips = span > 0 ? (span - 1) / step + 1 : 0;
    stmt_visit(loop->loop.body, count_statement, &size);
    if (trips > MOST_TRIPS || trips * size > MOST_STATEMENTS)
        return refuse(pass, loop->location, "%s: it would make more than %d copies or %d statements", failure,
                      MOST_TRIPS, MOST_STATEMENTS);

    StmtList statements = {0};
    for (long trip = 0; trip < trips; trip++) {
        const Stmt *copy = stmt_replace_expr(arena, stmt_clone(arena, loop->loop.body), expr_variable(arena, iterator),
                                             fold_constant(arena, OP_ADD, lower, trip * step));
        stmts_splice(arena, &statements, simplify_stmt(arena, copy));
    }
    return region_replace(pass, region, loop, stmt_block(arena, statements));
}
