#include "ast/analysis/access.h"

#include "ast/walk.h"

const Scope *scope_in_loop(Arena *arena, const Scope *parent, const Stmt *loop)
{
    return arena_copy(arena, &(Scope){parent, loop, NULL}, sizeof(Scope));
}

const Scope *scope_if(Arena *arena, const Scope *parent, const Expr *condition, bool holds)
{
    return arena_copy(arena, &(Scope){parent, NULL, holds ? condition : expr_unary(arena, OP_NOT, condition)},
                      sizeof(Scope));
}

const Scope *scope_of_operand(Arena *arena, const Scope *scope, const Expr *expr, int operand)
{
    bool lazy = expr_is(expr, OP_SELECT) || expr_is(expr, OP_AND) || expr_is(expr, OP_OR);
    if (!lazy || operand == 0 || expr->operands[0]->type.lanes > 1)
        return scope;
    return scope_if(arena, scope, expr->operands[0], operand == 1 && expr->op != OP_OR);
}

const Scope *scope_of(Arena *arena, const Stmt *root, const Stmt *stmt)
{
    StmtList path = stmt_path(arena, root, stmt);
    const Scope *scope = NULL;
    for (int k = 0; k + 1 < path.count; k++) {
        const Stmt *outer = path.items[k];
        if (outer->kind == STMT_FOR)
            scope = scope_in_loop(arena, scope, outer);
        else if (outer->kind == STMT_IF)
            scope = scope_if(arena, scope, outer->branch.condition, path.items[k + 1] == outer->branch.then);
    }
    return scope;
}

StmtList scope_loops(Arena *arena, const Scope *scope)
{
    StmtList loops = scope ? scope_loops(arena, scope->parent) : (StmtList){0};
    if (scope && scope->loop)
        PUSH(arena, loops, scope->loop);
    return loops;
}

typedef struct {
    Arena *arena;
    AccessList accesses;
} Collector;

static void collect_element(Collector *collector, Access access)
{
    if (access.element->symbol->table)
        collect_element(collector,
                        (Access){expr_row_pointer(collector->arena, access.element), false, access.stmt, access.scope});
    PUSH(collector->arena, collector->accesses, access);
}

static void collect_expr(Collector *collector, const Expr *expr, bool write, const Stmt *stmt, const Scope *scope)
{
    for (int k = 0; k < expr->count; k++)
        collect_expr(collector, expr->operands[k], write && k == 0 && expr_is(expr, OP_MASKED), stmt,
                     scope_of_operand(collector->arena, scope, expr, k));
    if (expr->kind == EXPR_ELEMENT)
        collect_element(collector, (Access){expr, write, stmt, scope});
}

static void collect_stmt(Collector *collector, const Stmt *stmt, const Scope *scope)
{
    Arena *arena = collector->arena;
    const Expr *exprs[2];
    for (int k = stmt_own_exprs(stmt, exprs); k-- > 0;)
        collect_expr(collector, exprs[k], stmt->kind == STMT_ASSIGN && k == 0, stmt, scope);

    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            collect_stmt(collector, *inner, scope);
    } else if (stmt->kind == STMT_IF) {
        collect_stmt(collector, stmt->branch.then, scope_if(arena, scope, stmt->branch.condition, true));
        collect_stmt(collector, stmt->branch.otherwise, scope_if(arena, scope, stmt->branch.condition, false));
    } else if (stmt->kind == STMT_FOR) {
        collect_stmt(collector, stmt->loop.body, scope_in_loop(arena, scope, stmt));
    }
}

AccessList stmt_accesses(Arena *arena, const Stmt *stmt, const Scope *scope)
{
    Collector collector = {.arena = arena};
    collect_stmt(&collector, stmt, scope);
    return collector.accesses;
}

AccessList expr_accesses(Arena *arena, Location location, const Expr *expr)
{
    return stmt_accesses(arena, stmt_if(arena, location, expr, NULL, NULL), NULL);
}

AccessList region_accesses(Arena *arena, const Region *region)
{
    StmtList statements = region->prelude;
    stmts_splice(arena, &statements, region->body);
    return stmt_accesses(arena, stmt_block(arena, statements), NULL);
}

AccessList accesses_to(Arena *arena, AccessList accesses, const Symbol *array)
{
    AccessList chosen = {0};
    FOR_EACH (access, accesses)
        if (access->element->symbol == array)
            PUSH(arena, chosen, *access);
    return chosen;
}

bool any_access(AccessList accesses, bool write)
{
    FOR_EACH (access, accesses)
        if (access->write == write)
            return true;
    return false;
}
