/* Distribution down to a subexpression. Each operand gets a copy of the nest with only what it rests on, and a
 * temporary of its own type, so the results keep their bits. */
#include "ast/analysis/dependence.h"
#include "ast/analysis/interval.h"
#include "ast/passes/slice.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    Arena *arena;
    StmtList loops;  /* the perfect nest */
    StmtList before; /* what a point does before its store */
    const Stmt *store;
} Nest;

static const Stmt *point_ending_in(const Nest *nest, const Expr *target, const Expr *value)
{
    Arena *arena = nest->arena;
    const Stmt *last = stmt_assign(arena, nest->store->location, target, value);
    StmtList statements = {0};
    stmts_splice(arena, &statements, slice_for(arena, stmt_block(arena, nest->before), stmt_used(arena, last)));
    PUSH(arena, statements, last);
    return stmt_block(arena, statements);
}

/* Whether there is more to it than copying an element, or than arithmetic on variables that stay the same. */
static bool is_work(const Nest *nest, const Expr *operand)
{
    const Stmt *point = point_ending_in(nest, nest->store->assign.target, operand);
    int reads = 0;
    AccessList accesses = stmt_accesses(nest->arena, point, NULL);
    FOR_EACH (access, accesses)
        reads += !access->write;
    return reads > 0 && (operand->kind == EXPR_OPERATION ? !expr_is(operand, OP_CAST) || reads > 1
                                                         : reads > 1 || stmt_loops(nest->arena, point).count);
}

/* The outermost sum, difference, product or quotient of two pieces of work that is always evaluated; or NULL. */
static const Expr *find_fork(const Nest *nest, const Expr *expr)
{
    bool joins =
        expr_is(expr, OP_ADD) || expr_is(expr, OP_SUBTRACT) || expr_is(expr, OP_MULTIPLY) || expr_is(expr, OP_DIVIDE);
    if (joins && is_work(nest, expr->operands[0]) && is_work(nest, expr->operands[1]))
        return expr;
    const Expr *found = NULL;
    for (int k = 0; k < expr->count && !found && (joins || expr_is(expr, OP_CAST)); k++)
        found = find_fork(nest, expr->operands[k]);
    return found;
}

static bool find_nest(Pass *pass, const Region *region, const Stmt *top, Nest *nest)
{
    Arena *arena = pass->arena;
    Variation variation = region_variation(arena, region);
    for (const Stmt *loop = top; loop && nest->loops.count < MAX_RANK; loop = only_inner_loop(loop)) {
        if (loop->loop.step != 1 || loop_exit_test(loop) || !is_parameter(&variation, loop->loop.lower) ||
            !is_parameter(&variation, loop->loop.upper) ||
            carried_dependence(pass->analyzer, region, loop, (SymbolList){0}).symbol)
            return false;
        PUSH(arena, nest->loops, loop);
    }
    StmtList body = nest->loops.items[nest->loops.count - 1]->loop.body->block.statements;
    nest->store = body.count ? body.items[body.count - 1] : NULL;
    if (!nest->store || nest->store->kind != STMT_ASSIGN || nest->store->assign.target->kind != EXPR_ELEMENT)
        return false;
    nest->before = stmts_slice(arena, body, 0, body.count - 1);
    return !assigned_outside(arena, stmt_block(arena, nest->before)).count;
}

static const Stmt *around(const Nest *nest, const Stmt *body)
{
    for (int k = nest->loops.count; k-- > 0;)
        body = loop_with_body(nest->arena, nest->loops.items[k], body);
    return body;
}

/* The point's element of a new temporary. */
static const Expr *add_temporary(const Nest *nest, const char *side, Scalar scalar, Region *region)
{
    Arena *arena = nest->arena;
    Symbol *array = symbol_array(arena, arena_format(arena, "%s_%s", nest->store->assign.target->symbol->name, side),
                                 STORAGE_SCRATCH, scalar, NULL);
    const Expr *subscripts[MAX_RANK];
    array->rank = nest->loops.count;
    for (int k = 0; k < array->rank; k++) {
        const Stmt *loop = nest->loops.items[k];
        array->dimensions[k] = k ? fold_constant(arena, OP_MAX, loop_trips(arena, loop), 1) : NULL;
        subscripts[k] = fold(arena, OP_SUBTRACT, expr_variable(arena, loop->loop.iterator), loop->loop.lower);
    }
    PUSH(arena, region->scratch, array);
    return expr_element(arena, array, subscripts);
}

const Region *split_operands(Pass *pass, const Region *region, const Symbol *iterator)
{
    static const char *const SIDES[] = {"left", "right"};
    Arena *arena = pass->arena;
    const Stmt *top = find_unscheduled_loop(pass, region, iterator);
    if (!top)
        return NULL;
    Nest nest = {.arena = arena};
    if (!find_nest(pass, region, top, &nest))
        return refuse(pass, top->location,
                      "cannot split the operands of loop `%s`: it must set one element at each point of a box, "
                      "independently",
                      iterator->label);
    const Expr *fork = find_fork(&nest, nest.store->assign.value), *kept[COUNT_OF(SIDES)];
    if (!fork)
        return refuse(pass, nest.store->location, "loop `%s` joins no two operands that each take work",
                      iterator->label);

    Region *result = region_copy(pass, region);
    StmtList nests = {0};
    for (int side = 0; side < COUNT_OF(SIDES); side++) {
        kept[side] = add_temporary(&nest, SIDES[side], fork->operands[side]->type.scalar, result);
        const Stmt *point = point_ending_in(&nest, kept[side], fork->operands[side]);
        PUSH(arena, nests, labelled_copy(arena, around(&nest, point), SIDES[side]));
    }
    const Expr *value = expr_replace(arena, nest.store->assign.value, fork, expr_with_operands(arena, fork, kept));
    PUSH(arena, nests, around(&nest, point_ending_in(&nest, nest.store->assign.target, value)));
    return region_replace(pass, result, top, stmt_block(arena, nests));
}
