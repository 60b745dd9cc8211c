#include "ast/passes/narrowing.h"

#include "ast/analysis/small_integers.h"
#include "ast/walk.h"

typedef struct {
    Scalar scalar;
    SymbolList wide, narrow; /* the variables that the loop declares, before and after */
} Narrowing;

static const Expr *narrow_variable(Arena *arena, const Narrowing *narrowing, const Expr *expr)
{
    for (int k = 0; k < narrowing->wide.count; k++)
        if (narrowing->wide.items[k] == expr->symbol)
            return expr_variable(arena, narrowing->narrow.items[k]);
    return expr;
}

/* Subscripts keep their arithmetic. */
static const Expr *widen_again(Arena *arena, const Expr *expr, void *data)
{
    return expr->kind == EXPR_VARIABLE ? expr_cast(arena, expr->type.scalar, narrow_variable(arena, data, expr)) : expr;
}

static const Expr *narrow_value(Arena *arena, const Expr *expr, void *data)
{
    const Narrowing *narrowing = data;
    Scalar scalar = expr->type.scalar == TYPE_I32 ? narrowing->scalar : expr->type.scalar;
    if (expr->kind == EXPR_CONSTANT)
        return expr_integer(arena, scalar, expr->integer);
    if (expr->kind == EXPR_VARIABLE)
        return narrow_variable(arena, narrowing, expr);
    if (expr->kind == EXPR_ELEMENT)
        return expr_rewrite(arena, expr, widen_again, data);
    const Expr **operands = NEW_ARRAY(arena, const Expr *, expr->count);
    for (int k = 0; k < expr->count; k++)
        operands[k] = narrow_value(arena, expr->operands[k], data);
    return expr_is(expr, OP_CAST) || expr_is(expr, OP_EXACT_CAST)
               ? expr_cast(arena, scalar, operands[0])
               : expr_operation(arena, expr->op, scalar_type(scalar), expr->count, operands);
}

static const Stmt *narrow_declaration(Arena *arena, const Stmt *stmt, void *data)
{
    if (stmt->kind != STMT_DECLARE)
        return stmt;
    const Expr *variable = narrow_variable(arena, data, expr_variable(arena, stmt->declare.symbol));
    return stmt_declare(arena, stmt->location, variable->symbol, stmt->declare.value);
}

const Stmt *narrowed_loop(Arena *arena, const Stmt *loop)
{
    Narrowing narrowing = {.scalar = loop->loop.schedule.reductions.count ? TYPE_I32 : narrowest_int(arena, loop)};
    if (narrowing.scalar == TYPE_I32)
        return loop;
    SymbolList declared = stmt_declared(arena, loop->loop.body);
    FOR_EACH (symbol, declared) {
        if ((*symbol)->type.scalar != TYPE_I32)
            continue;
        PUSH(arena, narrowing.wide, *symbol);
        PUSH(arena, narrowing.narrow, symbol_new(arena, (*symbol)->name, STORAGE_LOCAL, scalar_type(narrowing.scalar)));
    }
    const Stmt *body = stmt_map_exprs(arena, loop->loop.body, narrow_value, &narrowing);
    return loop_with_body(arena, loop, stmt_rewrite(arena, body, narrow_declaration, &narrowing));
}
