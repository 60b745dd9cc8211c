#include "ast/passes/precompute.h"

#include "ast/analysis/interval.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, LONGEST_STRIDE = 4 };

static const double LARGEST_LOCAL = 64 << 10, ALL_LOCALS = 128 << 10; /* in bytes */

/* One loop of the new nest, with the iterator of the loop that it is a copy of. */
typedef struct {
    const Stmt *loop;
    const Expr *bounds[2];
    const Expr *first, *extent; /* of all the values that the iterator takes in the region */
    const Expr *position;       /* its value where the result is used */
} Axis;

typedef LIST(Axis) AxisList;

typedef struct {
    const Stmt *root;  /* the loop before which the new nest stands */
    const Expr *value; /* as the new nest computes it */
    AxisList kept, summed;
    ExprList assumptions;
    int skipped; /* loops of the root that the new nest does without */
} Placement;

const Expr *never_empty(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = stmt_find_loop(region->body, iterator);
    Variation variation = region_variation(arena, region);
    const Expr *condition = fold(arena, OP_LESS, loop->loop.lower, loop->loop.upper);
    if (!is_parameter(&variation, condition)) {
        const Expr *span = fold(arena, OP_SUBTRACT, loop->loop.upper, loop->loop.lower);
        const Expr *least = interval_of(&variation, span, scope_of(arena, region->body, loop)).low;
        condition = least ? fold(arena, OP_LESS, expr_index(arena, 0), least) : NULL;
    }
    return condition && estimate(pass->analyzer, condition) == 1 ? condition : NULL;
}

void add_assumption(Arena *arena, Region *region, const Expr *condition)
{
    if (!expr_is_integer(condition, 1) && !exprs_contain(region->assumptions, condition))
        PUSH(arena, region->assumptions, condition);
}

static int bounds_using(AxisList axes, const Symbol *symbol)
{
    int count = 0;
    FOR_EACH (axis, axes)
        count += expr_uses(axis->bounds[0], symbol) + expr_uses(axis->bounds[1], symbol);
    return count;
}

/* In a triangle, the longest row has every column. If just one bound moves with `loop`, takes it to its extreme. */
static bool widen_over(const Variation *variation, AxisList axes, const Stmt *loop)
{
    Arena *arena = variation->arena;
    const Symbol *iterator = loop->loop.iterator;
    if (bounds_using(axes, iterator) != 1 || !is_parameter(variation, loop->loop.lower) ||
        !is_parameter(variation, loop->loop.upper))
        return false;
    FOR_EACH (axis, axes) {
        if (!bounds_using((AxisList){axis, 1}, iterator))
            continue;
        int end = expr_uses(axis->bounds[1], iterator);
        const Expr *slope = coefficient_of(arena, axis->bounds[end], iterator);
        if (!slope || slope->kind != EXPR_CONSTANT || axis->loop->loop.step != 1)
            return false;
        const Expr *extreme = (slope->integer > 0) == end ? last_iteration(arena, loop) : loop->loop.lower;
        axis->bounds[end] =
            simplify(arena, expr_replace(arena, axis->bounds[end], expr_variable(arena, iterator), extreme));
    }
    return true;
}

/* The kept loops change places with others, so their bounds must be safe to evaluate anywhere. */
static bool measure_axis(Pass *pass, const Region *region, const Variation *variation, Axis *axis)
{
    Arena *arena = pass->arena;
    const Stmt *loop = stmt_find_loop(region->body, axis->loop->loop.iterator);
    Interval range = interval_of(variation, expr_variable(arena, loop->loop.iterator),
                                 scope_of(arena, region->body, loop->loop.body));
    if (!range.low || !range.high || expr_may_fault(axis->bounds[0], (ExprList){0}) ||
        expr_may_fault(axis->bounds[1], (ExprList){0}))
        return false;
    axis->position = expr_variable(arena, loop->loop.iterator);
    axis->first = range.low;
    axis->extent = fold_constant(arena, OP_ADD, fold(arena, OP_SUBTRACT, range.high, range.low), 1);
    return estimate(pass->analyzer, axis->extent) > 0;
}

static bool share_a_subscript(const Expr *expr, const Symbol *a, const Symbol *b)
{
    for (int k = 0; k < expr->count; k++)
        if (expr->kind == EXPR_ELEMENT ? expr_uses(expr->operands[k], a) && expr_uses(expr->operands[k], b)
                                       : share_a_subscript(expr->operands[k], a, b))
            return true;
    return false;
}

static const Expr *simplify_subscripts(Arena *arena, const Expr *expr, void *data)
{
    (void)data;
    return expr->kind == EXPR_ELEMENT ? simplify(arena, expr) : expr;
}

