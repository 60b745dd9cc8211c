#include "ast/analysis/meeting.h"

#include "ast/analysis/answers.h"
#include "ast/analysis/confinement.h"
#include "ast/simplify.h"
#include "ast/walk.h"

static isl_set *same_element(Model *model, isl_set *pairs, const Visit visits[2], const Expr *a, const Expr *b)
{
    for (int k = 0; k < a->count; k++) {
        isl_set *same = isl_pw_aff_eq_set(affine_value(model, &visits[0], a->operands[k]),
                                          affine_value(model, &visits[1], b->operands[k]));
        pairs = same ? isl_set_intersect(pairs, same) : pairs;
    }
    return pairs;
}

void visit_both(Model *model, const Access *a, const Access *b, Visit visits[2])
{
    visits[0] = visit_of(model, a->scope);
    visits[1] = visit_of(model, b->scope);
    visits[1].first = visits[0].dimensions;
    visits[0].dimensions = visits[1].dimensions = visits[0].dimensions + visits[1].dimensions;
}

isl_set *meetings(Model *model, const Access *a, const Access *b, DirectionList directions)
{
    Arena *arena = model->analyzer->arena;
    Visit visits[2];
    visit_both(model, a, b, visits);

    bool exact = true;
    isl_set *pairs =
        isl_set_intersect(affine_domain(model, &visits[0], &exact), affine_domain(model, &visits[1], &exact));
    FOR_EACH (direction, directions) {
        const Expr *iterator = expr_variable(arena, direction->loop->loop.iterator);
        isl_pw_aff *first = affine_value(model, &visits[0], iterator),
                   *second = affine_value(model, &visits[1], iterator);
        if (direction->window) {
            const Expr *end = fold_constant(arena, OP_ADD, iterator, direction->window * direction->loop->loop.step);
            pairs = isl_set_intersect(pairs,
                                      isl_pw_aff_lt_set(isl_pw_aff_copy(second), affine_value(model, &visits[0], end)));
        }
        pairs = isl_set_intersect(pairs, affine_comparison(direction->order, first, second));
    }
    return same_element(model, pairs, visits, a->element, b->element);
}

/* Whether the expression has the same value for both accesses. */
static bool is_shared(const Model *model, const Expr *expr, DirectionList directions)
{
    Arena *arena = model->analyzer->arena;
    FOR_EACH (direction, directions)
        if (direction->order == OP_EQUAL)
            expr =
                expr_replace(arena, expr, expr_variable(arena, direction->loop->loop.iterator), expr_index(arena, 0));
    return is_parameter(&model->variation, expr);
}

/* The commonest question needs no isl: both have the same subscript, and it is a counter that differs, plus something
 * that does not. */
static bool differ_by_counter(const Model *model, const Access *a, const Access *b, const Direction *direction,
                              DirectionList directions)
{
    Arena *arena = model->analyzer->arena;
    const Expr *counter = expr_variable(arena, direction->loop->loop.iterator);
    for (int k = 0; k < a->element->count; k++) {
        const Expr *subscript = a->element->operands[k];
        if (expr_equal(subscript, b->element->operands[k]) && expr_uses(subscript, counter->symbol) &&
            is_shared(model, fold(arena, OP_SUBTRACT, subscript, counter), directions))
            return true;
    }
    return false;
}

/* Nor do subscripts that each stay within their own tile. Tiles are a whole step apart if they start at the same place.
 */
static bool differ_by_tile(const Model *model, const Access *a, const Access *b, const Direction *direction,
                           DirectionList directions)
{
    Arena *arena = model->analyzer->arena;
    const Stmt *loop = direction->loop;
    if (loop->loop.step == 1 || !is_shared(model, loop->loop.lower, directions))
        return false;
    for (int k = 0; k < a->element->count; k++)
        if (is_confined(arena, a->element->operands[k], a->scope, loop) &&
            is_confined(arena, b->element->operands[k], b->scope, loop))
            return true;
    return false;
}

bool may_meet(Model *model, const Access *a, const Access *b, DirectionList directions)
{
    FOR_EACH (direction, directions)
        if ((direction->order == OP_LESS || direction->order == OP_GREATER || direction->order == OP_NOT_EQUAL) &&
            (differ_by_counter(model, a, b, direction, directions) ||
             differ_by_tile(model, a, b, direction, directions)))
            return false;
    Meeting *kept = kept_meeting(model, a, b, directions);
    if (kept && *kept != NOT_ASKED)
        return *kept == MAY_MEET;
    isl_set *pairs = meetings(model, a, b, directions);
    bool apart = isl_set_is_empty(pairs) == isl_bool_true;
    isl_set_free(pairs);
    if (kept)
        *kept = apart ? APART : MAY_MEET;
    return !apart;
}

bool may_conflict(const Access *a, const Access *b)
{
    return (a->write || b->write) && a->element->symbol == b->element->symbol;
}
