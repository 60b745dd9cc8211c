#include "ast/analysis/steering.h"

#include "ast/walk.h"

typedef struct {
    Arena *arena;
    SymbolList reached; /* the array, and all that is computed from it */
    bool steers;
} Flow;

static bool follow_values(const Stmt *stmt, void *data)
{
    Flow *flow = data;
    if (stmt->kind == STMT_DECLARE && stmt->declare.value && expr_uses_any(stmt->declare.value, flow->reached))
        symbols_add(flow->arena, &flow->reached, stmt->declare.symbol);
    if (stmt->kind == STMT_ASSIGN && expr_uses_any(stmt->assign.value, flow->reached))
        symbols_add(flow->arena, &flow->reached, target_symbol(stmt->assign.target));
    return true;
}

static bool check_control(const Stmt *stmt, void *data)
{
    Flow *flow = data;
    const Expr *exprs[2];
    bool controls = stmt->kind == STMT_IF || stmt->kind == STMT_FOR;
    for (int k = 0, count = controls ? stmt_own_exprs(stmt, exprs) : 0; k < count; k++)
        flow->steers |= expr_uses_any(exprs[k], flow->reached);
    return true;
}

static bool check_operands(const Expr *expr, void *data)
{
    Flow *flow = data;
    bool guards = expr_is(expr, OP_SELECT) || expr_is(expr, OP_AND) || expr_is(expr, OP_OR);
    bool divides = (expr_is(expr, OP_DIVIDE) || expr_is(expr, OP_REMAINDER)) && !scalar_is_float(expr->type.scalar) &&
                   (expr->operands[1]->kind != EXPR_CONSTANT || expr->operands[1]->integer <= 0);
    for (int k = 0; k < expr->count; k++) {
        if (expr->kind == EXPR_ELEMENT || divides)
            flow->steers |= expr_uses_any(expr->operands[k], flow->reached);
        else if (guards && k > 0 && expr_may_fault(expr->operands[k], (ExprList){0}))
            flow->steers |= expr_uses_any(expr->operands[0], flow->reached);
    }
    return true;
}

bool steers_accesses(Arena *arena, const Region *region, const Symbol *array)
{
    /* Sizes, pointers and the guards all rest on the prelude. */
    if (stmt_uses(stmt_block(arena, region->prelude), array))
        return true;
    Flow flow = {.arena = arena};
    PUSH(arena, flow.reached, array);
    for (int known = 0; known < flow.reached.count;) {
        known = flow.reached.count;
        stmt_visit(region->body, follow_values, &flow);
    }
    stmt_visit(region->body, check_control, &flow);
    stmt_visit_exprs(region->body, check_operands, &flow);
    return flow.steers;
}
