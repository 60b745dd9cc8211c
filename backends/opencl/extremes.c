/* `best = x < best ? x : best` passes over a NaN in `x`, as fmin does. So the two agree while `best` is a number, and
 * it stays one if it starts as one. */
#include "backends/opencl/extremes.h"

#include "ast/walk.h"
#include "backends/opencl/tree_reduction.h"

#include <math.h>

typedef struct {
    const Symbol *variable;
    bool spoilt;
} Extreme;

static bool is_number(const Expr *value)
{
    return value && value->kind == EXPR_CONSTANT && scalar_is_float(value->type.scalar) && !isnan(value->real);
}

static bool is_update(const Stmt *stmt, const Symbol *variable)
{
    if (stmt->kind != STMT_ASSIGN || target_symbol(stmt->assign.target) != variable)
        return false;
    const Expr *value = stmt->assign.value;
    return (expr_is(value, OP_MIN) || expr_is(value, OP_MAX)) && expr_equal(value->operands[1], stmt->assign.target);
}

/* Partial results and scans are recognised by the form of their updates. */
static bool check_use(const Stmt *stmt, void *data)
{
    Extreme *extreme = data;
    if (stmt->kind == STMT_ASSIGN && target_symbol(stmt->assign.target) == extreme->variable)
        extreme->spoilt |= !is_update(stmt, extreme->variable) && !is_number(stmt->assign.value);
    if (stmt->kind == STMT_FOR)
        extreme->spoilt |= loop_reduces(stmt, extreme->variable) ||
                           (stmt->loop.schedule.spread == SPREAD_SCAN && stmt_uses(stmt, extreme->variable));
    return !extreme->spoilt;
}

static const Stmt *rewrite_update(Arena *arena, const Stmt *stmt, void *data)
{
    if (!is_update(stmt, ((Extreme *)data)->variable))
        return stmt;
    const Expr *value = stmt->assign.value;
    return stmt_assign(
        arena, stmt->location, stmt->assign.target,
        expr_binary(arena, value->op == OP_MIN ? OP_FMIN : OP_FMAX, value->operands[0], value->operands[1]));
}

static const Stmt *rewrite_block(Arena *arena, const Stmt *block, void *data)
{
    (void)data;
    StmtList statements = block->kind == STMT_BLOCK ? block->block.statements : (StmtList){0};
    FOR_EACH (stmt, statements) {
        if ((*stmt)->kind != STMT_DECLARE || !is_number((*stmt)->declare.value))
            continue;
        Extreme extreme = {(*stmt)->declare.symbol, false};
        stmt_visit(block, check_use, &extreme);
        if (!extreme.spoilt)
            block = stmt_rewrite(arena, block, rewrite_update, &extreme);
    }
    return block;
}

const Stmt *use_native_extremes(Arena *arena, const Stmt *body)
{
    return stmt_rewrite(arena, body, rewrite_block, NULL);
}
