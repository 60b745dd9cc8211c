/* A variable that every iteration sets, and that is read after the loop, looks like a dependence. But only the last
 * iteration's value counts, and often that can be computed again once the loop is over. */
#include "ast/passes/definitions.h"
#include "ast/passes/normalize.h"
#include "ast/walk.h"

/* The assignment to the variable that this statement is, under conditions that the loop does not change; or NULL. */
static const Stmt *steady_assignment(const Stmt *stmt, const Symbol *variable, SymbolList changed)
{
    while (stmt->kind == STMT_IF && !expr_uses_any(stmt->branch.condition, changed) &&
           stmt->branch.then->block.statements.count == 1 && !stmt->branch.otherwise->block.statements.count)
        stmt = stmt->branch.then->block.statements.items[0];
    return stmt->kind == STMT_ASSIGN && stmt->assign.target->symbol == variable &&
                   !expr_uses(stmt->assign.value, variable)
               ? stmt
               : NULL;
}

/* Appends to `after` what gives the variable its last value. Returns false if there is no such code. */
static bool recompute(Arena *arena, const Stmt *loop, const Symbol *variable, StmtList *after)
{
    SymbolList changed = stmt_changed(arena, loop);
    const Expr *iterator = expr_variable(arena, loop->loop.iterator);
    const Expr *last = last_iteration(arena, loop);
    StmtList statements = {0};
    bool defined = false;
    FOR_EACH (stmt, loop->loop.body->block.statements) {
        if (!symbols_contain(stmt_assigned(arena, *stmt), variable)) {
            if (!defined && stmt_uses(*stmt, variable))
                return false;
            continue;
        }
        const Stmt *assignment = steady_assignment(*stmt, variable, changed);
        const Expr *value = assignment ? with_definitions(arena, loop, assignment, assignment->assign.value) : NULL;
        value = value ? expr_replace(arena, value, iterator, last) : NULL;
        if (!value || expr_uses_any(value, changed))
            return false;
        defined = defined || assignment == *stmt;
        PUSH(arena, statements,
             stmt_replace(arena, *stmt, assignment,
                          stmt_assign(arena, assignment->location, assignment->assign.target, value)));
    }
    stmts_splice(arena, after, stmt_block(arena, statements));
    return true;
}

static const Stmt *sink_from_loop(Arena *arena, const Stmt *loop, void *data)
{
    (void)data;
    if (loop->kind != STMT_FOR)
        return loop;
    SymbolList assigned = stmt_assigned(arena, loop), declared = stmt_declared(arena, loop);
    StmtList statements = {0}, after = {0};
    const Stmt *body = loop->loop.body;
    FOR_EACH (variable, assigned) {
        if ((*variable)->rank || symbols_contain(declared, *variable) || !recompute(arena, loop, *variable, &after))
            continue;
        const Symbol *own = symbol_new(arena, (*variable)->name, STORAGE_LOCAL, (*variable)->type);
        PUSH(arena, statements, stmt_declare(arena, loop->location, own, NULL));
        body = stmt_rename(arena, body, *variable, own);
    }
    if (!after.count)
        return loop;
    stmts_splice(arena, &statements, body);
    StmtList result = {0};
    PUSH(arena, result, loop_with_body(arena, loop, stmt_block(arena, statements)));
    FOR_EACH (stmt, after)
        PUSH(arena, result, if_loop_runs(arena, loop, *stmt));
    return stmt_block(arena, result);
}

const Region *sink_last_values(Pass *pass, const Region *region)
{
    const Stmt *body = stmt_rewrite(pass->arena, region->body, sink_from_loop, NULL);
    return body == region->body ? region : privatize_variables(pass, region_with_body(pass, region, body));
}