static bool is_plain(const Variation *variation, const Placement *placement, const Axis *axis)
{
    const Symbol *iterator = axis->loop->loop.iterator;
    return axis->loop->loop.step == 1 && is_parameter(variation, axis->bounds[0]) &&
           is_parameter(variation, axis->bounds[1]) && !bounds_using(placement->kept, iterator) &&
           !bounds_using(placement->summed, iterator);
}

/* As in a filter, the value may depend on two loops only through `x + stride * y`. If the ranges of `x` leave no gaps,
 * makes it run over all those sums. */
static bool absorb_axis(Pass *pass, Placement *placement, Axis *x, const Axis *y, long stride)
{
    Arena *arena = pass->arena;
    const Expr *own = expr_variable(arena, x->loop->loop.iterator);
    const Expr *shift = fold_constant(arena, OP_MULTIPLY, expr_variable(arena, y->loop->loop.iterator), stride);
    const Expr *value =
        expr_rewrite(arena, expr_replace(arena, placement->value, own, fold(arena, OP_SUBTRACT, own, shift)),
                     simplify_subscripts, NULL);
    const Expr *length = fold(arena, OP_SUBTRACT, x->bounds[1], x->bounds[0]);
    if (expr_uses(value, y->loop->loop.iterator) || estimate(pass->analyzer, length) <= labs(stride))
        return false;
    PUSH(arena, placement->assumptions, fold(arena, OP_LESS, expr_index(arena, labs(stride) - 1), length));
    PUSH(arena, placement->assumptions, fold(arena, OP_LESS, y->bounds[0], y->bounds[1]));
    const Expr *ends[] = {y->bounds[0], fold_constant(arena, OP_SUBTRACT, y->bounds[1], 1)};
    for (int k = 0; k < 2; k++)
        x->bounds[k] =
            fold(arena, OP_ADD, x->bounds[k], fold_constant(arena, OP_MULTIPLY, ends[stride > 0 ? k : 1 - k], stride));
    x->first = x->bounds[0];
    x->extent = fold(arena, OP_SUBTRACT, x->bounds[1], x->bounds[0]);
    x->position = fold(arena, OP_ADD, x->position, fold_constant(arena, OP_MULTIPLY, y->position, stride));
    placement->value = value;
    return true;
}

/* Returns whether two kept axes became one. */
static bool merge_axes(Pass *pass, const Variation *variation, Placement *placement)
{
    AxisList *kept = &placement->kept;
    for (int k = kept->count - 1; k >= 0; k--)
        FOR_EACH (y, *kept) {
            Axis *x = &kept->items[k];
            if (x == y || !share_a_subscript(placement->value, x->loop->loop.iterator, y->loop->loop.iterator) ||
                !is_plain(variation, placement, x) || !is_plain(variation, placement, y))
                continue;
            for (long stride = -LONGEST_STRIDE; stride <= LONGEST_STRIDE; stride++)
                if (stride && absorb_axis(pass, placement, x, y, stride)) {
                    memmove(y, y + 1, sizeof *y * (size_t)(y_end - y - 1));
                    kept->count--;
                    return true;
                }
        }
    return false;
}

static bool inputs_stay(Arena *arena, const Placement *placement)
{
    SymbolList changed = stmt_changed(arena, placement->root);
    FOR_EACH (symbol, changed)
        if ((*symbol)->storage != STORAGE_ITERATOR &&
            (expr_uses(placement->value, *symbol) || bounds_using(placement->kept, *symbol) ||
             bounds_using(placement->summed, *symbol)))
            return false;
    return true;
}

