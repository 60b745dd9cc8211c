#include "ast/passes/normalize.h"

#include "ast/simplify.h"
#include "ast/walk.h"

static const Expr *recognize_extremum(Arena *arena, const Expr *expr, void *data)
{
    (void)data;
    if (!expr_is(expr, OP_SELECT) || expr->operands[0]->kind != EXPR_OPERATION)
        return expr;
    const Expr *test = expr->operands[0], *then = expr->operands[1], *otherwise = expr->operands[2];
    /* For floats, >= differs from > between 0 and -0. */
    bool loose = scalar_is_integer(expr->type.scalar);
    bool less = test->op == OP_LESS || (loose && test->op == OP_LESS_EQUAL);
    if (!less && test->op != OP_GREATER && !(loose && test->op == OP_GREATER_EQUAL))
        return expr;
    if (expr_equal(test->operands[0], then) && expr_equal(test->operands[1], otherwise))
        return expr_binary(arena, less ? OP_MIN : OP_MAX, then, otherwise);
    if (expr_equal(test->operands[1], then) && expr_equal(test->operands[0], otherwise))
        return expr_binary(arena, less ? OP_MAX : OP_MIN, then, otherwise);
    return expr;
}

static const Stmt *only_assignment(const Stmt *block)
{
    StmtList statements = block->block.statements;
    return statements.count == 1 && statements.items[0]->kind == STMT_ASSIGN ? statements.items[0] : NULL;
}

static bool is_index_arithmetic(const Expr *expr)
{
    for (int k = 0; k < expr->count; k++)
        if (!is_index_arithmetic(expr->operands[k]))
            return false;
    return expr->kind != EXPR_ELEMENT && !scalar_is_float(expr->type.scalar);
}

/* Whether it brings an index back into a range, as `x >= w ? w - 1 : x` and `x < 0 ? x + w : x` do. */
static bool corrects_index(const Expr *target, const Expr *value)
{
    const Expr *test = expr_is(value, OP_SELECT) ? value->operands[0] : NULL;
    return test && target->kind == EXPR_VARIABLE && is_index_arithmetic(value) &&
           (expr_is(test, OP_LESS) || expr_is(test, OP_LESS_EQUAL) || expr_is(test, OP_GREATER) ||
            expr_is(test, OP_GREATER_EQUAL)) &&
           (expr_equal(test->operands[0], target) || expr_equal(test->operands[1], target));
}

/* `if (x > top) top = x` is a maximum, and `if (c) y = a; else y = b` one assignment. So is the correction of an index,
 * which can then be substituted. */
static const Stmt *convert_branch(Arena *arena, const Stmt *stmt, void *data)
{
    const Stmt *then = stmt->kind == STMT_IF ? only_assignment(stmt->branch.then) : NULL;
    if (!then)
        return stmt;
    const Stmt *otherwise = only_assignment(stmt->branch.otherwise);
    const Expr *target = then->assign.target;
    const Expr *value =
        expr_select(arena, stmt->branch.condition, then->assign.value, otherwise ? otherwise->assign.value : target);
    value = recognize_extremum(arena, value, data);
    /* An element that was only stored to now and then might be read-only memory, or another thread's. */
    bool sets_only_target =
        otherwise ? expr_equal(target, otherwise->assign.target) : !stmt->branch.otherwise->block.statements.count;
    bool is_plain =
        otherwise ? !expr_contains(value, target) : !expr_is(value, OP_SELECT) && target->kind == EXPR_VARIABLE;
    return sets_only_target && (is_plain || corrects_index(target, value))
               ? stmt_assign(arena, stmt->location, target, value)
               : stmt;
}

/* With no boolean variables, lanes need no variables of masks. */
static const Stmt *booleans_to_integers(Arena *arena, const Stmt *stmt, void *data)
{
    const Symbol *const *pair = (const Symbol *const *)data;
    if (stmt->kind == STMT_DECLARE && stmt->declare.symbol == pair[0])
        return stmt_declare(arena, stmt->location, pair[1],
                            stmt->declare.value ? expr_cast(arena, TYPE_I32, stmt->declare.value) : NULL);
    if (stmt->kind == STMT_ASSIGN && stmt->assign.target->symbol == pair[0])
        return stmt_assign(arena, stmt->location, expr_variable(arena, pair[1]),
                           expr_cast(arena, TYPE_I32, stmt->assign.value));
    return stmt;
}

static const Stmt *without_boolean_variables(Arena *arena, const Stmt *body)
{
    SymbolList declared = stmt_declared(arena, body);
    FOR_EACH (symbol, declared) {
        if ((*symbol)->type.scalar != TYPE_BOOL)
            continue;
        const Symbol *pair[] = {*symbol, symbol_new(arena, (*symbol)->name, STORAGE_LOCAL, scalar_type(TYPE_I32))};
        const Expr *truth = fold_constant(arena, OP_NOT_EQUAL, expr_variable(arena, pair[1]), 0);
        body = stmt_replace_expr(arena, stmt_rewrite(arena, body, booleans_to_integers, (void *)pair),
                                 expr_variable(arena, *symbol), truth);
    }
    return body;
}

/* Each size that is read early may show that an inner loop runs, and each pointer leads to more of them. */
static const Region *expose_indices(Pass *pass, const Region *region)
{
    for (const Region *before = NULL; region != before;) {
        before = widen_indices(pass, propagate_indices(pass, region));
        region = fix_rows(pass, read_early(pass, before));
    }
    return region;
}

const Region *normalize(Pass *pass, const Region *region)
{
    Arena *arena = pass->arena;
    const Stmt *body = simplify_stmt(arena, without_boolean_variables(arena, region->body));
    body = stmt_rewrite_exprs(arena, body, recognize_extremum, NULL);
    region = region_with_body(pass, region, stmt_rewrite(arena, body, convert_branch, NULL));
    region = privatize_variables(pass, close_toggles(pass, region));
    region = expose_indices(pass, recompute_counters(pass, region));
    region = privatize_arrays(pass, region_with_body(pass, region, simplify_stmt(arena, region->body)));
    region = sink_last_values(pass, region);
    region = region_with_body(pass, region, simplify_stmt(arena, region->body));
    return recover_rows(pass, region_without_unused(pass, region));
}
