#include "ast/analysis/affine.h"

#include "ast/analysis/answers.h"
#include "ast/simplify.h"

#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/local_space.h>
#include <isl/val.h>

/* A chain of `else if` puts all its conditions around its last branch. Past this many, the outer ones are left out. */
enum { MOST_CONDITIONS = 32 };

enum { MOST_PIECES = 40 };

Model model_of(Analyzer *analyzer, const Region *region)
{
    return (Model){analyzer, region_variation(analyzer->arena, region)};
}

static void renew_allowance(const Model *model)
{
    isl_ctx_reset_error(model->analyzer->isl);
    isl_ctx_reset_operations(model->analyzer->isl);
}

Visit visit_of(Model *model, const Scope *scope)
{
    renew_allowance(model);
    StmtList loops = scope_loops(model->analyzer->arena, scope);
    return (Visit){scope, loops, 0, loops.count};
}

static isl_set *universe(const Model *model, const Visit *visit)
{
    return isl_set_universe(isl_space_set_alloc(model->analyzer->isl, 0, (unsigned)visit->dimensions));
}

static isl_pw_aff *constant(const Model *model, const Visit *visit, long value)
{
    return isl_pw_aff_val_on_domain(universe(model, visit), isl_val_int_from_si(model->analyzer->isl, value));
}

static isl_pw_aff *parameter(Model *model, const Visit *visit, const Expr *expr)
{
    Analyzer *analyzer = model->analyzer;
    int number = 0;
    while (number < analyzer->parameters.count && !expr_equal(analyzer->parameters.items[number], expr))
        number++;
    if (number == analyzer->parameters.count)
        PUSH(analyzer->arena, analyzer->parameters, expr);
    const char *name = arena_format(analyzer->arena, "p%d", number);
    isl_id *id = isl_id_alloc(analyzer->isl, name, (void *)analyzer->parameters.items[number]);
    return isl_pw_aff_param_on_domain_id(universe(model, visit), id);
}

static isl_set *affine_condition(Model *model, const Visit *visit, const Expr *expr);

static isl_pw_aff *select_value(Model *model, const Visit *visit, const Expr *expr)
{
    isl_set *condition = affine_condition(model, visit, expr->operands[0]);
    isl_pw_aff *then =
        isl_pw_aff_intersect_domain(affine_value(model, visit, expr->operands[1]), isl_set_copy(condition));
    return isl_pw_aff_union_add(then,
                                isl_pw_aff_subtract_domain(affine_value(model, visit, expr->operands[2]), condition));
}

/* `a & 3` is a remainder, and `a ^ 1` is `a + 1 - 2 * (a & 1)`. */
static isl_pw_aff *bitwise_value(Model *model, const Visit *visit, const Expr *expr)
{
    Arena *arena = model->analyzer->arena;
    const Expr *a = expr->operands[0], *b = expr->operands[1];
    if (expr->op == OP_BIT_AND && (expr_is_integer(b, 1) || expr_is_integer(b, 3)))
        return isl_pw_aff_mod_val(affine_value(model, visit, a),
                                  isl_val_int_from_si(model->analyzer->isl, b->integer + 1));
    if (expr->op != OP_BIT_XOR || !expr_is_integer(b, 1))
        return NULL;
    const Expr *even = fold_constant(arena, OP_MULTIPLY, expr_binary(arena, OP_BIT_AND, a, b), 2);
    return affine_value(model, visit, expr_binary(arena, OP_SUBTRACT, expr_binary(arena, OP_ADD, a, b), even));
}

/* Normalization leaves bitwise operations on `int` narrow. Returns the same value computed in TYPE_I64, or NULL. */
static const Expr *widened_parity(Arena *arena, const Expr *expr)
{
    if (expr->type.scalar != TYPE_I32)
        return NULL;
    if (expr->kind == EXPR_CONSTANT)
        return expr_index(arena, expr->integer);
    if (expr_is(expr, OP_EXACT_CAST) && expr->operands[0]->type.scalar == TYPE_I64)
        return expr->operands[0];
    if (expr_is(expr, OP_CAST) && expr->operands[0]->type.scalar == TYPE_BOOL)
        return expr_cast(arena, TYPE_I64, expr->operands[0]);
    if (!expr_is(expr, OP_BIT_AND) && !expr_is(expr, OP_BIT_XOR) && !expr_is(expr, OP_ADD) &&
        !expr_is(expr, OP_SUBTRACT) && !expr_is(expr, OP_REMAINDER))
        return NULL;
    const Expr *a = widened_parity(arena, expr->operands[0]), *b = widened_parity(arena, expr->operands[1]);
    return a && b ? expr_binary(arena, expr->op, a, b) : NULL;
}

