#include "ast/analysis/rounding.h"

#include "ast/walk.h"

typedef struct {
    Location statement, conversion, comparison;
} Findings;

static bool inspect_expr(const Expr *expr, void *data)
{
    Findings *findings = data;
    if (expr->kind != EXPR_OPERATION || !expr->count || !scalar_is_float(expr->operands[0]->type.scalar))
        return true;
    if (scalar_is_integer(expr->type.scalar))
        findings->conversion = findings->statement;
    else if (operator_is_comparison(expr->op))
        findings->comparison = findings->statement;
    return true;
}

static bool inspect_stmt(const Stmt *stmt, void *data)
{
    const Expr *exprs[2];
    ((Findings *)data)->statement = stmt->location;
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        expr_visit(exprs[k], inspect_expr, data);
    return true;
}

/* With other roundings, a loop that waits for floats to settle might never end. */
static bool find_float_exit(const Stmt *stmt, void *data)
{
    if (stmt->kind != STMT_FOR || !expr_is_integer(stmt->loop.upper, ENDLESS))
        return true;
    Findings inside = {0};
    stmt_visit(stmt, inspect_stmt, &inside);
    if (inside.comparison.line)
        *(Location *)data = stmt->location;
    return false;
}

Remark floats_decide_integers(Arena *arena, const Program *program, RegionList regions)
{
    Findings findings = {0};
    Location loop = {0};
    bool integer_results = false;
    FOR_EACH (region, regions) {
        stmt_visit((*region)->body, inspect_stmt, &findings);
        stmt_visit((*region)->body, find_float_exit, &loop);
        SymbolList assigned = stmt_assigned(arena, (*region)->body);
        FOR_EACH (symbol, assigned)
            integer_results |= (*symbol)->storage == STORAGE_OUTER && scalar_is_integer((*symbol)->type.scalar);
    }
    if (loop.line)
        return (Remark){loop, "floats decide when this loop ends, so every rounding in the function is kept"};
    Location where = findings.conversion.line                      ? findings.conversion
                     : integer_results && findings.comparison.line ? findings.comparison
                     : program->floats_decide_integers             ? program->location
                                                                   : (Location){0};
    return (Remark){where,
                    where.line ? "floats decide an integer here, so every rounding in the function is kept" : NULL};
}
