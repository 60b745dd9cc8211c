/* Loops that share their threads become one loop over all their iterations, from whose number each finds its own. */
#include "ast/passes/lower_host.h"
#include "ast/simplify.h"
#include "ast/walk.h"

static const Stmt *position(Arena *arena, const Stmt *loop, const Expr *number, const Stmt *body)
{
    const Symbol *variable = symbol_new(arena, loop->loop.iterator->name, STORAGE_LOCAL, number->type);
    StmtList statements = {0};
    PUSH(arena, statements,
         stmt_declare(
             arena, loop->location, variable,
             fold(arena, OP_ADD, loop->loop.lower, fold_constant(arena, OP_MULTIPLY, number, loop->loop.step))));
    stmts_splice(arena, &statements, stmt_rename(arena, body, loop->loop.iterator, variable));
    return stmt_block(arena, statements);
}

/* Inner loops are offered first, so a longer chain folds up from its end. */
static const Stmt *collapse(Arena *arena, const Stmt *stmt, void *data)
{
    (void)data;
    const Stmt *inner = stmt->kind == STMT_FOR ? only_inner_loop(stmt) : NULL;
    if (!inner || inner->loop.schedule.spread != SPREAD_THREADS || inner->loop.schedule.grain)
        return stmt;
    const Symbol *both = symbol_copy(arena, stmt->loop.iterator);
    const Expr *number = expr_variable(arena, both),
               *across = fold_constant(arena, OP_MAX, loop_trips(arena, inner), 0);
    const Stmt *body = position(arena, inner, expr_binary(arena, OP_REMAINDER, number, across), inner->loop.body);
    body = position(arena, stmt, expr_binary(arena, OP_DIVIDE, number, across), body);
    const Expr *count = fold(arena, OP_MULTIPLY, fold_constant(arena, OP_MAX, loop_trips(arena, stmt), 0), across);
    Stmt *collapsed = stmt_copy(arena, stmt_for(arena, stmt->location, both, expr_index(arena, 0), count, 1, body));
    collapsed->loop.schedule = stmt->loop.schedule;
    return collapsed;
}

const Stmt *lower_shared_threads(Arena *arena, const Stmt *stmt)
{
    return stmt_rewrite(arena, stmt, collapse, NULL);
}