static isl_pw_aff *cast_value(Model *model, const Visit *visit, const Expr *operand)
{
    Arena *arena = model->analyzer->arena;
    const Expr *wide = operand->type.scalar == TYPE_BOOL
                           ? expr_select(arena, operand, expr_index(arena, 1), expr_index(arena, 0))
                           : widened_parity(arena, operand);
    return wide ? affine_value(model, visit, wide) : NULL;
}

static isl_pw_aff *operation_value(Model *model, const Visit *visit, const Expr *expr)
{
    if (expr->op == OP_SELECT)
        return select_value(model, visit, expr);
    if (expr->op == OP_NEGATE)
        return isl_pw_aff_neg(affine_value(model, visit, expr->operands[0]));
    if (expr->op == OP_CAST || expr->op == OP_BIT_AND || expr->op == OP_BIT_XOR) {
        if (is_parameter(&model->variation, expr))
            return NULL;
        return expr->op == OP_CAST ? cast_value(model, visit, expr->operands[0]) : bitwise_value(model, visit, expr);
    }
    if (expr->count != 2)
        return NULL;

    const Expr *a = expr->operands[0], *b = expr->operands[1];
    isl_pw_aff *(*combine)(isl_pw_aff *, isl_pw_aff *) = NULL;
    if (expr->op == OP_ADD || expr->op == OP_SUBTRACT)
        combine = expr->op == OP_ADD ? isl_pw_aff_add : isl_pw_aff_sub;
    else if (expr->op == OP_MIN || expr->op == OP_MAX)
        combine = expr->op == OP_MIN ? isl_pw_aff_min : isl_pw_aff_max;
    else if (expr->op == OP_MULTIPLY && (a->kind == EXPR_CONSTANT || b->kind == EXPR_CONSTANT))
        combine = isl_pw_aff_mul;
    else if ((expr->op == OP_DIVIDE || expr->op == OP_REMAINDER) && b->kind == EXPR_CONSTANT && b->integer > 0)
        combine = expr->op == OP_DIVIDE ? isl_pw_aff_tdiv_q : isl_pw_aff_tdiv_r;
    if (!combine)
        return NULL;
    isl_pw_aff *first = affine_value(model, visit, a);
    return first ? combine(first, affine_value(model, visit, b)) : NULL;
}

isl_pw_aff *affine_value(Model *model, const Visit *visit, const Expr *expr)
{
    if (expr->type.scalar != TYPE_I64)
        return NULL;
    if (expr->kind == EXPR_CONSTANT)
        return constant(model, visit, expr->integer);
    for (int k = 0; expr->kind == EXPR_VARIABLE && k < visit->loops.count; k++)
        if (visit->loops.items[k]->loop.iterator == expr->symbol) {
            isl_space *space = isl_space_set_alloc(model->analyzer->isl, 0, (unsigned)visit->dimensions);
            return isl_pw_aff_var_on_domain(isl_local_space_from_space(space), isl_dim_set,
                                            (unsigned)(visit->first + k));
        }
    isl_pw_aff *value = expr->kind == EXPR_OPERATION ? operation_value(model, visit, expr) : NULL;
    return value || !is_parameter(&model->variation, expr) ? value : parameter(model, visit, expr);
}

isl_set *affine_comparison(Operator op, isl_pw_aff *a, isl_pw_aff *b)
{
    static isl_set *(*const COMPARISONS[])(isl_pw_aff *, isl_pw_aff *) = {
        [OP_LESS] = isl_pw_aff_lt_set,    [OP_LESS_EQUAL] = isl_pw_aff_le_set,
        [OP_GREATER] = isl_pw_aff_gt_set, [OP_GREATER_EQUAL] = isl_pw_aff_ge_set,
        [OP_EQUAL] = isl_pw_aff_eq_set,   [OP_NOT_EQUAL] = isl_pw_aff_ne_set};
    return COMPARISONS[op](a, b);
}

