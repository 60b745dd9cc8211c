/* Recognises variables that step evenly through a loop: counters, and the offsets of bumped pointers. It works on the
 * lowered body, where `i++`, `i += 1`, `*p++` and a macro for any of them all look the same. */
#include "ast/import/counting.h"

#include "ast/simplify.h"
#include "ast/walk.h"

enum { MAX_LOOK_BACK = 64 };

static bool has_operator(const Expr *expr, Operator op)
{
    for (int i = 0; i < expr->count; i++)
        if (has_operator(expr->operands[i], op))
            return true;
    return expr_is(expr, op);
}

bool is_invariant(const Lowering *lowering, const Loop *loop, const Expr *expr)
{
    return !expr_uses_any(expr, loop->changed) && (lowering->sketching || !has_operator(expr, OP_UNKNOWN));
}

bool is_natural(const Lowering *lowering, const Expr *expr)
{
    Scalar scalar = expr->type.scalar;
    if (!scalar_is_integer(scalar))
        return scalar == TYPE_BOOL;
    if (expr->kind == EXPR_CONSTANT)
        return expr->integer >= 0 && expr->integer <= scalar_maximum(TYPE_U32);
    if (!scalar_is_signed(scalar) && scalar != TYPE_U64)
        return true;
    if (expr->kind == EXPR_VARIABLE)
        return symbols_contain(lowering->naturals, expr->symbol);
    if (expr_is(expr, OP_CAST))
        return scalar_bytes(scalar) == 8 && is_natural(lowering, expr->operands[0]);
    return expr_is(expr, OP_ADD) && is_natural(lowering, expr->operands[0]) && is_natural(lowering, expr->operands[1]);
}

static bool is_variable(const Expr *expr, const Symbol *symbol)
{
    if (expr_is(expr, OP_CAST) && scalar_bytes(expr->type.scalar) >= scalar_bytes(symbol->type.scalar))
        expr = expr->operands[0];
    return expr->kind == EXPR_VARIABLE && expr->symbol == symbol;
}

const Expr *increment_of(Lowering *lowering, const Stmt *statement, const Symbol *symbol, bool *wraps)
{
    if (statement->kind != STMT_ASSIGN || !is_variable(statement->assign.target, symbol))
        return NULL;
    const Expr *value = statement->assign.value;
    const Expr *sum = expr_is(value, OP_CAST) || expr_is(value, OP_EXACT_CAST) ? value->operands[0] : value;
    if (!scalar_is_integer(sum->type.scalar) || (!expr_is(sum, OP_ADD) && !expr_is(sum, OP_SUBTRACT)))
        return NULL;
    int side = is_variable(sum->operands[0], symbol) ? 0 : 1;
    if (!is_variable(sum->operands[side], symbol) || (side == 1 && expr_is(sum, OP_SUBTRACT)))
        return NULL;

    *wraps |= expr_is(value, OP_CAST) || !scalar_is_signed(sum->type.scalar);
    const Expr *amount = convert(lowering, TYPE_I64, sum->operands[1 - side]);
    return expr_is(sum, OP_ADD) ? amount : combine(lowering, OP_SUBTRACT, expr_index(lowering->arena, 0), amount);
}

bool find_induction(Lowering *lowering, const Loop *loop, const Symbol *symbol, Induction *induction)
{
    *induction = (Induction){.symbol = symbol, .step = expr_index(lowering->arena, 0)};
    if (symbol->rank > 0 || !scalar_is_integer(symbol->type.scalar))
        return false;
    FOR_EACH (statement, loop->body) {
        if (!stmt_uses(*statement, symbol) && (*statement)->kind != STMT_DECLARE)
            continue;
        const Expr *amount = increment_of(lowering, *statement, symbol, &induction->wraps);
        if (amount && is_invariant(lowering, loop, amount) && is_harmless(amount)) {
            induction->step = fold(lowering->arena, OP_ADD, induction->step, amount);
            induction->updates++;
        } else if ((*statement)->kind == STMT_DECLARE
                       ? (*statement)->declare.symbol == symbol
                       : symbols_contain(stmt_changed(lowering->arena, *statement), symbol)) {
            return false;
        }
    }
    return induction->updates > 0;
}

void replace_induction(Lowering *lowering, Loop *loop, const Induction *induction, const Expr *value, bool is_exact)
{
    Arena *arena = lowering->arena;
    const Expr *variable = expr_variable(arena, induction->symbol);
    StmtList body = {0};
    FOR_EACH (statement, loop->body) {
        bool wraps = false;
        const Expr *amount = increment_of(lowering, *statement, induction->symbol, &wraps), *current = value;
        if (amount) {
            value = fold(arena, OP_ADD, value, amount);
            is_exact &= !wraps || induction->updates == 1; /* it may dip below 0 between two updates */
            continue;
        }
        if (variable->type.scalar != TYPE_I64)
            current = expr_operation(arena, is_exact ? OP_EXACT_CAST : OP_CAST, variable->type, 1, &value);
        PUSH(arena, body, stmt_replace_expr(arena, *statement, variable, current));
    }
    loop->body = body;
}

const Expr *starting_value(Lowering *lowering, const Loop *loop, const Symbol *symbol)
{
    Arena *arena = lowering->arena;
    SymbolList changed = loop->changed;
    StmtList before = lowering->statements;
    for (int i = before.count - 1; i >= 0 && i >= before.count - MAX_LOOK_BACK; i--) {
        const Stmt *statement = before.items[i];
        if (statement->kind != STMT_DECLARE && statement->kind != STMT_ASSIGN)
            break;
        bool declares = statement->kind == STMT_DECLARE;
        const Symbol *target = declares ? statement->declare.symbol : target_symbol(statement->assign.target);
        const Expr *value = declares ? statement->declare.value : statement->assign.value;
        if (target == symbol && value && !expr_uses_any(value, changed) && !has_operator(value, OP_UNKNOWN))
            return value;
        if (target == symbol || target->rank > 0)
            break;
        symbols_add(arena, &changed, target);
    }
    return expr_variable(arena, symbol);
}
