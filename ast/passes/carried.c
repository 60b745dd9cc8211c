/* A variable that one iteration leaves to the next ties them together, unless the next can work its value out for
 * itself: by computing it again, as for `previous = x[i]`, or in closed form, as for `t += step`. */
#include "ast/analysis/evolution.h"
#include "ast/analysis/reduction.h"
#include "ast/passes/chain.h"
#include "ast/passes/normalize.h"
#include "ast/passes/transform.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <math.h>

enum { LARGEST_STEP = 1 << 16, MOST_VARIABLES = 32 };

/* What the variable holds when an iteration begins, and after a loop that has run. */
typedef struct {
    const Expr *before, *after;
} Values;

typedef Values (*Rule)(Arena *arena, const Stmt *loop, const Expr *variable, const Expr *next);

static const Expr *is_first(Arena *arena, const Stmt *loop)
{
    return expr_binary(arena, OP_LESS_EQUAL, expr_variable(arena, loop->loop.iterator), loop->loop.lower);
}

static const Expr *steps_taken(Arena *arena, const Stmt *loop)
{
    const Expr *distance = fold(arena, OP_SUBTRACT, expr_variable(arena, loop->loop.iterator), loop->loop.lower);
    return fold_constant(arena, OP_DIVIDE, distance, loop->loop.step);
}

static Values computed_again(Arena *arena, const Stmt *loop, const Expr *variable, const Expr *next)
{
    if (expr_uses(next, variable->symbol))
        return (Values){0};
    const Expr *iterator = expr_variable(arena, loop->loop.iterator);
    const Expr *previous =
        expr_replace(arena, next, iterator, fold_constant(arena, OP_SUBTRACT, iterator, loop->loop.step));
    return (Values){expr_select(arena, is_first(arena, loop), variable, previous),
                    expr_replace(arena, next, iterator, last_iteration(arena, loop))};
}

/* A TYPE_I64 that converts to the same value of the expression's own type, with the sums done there. */
static const Expr *as_index(Arena *arena, const Expr *expr)
{
    if (expr_is(expr, OP_ADD) || expr_is(expr, OP_SUBTRACT))
        return fold(arena, expr->op, as_index(arena, expr->operands[0]), as_index(arena, expr->operands[1]));
    /* Signed sums do not overflow, so they can be followed through a wider type too. */
    if ((expr_is(expr, OP_EXACT_CAST) || expr_is(expr, OP_CAST)) &&
        (expr->operands[0]->type.scalar == TYPE_I32 || expr->operands[0]->type.scalar == TYPE_I64) &&
        (expr->op == OP_EXACT_CAST || scalar_bytes(expr->type.scalar) >= scalar_bytes(expr->operands[0]->type.scalar)))
        return as_index(arena, expr->operands[0]);
    return simplify(arena, expr_cast(arena, TYPE_I64, expr));
}

/* The variable after `count` steps, of which the first is `step`, and each is `growth` more than the one before. */
static const Expr *stepped(Arena *arena, const Expr *variable, const Expr *count, const Expr *step, long growth)
{
    const Expr *pairs = fold(arena, OP_MULTIPLY, count, fold_constant(arena, OP_SUBTRACT, count, 1));
    const Expr *extra = fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_DIVIDE, pairs, 2), growth);
    const Expr *value = fold(arena, OP_ADD, as_index(arena, variable),
                             fold(arena, OP_ADD, fold(arena, OP_MULTIPLY, count, step), extra));
    return variable->type.scalar == TYPE_I32 ? expr_operation(arena, OP_EXACT_CAST, variable->type, 1, &value)
                                             : expr_cast(arena, variable->type.scalar, value);
}

/* Import has taken the plain counters. What is left steps by way of other variables, or by a step that grows. */
static Values counted(Arena *arena, const Stmt *loop, const Expr *variable, const Expr *next)
{
    if (!is_counting(next))
        return (Values){0};
    if (!expr_uses(next, variable->symbol))
        return computed_again(arena, loop, variable, next);
    const Expr *step = fold(arena, OP_SUBTRACT, as_index(arena, next), as_index(arena, variable));
    const Expr *slope = coefficient_of(arena, step, loop->loop.iterator);
    /* The closed form must not overflow. An int's does not, since the int itself does not. */
    bool small = step->kind == EXPR_CONSTANT && step->integer > -LARGEST_STEP && step->integer < LARGEST_STEP;
    if ((variable->type.scalar != TYPE_I32 && !small) || expr_uses(step, variable->symbol) || !slope ||
        slope->kind != EXPR_CONSTANT)
        return (Values){0};
    step = simplify(arena, expr_replace(arena, step, expr_variable(arena, loop->loop.iterator), loop->loop.lower));
    long growth = slope->integer * loop->loop.step;
    return (Values){stepped(arena, variable, steps_taken(arena, loop), step, growth),
                    stepped(arena, variable, loop_trips(arena, loop), step, growth)};
}