/* Exactly where the condition holds, or NULL. */
static isl_set *affine_condition(Model *model, const Visit *visit, const Expr *expr)
{
    isl_set *set = NULL;
    if (expr_is(expr, OP_NOT))
        set = isl_set_complement(affine_condition(model, visit, expr->operands[0]));
    else if (expr_is(expr, OP_AND) || expr_is(expr, OP_OR))
        set = (expr->op == OP_AND ? isl_set_intersect : isl_set_union)(
            affine_condition(model, visit, expr->operands[0]), affine_condition(model, visit, expr->operands[1]));
    else if (expr->kind == EXPR_OPERATION && operator_is_comparison(expr->op))
        set = affine_comparison(expr->op, affine_value(model, visit, expr->operands[0]),
                                affine_value(model, visit, expr->operands[1]));
    if (set || !is_parameter(&model->variation, expr))
        return set;
    return isl_pw_aff_non_zero_set(parameter(model, visit, expr_cast(model->analyzer->arena, TYPE_I64, expr)));
}

static isl_set *constrain(Model *model, const Visit *visit, isl_set *domain, const Expr *condition, bool *exact)
{
    if (expr_is(condition, OP_AND))
        return constrain(model, visit, constrain(model, visit, domain, condition->operands[0], exact),
                         condition->operands[1], exact);
    isl_set *set = affine_condition(model, visit, condition);
    *exact = *exact && set;
    return set ? isl_set_intersect(domain, set) : domain;
}

/* A loop's own condition, which with min and max spelt out stays convex, and keeps what is affine in it. */
static const Expr *bound_condition(Arena *arena, Operator op, const Expr *iterator, const Expr *bound)
{
    if (!expr_is(bound, op == OP_LESS ? OP_MIN : OP_MAX))
        return expr_binary(arena, op, iterator, bound);
    return expr_binary(arena, OP_AND, bound_condition(arena, op, iterator, bound->operands[0]),
                       bound_condition(arena, op, iterator, bound->operands[1]));
}

static isl_set *build_domain(Model *model, const Scope *around, int most_conditions, bool *exact)
{
    Arena *arena = model->analyzer->arena;
    const Visit own = visit_of(model, around), *visit = &own;
    isl_set *domain = universe(model, visit);
    int conditions = 0;
    for (const Scope *scope = visit->scope; scope; scope = scope->parent) {
        if (!scope->loop) {
            if (++conditions <= most_conditions)
                domain = constrain(model, visit, domain, scope->condition, exact);
            else
                *exact = false;
            continue;
        }
        const Expr *iterator = expr_variable(arena, scope->loop->loop.iterator), *lower = scope->loop->loop.lower;
        domain = constrain(model, visit, domain, bound_condition(arena, OP_GREATER_EQUAL, iterator, lower), exact);
        domain =
            constrain(model, visit, domain, bound_condition(arena, OP_LESS, iterator, scope->loop->loop.upper), exact);
        if (scope->loop->loop.step > 1) {
            const Expr *phase =
                fold_constant(arena, OP_REMAINDER, fold(arena, OP_SUBTRACT, iterator, lower), scope->loop->loop.step);
            domain = constrain(model, visit, domain, fold_constant(arena, OP_EQUAL, phase, 0), exact);
        }
    }
    return isl_set_coalesce(domain);
}

/* Conditions with remainders and `!=` split a domain into pieces, and a pair of domains has the square of their number.
 */
static Domain find_domain(Model *model, const Scope *scope)
{
    Domain domain = {.exact = true};
    domain.set = build_domain(model, scope, MOST_CONDITIONS, &domain.exact);
    if (!domain.set || isl_set_n_basic_set(domain.set) > MOST_PIECES) {
        isl_set_free(domain.set);
        domain.set = build_domain(model, scope, 0, &domain.exact);
    }
    return domain;
}

isl_set *affine_domain(Model *model, const Visit *visit, bool *exact)
{
    Domain *kept = kept_domain(model, visit->scope),
           domain = kept && kept->set ? *kept : find_domain(model, visit->scope);
    if (kept)
        *kept = domain;
    *exact = *exact && domain.exact;
    renew_allowance(model);
    isl_set *set =
        isl_set_insert_dims(kept ? isl_set_copy(domain.set) : domain.set, isl_dim_set, 0, (unsigned)visit->first);
    return isl_set_add_dims(set, isl_dim_set, (unsigned)(visit->dimensions - visit->first - visit->loops.count));
}

static const Expr *as_condition(Arena *arena, const Expr *expr)
{
    return expr->type.scalar == TYPE_BOOL ? expr : fold_constant(arena, OP_NOT_EQUAL, expr, 0);
}

