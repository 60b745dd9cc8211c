#include "ast/analysis/reduction.h"

#include "ast/walk.h"

#include <math.h>

/* Whether `value` is `target op something`, in some bracketing that keeps the operator's meaning. */
static bool accumulates(const Expr *value, const Expr *target, Operator op)
{
    if (expr_equal(value, target))
        return true;
    if (op == OP_ADD && expr_is(value, OP_SUBTRACT))
        return accumulates(value->operands[0], target, op);
    if (!expr_is(value, op))
        return false;
    /* `x > top ? x : top` skips a NaN. `top > x ? top : x` starts again after one, so order matters. */
    bool commutes = (op != OP_MIN && op != OP_MAX) || !scalar_is_float(value->type.scalar);
    return accumulates(value->operands[1], target, op) || (commutes && accumulates(value->operands[0], target, op));
}

static bool is_associative(Operator op)
{
    return op == OP_ADD || op == OP_MULTIPLY || op == OP_MIN || op == OP_MAX || op == OP_FMIN || op == OP_FMAX ||
           op == OP_BIT_AND || op == OP_BIT_OR || op == OP_BIT_XOR;
}

typedef struct {
    Reduction reduction;
    int uses, updates;
    bool mixed, moving;
} Survey;

static bool count_use(const Expr *expr, void *data)
{
    Survey *survey = data;
    survey->uses += expr->symbol == survey->reduction.symbol;
    return true;
}

static bool count_update(const Stmt *stmt, void *data)
{
    Survey *survey = data;
    if (stmt->kind != STMT_ASSIGN || stmt->assign.target->symbol != survey->reduction.symbol)
        return true;
    const Expr *target = stmt->assign.target, *value = stmt->assign.value;
    Operator op = value->op == OP_SUBTRACT ? OP_ADD : value->op;
    survey->mixed |= value->kind != EXPR_OPERATION || !is_associative(op) || !accumulates(value, target, op) ||
                     (survey->updates && op != survey->reduction.op);
    survey->moving |= survey->updates && !expr_equal(target, survey->reduction.target);
    survey->reduction.target = target;
    survey->reduction.op = op;
    survey->updates++;
    return true;
}

/* Partial results are folded into an element after the loop, so the loop must be sure to touch it. */
static bool always_updates(const Stmt *loop, const Expr *target)
{
    FOR_EACH (stmt, loop->loop.body->block.statements)
        if ((*stmt)->kind == STMT_ASSIGN && expr_equal((*stmt)->assign.target, target))
            return true;
    return false;
}

bool find_reduction(Arena *arena, const Stmt *loop, const Symbol *symbol, Reduction *reduction)
{
    Survey survey = {.reduction.symbol = symbol};
    stmt_visit_exprs(loop, count_use, &survey);
    stmt_visit(loop, count_update, &survey);
    if (!survey.updates || survey.mixed || survey.uses != 2 * survey.updates)
        return false;

    *reduction = survey.reduction;
    const Expr *target = reduction->target;
    SymbolList changed = stmt_changed(arena, loop);
    for (int k = 0; k < target->count; k++)
        survey.moving |= expr_uses_any(target->operands[k], changed);
    if (symbol->rank && (survey.moving || !always_updates(loop, target)))
        reduction->target = NULL;
    return reduction->target || !symbol->table; /* a private copy is folded back into one block of memory */
}

const Expr *reduction_identity(Arena *arena, const Reduction *reduction)
{
    Scalar scalar = reduction->symbol->type.scalar;
    Operator op = reduction->op;
    if (scalar_is_float(scalar)) {
        double value = op == OP_ADD        ? -0.0
                       : op == OP_MULTIPLY ? 1.0
                       : op == OP_MIN      ? INFINITY
                       : op == OP_MAX      ? -INFINITY
                                           : NAN;
        return expr_real(arena, scalar, value);
    }
    if (op == OP_BIT_AND || (op == OP_MIN && scalar == TYPE_U64))
        return expr_integer(arena, scalar, -1);
    return expr_integer(arena, scalar,
                        op == OP_MIN   ? scalar_maximum(scalar)
                        : op == OP_MAX ? scalar_minimum(scalar)
                                       : op == OP_MULTIPLY);
}

const Expr *reduction_combine(Arena *arena, const Reduction *reduction, const Expr *total, const Expr *partial)
{
    bool total_last = reduction->op == OP_MIN || reduction->op == OP_MAX;
    return expr_binary(arena, reduction->op, total_last ? partial : total, total_last ? total : partial);
}

const Stmt *reduction_redirect(Arena *arena, const Stmt *loop, const Reduction *reduction, const Symbol *partial)
{
    return stmt_replace_expr(arena, loop, reduction->target, expr_variable(arena, partial));
}
