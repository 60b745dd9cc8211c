#include "ast/passes/guards.h"

#include "ast/walk.h"

/* The only arm of a guard, and in `*condition` when it runs; or NULL. */
static const Stmt *guarded_arm(Arena *arena, const Stmt *stmt, SymbolList unknown, const Expr **condition)
{
    if (stmt->kind != STMT_IF || expr_uses_any(stmt->branch.condition, unknown) ||
        expr_may_fault(stmt->branch.condition, (ExprList){0}))
        return NULL;
    bool has_then = stmt->branch.then->block.statements.count,
         has_else = stmt->branch.otherwise->block.statements.count;
    *condition = has_then ? stmt->branch.condition : expr_unary(arena, OP_NOT, stmt->branch.condition);
    return has_then == has_else ? NULL : has_then ? stmt->branch.then : stmt->branch.otherwise;
}

static const Stmt *under(Arena *arena, Location location, const Expr *condition, const Stmt *block, SymbolList unknown,
                         StmtList *guards)
{
    const Stmt *only = block->block.statements.count == 1 ? block->block.statements.items[0] : NULL;
    if (only && only->kind == STMT_FOR)
        return loop_with_body(arena, only, under(arena, location, condition, only->loop.body, unknown, guards));
    const Expr *further = NULL;
    const Stmt *arm = only ? guarded_arm(arena, only, unknown, &further) : NULL;
    if (arm)
        return under(arena, location, expr_binary(arena, OP_AND, condition, further), arm, unknown, guards);
    const Stmt *guard = stmt_if(arena, location, condition, block, NULL);
    if (!stmt_loops(arena, block).count)
        PUSH(arena, *guards, guard);
    return guard;
}

const Stmt *sink_guards(Arena *arena, const Stmt *stmt, SymbolList unknown, StmtList *guards)
{
    if (stmt->kind == STMT_FOR)
        return loop_with_body(arena, stmt, sink_guards(arena, stmt->loop.body, unknown, guards));
    if (stmt->kind == STMT_BLOCK) {
        StmtList statements = {0};
        FOR_EACH (inner, stmt->block.statements)
            PUSH(arena, statements, sink_guards(arena, *inner, unknown, guards));
        return stmt_block(arena, statements);
    }
    const Expr *condition = NULL;
    const Stmt *arm = guarded_arm(arena, stmt, unknown, &condition);
    return arm ? under(arena, stmt->location, condition, arm, unknown, guards) : stmt;
}
