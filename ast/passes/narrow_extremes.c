#include "ast/passes/narrow_extremes.h"

#include "ast/analysis/reduction.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <stdlib.h>

/* Far less than lies between the ends of an int, where extremes that nothing moves stay. */
enum { LARGEST_SHIFT = 1 << 20 };

typedef struct {
    const Stmt *loop;
    ReductionList extremes;
    StmtList *before, *after;
} Narrowing;

/* The narrower integer that this is cast from; or NULL. */
static const Expr *before_widening(const Expr *expr)
{
    if ((!expr_is(expr, OP_CAST) && !expr_is(expr, OP_EXACT_CAST)) || expr->type.scalar != TYPE_I64)
        return NULL;
    Scalar from = expr->operands[0]->type.scalar;
    return scalar_is_integer(from) && scalar_fits(from, TYPE_I64) ? expr->operands[0] : NULL;
}

static const Expr *narrow_comparison(Arena *arena, const Expr *expr, void *data)
{
    (void)data;
    if (expr->kind != EXPR_OPERATION || !operator_is_comparison(expr->op))
        return expr;
    const Expr *a = before_widening(expr->operands[0]), *b = before_widening(expr->operands[1]);
    return a && b && type_equal(a->type, b->type) ? expr_binary(arena, expr->op, a, b) : expr;
}

static const Stmt *narrow_note(Arena *arena, const Stmt *stmt, void *data)
{
    const Narrowing *narrowing = data;
    const Expr *value = stmt->kind == STMT_ASSIGN ? stmt->assign.value : NULL;
    if (!value || value->count != 2 || !expr_equal(value->operands[1], stmt->assign.target))
        return stmt;
    const Expr *offset = value->operands[0];
    const Expr *cast = expr_is(offset, OP_ADD) || expr_is(offset, OP_SUBTRACT) ? offset->operands[0] : offset,
               *operand = before_widening(cast);
    long shift = 0;
    bool certain = stmts_index(narrowing->loop->loop.body->block.statements, stmt) >= 0;
    if (!operand || !constant_difference(arena, offset, cast, &shift) || labs(shift) > LARGEST_SHIFT ||
        (!certain && operand->type.scalar != TYPE_I32))
        return stmt;
    FOR_EACH (wide, narrowing->extremes) {
        if (stmt->assign.target->symbol != wide->symbol)
            continue;
        Location location = stmt->location;
        Reduction narrow = {symbol_new(arena, wide->symbol->name, STORAGE_LOCAL, operand->type), .op = wide->op};
        const Expr *own = expr_variable(arena, narrow.symbol),
                   *widened = fold_constant(arena, OP_ADD, expr_cast(arena, TYPE_I64, own), shift);
        PUSH(arena, *narrowing->before,
             stmt_declare(arena, location, narrow.symbol, reduction_identity(arena, &narrow)));
        PUSH(arena, *narrowing->after,
             stmt_assign(arena, location, wide->target, reduction_combine(arena, wide, wide->target, widened)));
        return stmt_assign(arena, location, own, reduction_combine(arena, &narrow, own, operand));
    }
    return stmt;
}

const Stmt *with_narrow_extremes(Arena *arena, const Stmt *loop, ReductionList extremes, StmtList *before,
                                 StmtList *after)
{
    const Stmt *body = stmt_rewrite(arena, loop->loop.body, narrow_note, &(Narrowing){loop, extremes, before, after});
    return loop_with_body(arena, loop, stmt_rewrite_exprs(arena, body, narrow_comparison, NULL));
}
