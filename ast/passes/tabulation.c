/* Looks up in tables the costly values that a nest computes again and again. */
#include "ast/analysis/access.h"
#include "ast/passes/factorization.h"
#include "ast/passes/precompute.h"
#include "ast/walk.h"

enum { MOST_TABLES = 12 };

typedef struct {
    Pass *pass;
    Region *region;
    const Symbol *iterator;
    Nest nest;
    ExprList values, results; /* what has a table, and its element */
    double elements;
} Tabulation;

static bool find_call(const Expr *expr, void *data)
{
    *(bool *)data |= expr->kind == EXPR_OPERATION && operator_info(expr->op)->inexact;
    return true;
}

/* NULL unless a table saves work. */
static const Expr *table_element(Tabulation *work, const Expr *expr)
{
    Arena *arena = work->pass->arena;
    const Expr *value = spell_out(arena, work->nest.constants, expr);
    for (int k = 0; k < work->values.count; k++)
        if (expr_equal(work->values.items[k], value))
            return work->results.items[k];

    const char *number = work->values.count ? arena_format(arena, ".%d", work->values.count + 1) : "";
    Wanted wanted = {value, value, "table", arena_format(arena, "table_%s%s", work->iterator->label, number)};
    Region *region = region_copy(work->pass, work->region);
    Precomputed done = precompute(work->pass, region, &work->nest, &wanted);
    if (!done.saves)
        return NULL;
    work->region = region;
    work->elements += done.elements;
    PUSH(arena, work->values, value);
    PUSH(arena, work->results, done.result);
    return done.result;
}

/* Replaces the largest parts that make a call. What is evaluated only under a condition stays. */
static const Expr *look_up_parts(Tabulation *work, const Expr *expr)
{
    bool calls = false;
    expr_visit(expr, find_call, &calls);
    if (!calls || expr->kind != EXPR_OPERATION || !scalar_is_float(expr->type.scalar) ||
        work->values.count == MOST_TABLES)
        return expr;
    const Expr *element = table_element(work, expr);
    if (element || expr->op == OP_SELECT)
        return element ? element : expr;
    const Expr **operands = NEW_ARRAY(work->pass->arena, const Expr *, expr->count);
    for (int k = 0; k < expr->count; k++)
        operands[k] = look_up_parts(work, expr->operands[k]);
    return expr_with_operands(work->pass->arena, expr, operands);
}

static Nest nest_around(Arena *arena, const Region *region, const Symbol *iterator, bool shared)
{
    const Stmt *body = stmt_find_loop(region->body, iterator)->loop.body;
    StmtList loops = scope_loops(arena, scope_of(arena, region->body, body));
    return (Nest){loops, constants_in_scope(arena, loops.items[0], body), .shared = shared};
}

const Region *tabulate_calls(Pass *pass, const Region *region, const Symbol *iterator, bool shared, double *elements)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    Tabulation work = {pass, region_copy(pass, region), iterator, .nest = nest_around(arena, region, iterator, shared)};
    FOR_EACH (stmt, loop->loop.body->block.statements) {
        const Expr *exprs[2];
        int last = stmt_own_exprs(*stmt, exprs) - 1;
        if (last < 0 || ((*stmt)->kind != STMT_ASSIGN && (*stmt)->kind != STMT_DECLARE))
            continue;
        const Expr *value = look_up_parts(&work, exprs[last]);
        if (value == exprs[last])
            continue;
        exprs[last] = value;
        work.region->body = stmt_replace(arena, work.region->body, *stmt, stmt_with_exprs(arena, *stmt, exprs));
    }
    if (!work.values.count)
        return refuse(pass, loop->location, "cannot make tables for loop `%s`: no call in it is known to be repeated",
                      iterator->label);
    work.region->body =
        without_unused_constants(arena, work.region->body, nest_around(arena, work.region, iterator, shared).constants);
    *elements = work.elements;
    return work.region;
}
