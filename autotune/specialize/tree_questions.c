/* The questions of whet/tree.h about values, dependences and footprints. */
#include "ast/analysis/dependence.h"
#include "ast/analysis/interval.h"
#include "ast/analysis/statement_pairs.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"
#include "autotune/specialize/handles.h"

bool whet_is_invariant(const whet_expression *expression, const whet_loop *loop)
{
    const Stmt *stmt = current_loop(loop);
    return expression && stmt && !expr_uses_any(expression->expr, stmt_changed(loop->variant->arena, stmt));
}

const whet_expression *whet_coefficient(const whet_expression *expression, const whet_expression *variable)
{
    if (!expression || !whet_is_variable(variable) || expression->expr->type.scalar != TYPE_I64)
        return NULL;
    whet_variant *variant = expression->variant;
    return expression_handle(variant, coefficient_of(variant->arena, expression->expr, variable->expr->symbol));
}

long whet_estimate(const whet_expression *expression)
{
    return expression ? estimate(expression->variant->pass.analyzer, expression->expr) : 0;
}

bool whet_conflict(const whet_statement *first, const whet_statement *second)
{
    if (!first || !second)
        return false;
    whet_variant *variant = first->variant;
    return !path_to(first).count || !path_to(second).count ||
           statements_conflict(variant->pass.analyzer, variant->region, first->stmt, second->stmt);
}

static bool is_inside(const whet_statement *statement, const Stmt *loop)
{
    return statement->stmt != loop && stmts_index(path_to(statement), loop) >= 0;
}

whet_distance whet_distance_of(const whet_loop *loop, const whet_statement *first, const whet_statement *second)
{
    const Stmt *stmt = current_loop(loop);
    if (!stmt || !first || !second)
        return (whet_distance){0};
    if (!is_inside(first, stmt) || !is_inside(second, stmt))
        return (whet_distance){.any = true};
    Distance distance =
        statements_distance(loop->variant->pass.analyzer, loop->variant->region, stmt, first->stmt, second->stmt);
    return distance.any && !distance.unbounded ? (whet_distance){true, true, distance.least, distance.most}
                                               : (whet_distance){.any = distance.any};
}

const char *whet_obstacle(const whet_loop *loop)
{
    const Stmt *stmt = current_loop(loop);
    return stmt ? carried_dependence(loop->variant->pass.analyzer, loop->variant->region, stmt, (SymbolList){0})
                      .description
                : NULL;
}

/* What changes in one run of the loop. Intervals take the values of a variable from the statements that set it, so
 * one that has a value on entry gets a statement that leaves that open. */
static Variation loop_variation(Arena *arena, const Stmt *loop)
{
    SymbolList entering = assigned_outside(arena, loop);
    StmtList statements = {0};
    FOR_EACH (symbol, entering)
        if (!(*symbol)->rank)
            PUSH(arena, statements,
                 stmt_assign(arena, loop->location, expr_variable(arena, *symbol), expr_variable(arena, *symbol)));
    PUSH(arena, statements, loop);
    return region_variation(arena, &(Region){.body = stmt_block(arena, statements)});
}

whet_bounds whet_footprint(const whet_loop *loop, const whet_array *array, int dimension)
{
    const Stmt *stmt = current_loop(loop);
    if (!stmt || !array || dimension < 0 || dimension >= array->symbol->rank)
        return (whet_bounds){0};
    whet_variant *variant = loop->variant;
    Arena *arena = variant->arena;
    Variation variation = loop_variation(arena, stmt);
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, stmt, NULL), array->symbol);
    Interval hull = {0};
    FOR_EACH (access, accesses) {
        Interval own = interval_of(&variation, access->element->operands[dimension], access->scope);
        hull = access == accesses.items ? own : interval_hull(arena, hull, own);
    }
    return (whet_bounds){expression_handle(variant, hull.low), expression_handle(variant, hull.high)};
}