/* Works out the new nest that would stand before the loop at this level. Its axes come innermost first. */
static bool place_at(Pass *pass, const Region *region, const Nest *nest, const Expr *value, int level,
                     Placement *placement)
{
    Arena *arena = pass->arena;
    Variation variation = region_variation(arena, region);
    *placement = (Placement){stmt_find_loop(region->body, nest->loops.items[level]->loop.iterator), .value = value};
    for (int k = nest->loops.count - 1; k >= level; k--) {
        const Stmt *loop = nest->loops.items[k];
        const Symbol *iterator = loop->loop.iterator;
        Axis axis = {loop, .bounds = {spell_out(arena, nest->constants, loop->loop.lower),
                                      spell_out(arena, nest->constants, loop->loop.upper)}};
        if (k + 1 < nest->loops.count && stmts_index(loop->loop.body->block.statements, nest->loops.items[k + 1]) < 0)
            return false;
        if (symbols_contain(nest->summed, iterator)) {
            PUSH(arena, placement->summed, axis);
        } else if (expr_uses(value, iterator) || bounds_using(placement->summed, iterator) ||
                   (bounds_using(placement->kept, iterator) && !widen_over(&variation, placement->kept, loop))) {
            if (placement->kept.count == MAX_RANK || !measure_axis(pass, region, &variation, &axis))
                return false;
            PUSH(arena, placement->kept, axis);
            PUSH(arena, placement->assumptions, fold(arena, OP_LESS, expr_index(arena, 0), axis.extent));
        } else {
            /* Were it empty, the original would read nothing. */
            const Expr *runs = never_empty(pass, region, iterator);
            if (!runs)
                return false;
            PUSH(arena, placement->assumptions, runs);
            placement->skipped++;
        }
    }
    while (merge_axes(pass, &variation, placement))
        placement->skipped++;
    return inputs_stay(arena, placement);
}

static Placement find_placement(Pass *pass, const Region *region, const Nest *nest, const Expr *value)
{
    int level = 0;
    while (level + 1 < nest->loops.count && !symbols_contain(nest->summed, nest->loops.items[level]->loop.iterator))
        level++;
    Placement best = {0}, next;
    for (; level >= 0 && place_at(pass, region, nest, value, level, &next); level--)
        if (!best.root || next.skipped > best.skipped || best.kept.count < nest->dimensions)
            best = next;
    return best;
}

static int elements_along(const Expr *expr, const Symbol *iterator)
{
    if (expr->kind == EXPR_ELEMENT)
        return expr_uses(expr->operands[expr->count - 1], iterator);
    int count = 0;
    for (int k = 0; k < expr->count; k++)
        count += elements_along(expr->operands[k], iterator);
    return count;
}

/* Outermost first, and last the loop that runs along most arrays, so that lanes can take it. */
static AxisList in_layout_order(Arena *arena, const Placement *placement, const Wanted *wanted)
{
    AxisList axes = placement->kept;
    int last = 0, most = -1;
    for (int k = 0; k < axes.count; k++) {
        const Symbol *iterator = axes.items[k].loop->loop.iterator;
        int score = 2 * elements_along(placement->value, iterator) + elements_along(wanted->user, iterator);
        if (score > most && !bounds_using(axes, iterator)) {
            most = score;
            last = k;
        }
    }
    AxisList ordered = {0};
    for (int k = axes.count - 1; k >= 0; k--)
        if (k != last)
            PUSH(arena, ordered, axes.items[k]);
    if (axes.count)
        PUSH(arena, ordered, axes.items[last]);
    return ordered;
}

static double array_bytes(const Symbol *array)
{
    double bytes = scalar_bytes(array->type.scalar);
    for (int k = 0; k < array->rank; k++)
        bytes *= (double)array->dimensions[k]->integer;
    return bytes;
}

/* Gives the array constant dimensions, `room` times those at the tuned sizes. A row is an odd number of cache lines, so
 * that a column does not crowd into a few sets. */
static bool size_locally(Pass *pass, Symbol *array, AxisList axes, double room)
{
    for (int k = 0; k < axes.count; k++) {
        long extent = 0, line = CACHE_LINE / scalar_bytes(array->type.scalar);
        if (!tuned_value(pass->analyzer, axes.items[k].extent, &extent) || (double)extent > LARGEST_LOCAL)
            return false;
        if (axes.items[k].extent->kind != EXPR_CONSTANT) {
            extent = (long)((double)extent * room) + 1;
            extent = k + 1 < axes.count ? extent : (((extent + line - 1) / line) | 1) * line;
        }
        array->dimensions[k] = expr_index(pass->arena, extent);
    }
    return true;
}

/* On the stack, an array leaves the loops around it parallel. */
static bool make_local(Pass *pass, Region *region, Symbol *array, AxisList axes)
{
    static const double ROOMS[] = {4, 2, 1.25};
    Arena *arena = pass->arena;
    double taken = 0;
    SymbolList declared = stmt_declared(arena, region->body);
    FOR_EACH (symbol, declared)
        taken += (*symbol)->rank ? array_bytes(*symbol) : 0;
    for (int choice = 0; choice < COUNT_OF(ROOMS); choice++) {
        /* Room to spare must not crowd out the arrays that come later. */
        double most = choice + 1 < COUNT_OF(ROOMS) ? LARGEST_LOCAL / 2.0 : LARGEST_LOCAL;
        if (!size_locally(pass, array, axes, ROOMS[choice]) || array_bytes(array) > most ||
            taken + array_bytes(array) > ALL_LOCALS)
            continue;
        for (int k = 0; k < axes.count; k++)
            add_assumption(arena, region, fold(arena, OP_LESS_EQUAL, axes.items[k].extent, array->dimensions[k]));
        return true;
    }
    return false;
}