static const Expr *summed(Arena *arena, const Expr *next, const Expr *variable, const Expr *count, const Expr *step)
{
    return expr_binary(arena, next->op, variable,
                       expr_binary(arena, OP_MULTIPLY, expr_cast(arena, variable->type.scalar, count), step));
}

static Values multiplied(Arena *arena, const Stmt *loop, const Expr *variable, const Expr *next)
{
    if (!scalar_is_float(variable->type.scalar) || (!expr_is(next, OP_ADD) && !expr_is(next, OP_SUBTRACT)))
        return (Values){0};
    int side = next->op == OP_ADD && !expr_equal(next->operands[0], variable);
    const Expr *step = next->operands[1 - side];
    if (!expr_equal(next->operands[side], variable) || expr_uses(step, variable->symbol) ||
        expr_uses(step, loop->loop.iterator))
        return (Values){0};
    /* No steps of infinity would make a NaN. */
    const Expr *before = summed(arena, next, variable, steps_taken(arena, loop), step);
    bool finite = step->kind == EXPR_CONSTANT && isfinite(step->real);
    return (Values){finite ? before : expr_select(arena, is_first(arena, loop), variable, before),
                    summed(arena, next, variable, loop_trips(arena, loop), step)};
}

/* Gives the loop its own copy of one variable that the rule serves, and puts the variable's last value before `after`,
 * which may be computed from its first. Returns NULL if there is no such variable. */
static const Stmt *free_variable(Arena *arena, const Stmt *loop, Rule rule, StmtList *after)
{
    SymbolList assigned = stmt_assigned(arena, loop), declared = stmt_declared(arena, loop), carried = {0};
    FOR_EACH (symbol, assigned)
        if (!(*symbol)->rank && !symbols_contain(declared, *symbol))
            PUSH(arena, carried, *symbol);
    FOR_EACH (symbol, carried) {
        Reduction reduction;
        if (carried.count > MOST_VARIABLES || find_reduction(arena, loop, *symbol, &reduction))
            continue;
        const Expr *variable = expr_variable(arena, *symbol), *next = value_after_iteration(arena, loop, *symbol);
        Values values = next ? rule(arena, loop, variable, next) : (Values){0};
        if (!values.before)
            continue;
        const Symbol *own = symbol_new(arena, (*symbol)->name, STORAGE_LOCAL, (*symbol)->type);
        StmtList body = {0}, later = *after;
        PUSH(arena, body, stmt_declare(arena, loop->location, own, values.before));
        stmts_splice(arena, &body, stmt_rename(arena, loop->loop.body, *symbol, own));
        *after = (StmtList){0};
        PUSH(arena, *after, if_loop_runs(arena, loop, stmt_assign(arena, loop->location, variable, values.after)));
        stmts_splice(arena, after, stmt_block(arena, later));
        return loop_with_body(arena, loop, stmt_block(arena, body));
    }
    return NULL;
}

static const Stmt *free_variables(Arena *arena, const Stmt *loop, void *data)
{
    StmtList statements = {0}, after = {0};
    for (const Stmt *freed; loop->kind == STMT_FOR && (freed = free_variable(arena, loop, *(Rule *)data, &after));)
        loop = freed;
    if (!after.count)
        return loop;
    PUSH(arena, statements, loop);
    stmts_splice(arena, &statements, stmt_block(arena, after));
    return stmt_block(arena, statements);
}

static const Region *tidied(Pass *pass, const Region *region, const Stmt *body)
{
    return privatize_variables(pass, region_with_body(pass, region, simplify_stmt(pass->arena, body)));
}

const Region *recompute_counters(Pass *pass, const Region *region)
{
    const Stmt *body = stmt_rewrite(pass->arena, region->body, free_variables, (void *)&(Rule){counted});
    if (body == region->body)
        return region;
    /* Tidying first drops the last values that nothing reads, which would hide the first ones. */
    region = tidied(pass, region, body);
    return tidied(pass, region, with_counters_spelt_out(pass->arena, region->body));
}

static const Region *apply_rule(Pass *pass, const Region *region, const Symbol *iterator, Rule rule, const char *lack)
{
    const Stmt *loop = find_loop(pass, region, iterator);
    /* Tidying up goes through all of the region. */
    if (!loop || !require_unscheduled(pass, region->body))
        return NULL;
    const Stmt *freed = free_variables(pass->arena, loop, (void *)&rule);
    if (freed == loop)
        return refuse(pass, loop->location, "loop `%s` carries no variable that %s", iterator->label, lack);
    return tidied(pass, region, stmt_replace(pass->arena, region->body, loop, freed));
}

const Region *recompute_carried(Pass *pass, const Region *region, const Symbol *iterator)
{
    return apply_rule(pass, region, iterator, computed_again, "the next iteration could compute again");
}

const Region *close_sums(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Region *result = apply_rule(pass, region, iterator, multiplied, "grows by a fixed amount");
    return result && require_relaxed(pass, find_loop(pass, region, iterator), "make a product of a sum") ? result
                                                                                                         : NULL;
}
