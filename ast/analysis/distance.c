#include "ast/analysis/distance.h"

#include "ast/analysis/meeting.h"
#include "ast/walk.h"

#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/val.h>

/* No tile could follow a dependence that reaches further. */
enum { LONGEST_DISTANCE = 64 };

static const Distance UNBOUNDED = {.any = true, .unbounded = true};

Distance distance_hull(Distance a, Distance b)
{
    if (!a.any || !b.any)
        return a.any ? a : b;
    return (Distance){true, a.unbounded || b.unbounded, a.least < b.least ? a.least : b.least,
                      a.most > b.most ? a.most : b.most};
}

/* Takes `value`. */
static bool is_near(isl_val *value, long *number)
{
    bool near = isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, LONGEST_DISTANCE) <= 0 &&
                isl_val_cmp_si(value, -LONGEST_DISTANCE) >= 0;
    *number = near ? isl_val_get_num_si(value) : 0;
    isl_val_free(value);
    return near;
}

/* Takes both. */
static Distance values_of(isl_pw_aff *function, isl_set *domain)
{
    isl_set *values = isl_set_project_out_all_params(isl_set_apply(domain, isl_map_from_pw_aff(function)));
    Distance distance = {.any = isl_set_is_empty(values) != isl_bool_true};
    distance.unbounded = distance.any && !(is_near(isl_set_dim_min_val(isl_set_copy(values), 0), &distance.least) &&
                                           is_near(isl_set_dim_max_val(isl_set_copy(values), 0), &distance.most));
    isl_set_free(values);
    return distance;
}

Distance values_in_scope(Analyzer *analyzer, const Region *region, const Scope *scope, const Expr *expr)
{
    Model model = model_of(analyzer, region);
    Visit visit = visit_of(&model, scope);
    bool exact = true;
    isl_pw_aff *value = affine_value(&model, &visit, expr);
    return value ? values_of(value, affine_domain(&model, &visit, &exact)) : UNBOUNDED;
}

Placed placed_accesses(Arena *arena, const Region *region, const Stmt *stmt, const Expr *const *point)
{
    AccessList all = stmt_accesses(arena, stmt, scope_of(arena, region->body, stmt));
    SymbolList own = stmt_declared(arena, stmt);
    Placed placed = {.point = point};
    FOR_EACH (access, all)
        if (!symbols_contain(own, access->element->symbol))
            PUSH(arena, placed.accesses, *access);
    return placed;
}

static bool repeats_earlier(AccessList accesses, const Access *access)
{
    for (const Access *other = accesses.items; other < access; other++)
        if (other->write == access->write && other->scope == access->scope &&
            expr_equal(other->element, access->element))
            return true;
    return false;
}

void conflict_distances(Analyzer *analyzer, const Region *region, const Stmt *loop, Operator order, Placed first,
                        Placed second, int axes, Distance *distances)
{
    Arena *arena = analyzer->arena;
    Model model = model_of(analyzer, region);
    StmtList around = scope_loops(arena, scope_of(arena, region->body, loop));
    DirectionList directions = {0};
    FOR_EACH (outer, around)
        PUSH(arena, directions, (Direction){*outer, OP_EQUAL, 0});
    PUSH(arena, directions, (Direction){loop, order, 0});
    for (int axis = 0; axis < axes; axis++)
        distances[axis] = (Distance){0};

    FOR_EACH (a, first.accesses)
        FOR_EACH (b, second.accesses) {
            if (distances[0].unbounded || !may_conflict(a, b) || repeats_earlier(first.accesses, a) ||
                repeats_earlier(second.accesses, b))
                continue;
            isl_set *pairs = meetings(&model, a, b, directions);
            bool meet = isl_set_is_empty(pairs) != isl_bool_true;
            for (int axis = 0; meet && axis < axes; axis++) {
                Visit visits[2];
                visit_both(&model, a, b, visits);
                isl_pw_aff *difference = isl_pw_aff_sub(affine_value(&model, &visits[1], second.point[axis]),
                                                        affine_value(&model, &visits[0], first.point[axis]));
                distances[axis] = distance_hull(distances[axis], values_of(difference, isl_set_copy(pairs)));
            }
            isl_set_free(pairs);
        }
}