static const Symbol *new_array(Pass *pass, Region *region, const Wanted *wanted, AxisList axes, bool local)
{
    Symbol *array = symbol_new(pass->arena, wanted->name, STORAGE_LOCAL, wanted->value->type);
    array->rank = axes.count;
    if (!axes.count || (local && make_local(pass, region, array, axes)))
        return array;
    array->storage = STORAGE_SCRATCH;
    for (int k = 0; k < axes.count; k++)
        array->dimensions[k] = axes.items[k].extent;
    PUSH(pass->arena, region->scratch, array);
    return array;
}

/* The element that the new nest is `filling`, or else that the old one reads. */
static const Expr *element_of(Arena *arena, const Symbol *array, AxisList axes, bool filling)
{
    const Expr *subscripts[MAX_RANK] = {0};
    for (int k = 0; k < axes.count; k++) {
        const Axis *axis = &axes.items[k];
        const Expr *position = filling ? expr_variable(arena, axis->loop->loop.iterator) : axis->position;
        subscripts[k] = fold(arena, OP_SUBTRACT, position, axis->first);
    }
    return axes.count ? expr_element(arena, array, subscripts) : expr_variable(arena, array);
}

static const Stmt *loop_along(Arena *arena, const Axis *axis, const char *label, const Stmt *body)
{
    const Stmt *loop = axis->loop;
    Symbol *iterator = symbol_copy(arena, loop->loop.iterator);
    iterator->label = arena_format(arena, "%s.%s", iterator->label, label);
    return stmt_for(arena, loop->location, iterator, axis->bounds[0], axis->bounds[1], loop->loop.step,
                    stmt_rename(arena, body, loop->loop.iterator, iterator));
}

/* Computes one result. */
static const Stmt *compute_into(Arena *arena, const Placement *placement, const Wanted *wanted, const Expr *result)
{
    Location location = placement->root->location;
    Scalar scalar = result->type.scalar;
    if (!placement->summed.count)
        return result->count ? stmt_assign(arena, location, result, placement->value)
                             : stmt_declare(arena, location, result->symbol, placement->value);
    const Expr *sum =
        result->count ? expr_variable(arena, symbol_new(arena, "sum", STORAGE_LOCAL, result->type)) : result;
    const Stmt *adding = stmt_assign(arena, location, sum, expr_binary(arena, OP_ADD, sum, placement->value));
    FOR_EACH (axis, placement->summed)
        adding = loop_along(arena, axis, wanted->label, adding);
    StmtList statements = {0};
    PUSH(arena, statements,
         stmt_declare(arena, location, sum->symbol,
                      scalar_is_float(scalar) ? expr_real(arena, scalar, 0) : expr_integer(arena, scalar, 0)));
    PUSH(arena, statements, adding);
    if (sum != result)
        PUSH(arena, statements, stmt_assign(arena, location, result, sum));
    return stmt_block(arena, statements);
}

Precomputed precompute(Pass *pass, Region *region, const Nest *nest, const Wanted *wanted)
{
    Arena *arena = pass->arena;
    Placement placement = find_placement(pass, region, nest, wanted->value);
    if (!placement.root)
        return (Precomputed){0};
    FOR_EACH (assumption, placement.assumptions)
        add_assumption(arena, region, *assumption);

    AxisList axes = in_layout_order(arena, &placement, wanted);
    bool inside = placement.root->loop.iterator != nest->loops.items[0]->loop.iterator;
    const Symbol *array = new_array(pass, region, wanted, axes, inside && !nest->shared);
    Precomputed done = {element_of(arena, array, axes, false), placement.skipped > 0, 1};
    const Stmt *filling = compute_into(arena, &placement, wanted, element_of(arena, array, axes, true));
    for (int k = axes.count - 1; k >= 0; k--) {
        filling = loop_along(arena, &axes.items[k], wanted->label, filling);
        done.elements *= (double)estimate(pass->analyzer, axes.items[k].extent);
    }

    StmtList statements = {0};
    if (axes.count && array->storage == STORAGE_LOCAL)
        PUSH(arena, statements, stmt_declare(arena, placement.root->location, array, NULL));
    stmts_splice(arena, &statements, filling);
    PUSH(arena, statements, placement.root);
    region->body = stmt_replace(arena, region->body, placement.root, stmt_block(arena, statements));
    return done;
}