static const Expr *combine(Arena *arena, enum isl_ast_expr_op_type type, ExprList operands)
{
    static const Operator OPERATORS[] = {[isl_ast_expr_op_and] = OP_AND,
                                         [isl_ast_expr_op_and_then] = OP_AND,
                                         [isl_ast_expr_op_or] = OP_OR,
                                         [isl_ast_expr_op_or_else] = OP_OR,
                                         [isl_ast_expr_op_max] = OP_MAX,
                                         [isl_ast_expr_op_min] = OP_MIN,
                                         [isl_ast_expr_op_add] = OP_ADD,
                                         [isl_ast_expr_op_sub] = OP_SUBTRACT,
                                         [isl_ast_expr_op_mul] = OP_MULTIPLY,
                                         [isl_ast_expr_op_div] = OP_DIVIDE,
                                         [isl_ast_expr_op_pdiv_q] = OP_DIVIDE,
                                         [isl_ast_expr_op_pdiv_r] = OP_REMAINDER,
                                         [isl_ast_expr_op_zdiv_r] = OP_REMAINDER,
                                         [isl_ast_expr_op_eq] = OP_EQUAL,
                                         [isl_ast_expr_op_le] = OP_LESS_EQUAL,
                                         [isl_ast_expr_op_lt] = OP_LESS,
                                         [isl_ast_expr_op_ge] = OP_GREATER_EQUAL,
                                         [isl_ast_expr_op_gt] = OP_GREATER};
    const Expr *result = operands.items[0];
    if (type == isl_ast_expr_op_minus)
        return fold_constant(arena, OP_MULTIPLY, result, -1);
    if (type == isl_ast_expr_op_cond || type == isl_ast_expr_op_select)
        return expr_select(arena, as_condition(arena, result), operands.items[1], operands.items[2]);
    if (type == isl_ast_expr_op_fdiv_q) {
        const Expr *divisor = operands.items[1];
        const Expr *below = fold(arena, OP_SUBTRACT, result, fold_constant(arena, OP_SUBTRACT, divisor, 1));
        return fold(arena, OP_DIVIDE, expr_select(arena, fold_constant(arena, OP_LESS, result, 0), below, result),
                    divisor);
    }
    if ((int)type < 0 || (int)type >= COUNT_OF(OPERATORS))
        return NULL;
    Operator op = OPERATORS[type];
    for (int k = 1; k < operands.count; k++)
        result = op == OP_AND || op == OP_OR
                     ? fold(arena, op, as_condition(arena, result), as_condition(arena, operands.items[k]))
                     : fold(arena, op, result, operands.items[k]);
    return result;
}

/* Takes `ast`. */
static const Expr *from_isl(Arena *arena, isl_ast_expr *ast)
{
    const Expr *expr = NULL;
    enum isl_ast_expr_type type = isl_ast_expr_get_type(ast);
    if (type == isl_ast_expr_int) {
        isl_val *value = isl_ast_expr_get_val(ast);
        long number = isl_val_get_num_si(value);
        expr = value && isl_val_cmp_si(value, number) == 0 ? expr_index(arena, number) : NULL;
        isl_val_free(value);
    } else if (type == isl_ast_expr_id) {
        isl_id *id = isl_ast_expr_get_id(ast);
        expr = isl_id_get_user(id);
        isl_id_free(id);
    } else if (type == isl_ast_expr_op) {
        ExprList operands = {0};
        int count = isl_ast_expr_op_get_n_arg(ast);
        for (int k = 0; k < count; k++) {
            const Expr *operand = from_isl(arena, isl_ast_expr_op_get_arg(ast, k));
            if (operand)
                PUSH(arena, operands, operand);
        }
        expr = count > 0 && operands.count == count ? combine(arena, isl_ast_expr_op_get_type(ast), operands) : NULL;
    }
    isl_ast_expr_free(ast);
    return expr;
}

const Expr *value_expr(Model *model, isl_pw_aff *value)
{
    value = isl_pw_aff_coalesce(value);
    isl_ast_build *build = isl_ast_build_from_context(isl_set_coalesce(isl_pw_aff_params(isl_pw_aff_copy(value))));
    const Expr *expr = from_isl(model->analyzer->arena, isl_ast_build_expr_from_pw_aff(build, value));
    isl_ast_build_free(build);
    return expr;
}

const Expr *condition_expr(Model *model, isl_set *set)
{
    set = isl_set_coalesce(set);
    isl_ast_build *build = isl_ast_build_from_context(isl_set_universe(isl_set_get_space(set)));
    const Expr *expr = from_isl(model->analyzer->arena, isl_ast_build_expr_from_set(build, set));
    isl_ast_build_free(build);
    return expr ? as_condition(model->analyzer->arena, expr) : NULL;
}
