#include "ast/analysis/coverage.h"

#include "ast/analysis/affine.h"

#include <isl/id.h>
#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/val.h>

/* A bound with more cases is slow to print and to evaluate. */
enum { MOST_PIECES = 6 };

enum { MOST_SLACK = 8 };

/* NULL if the subscripts are not affine. Clears `*certain` if some of the elements may not be reached. */
static isl_set *elements_of(Model *model, const Access *access, bool *certain)
{
    Visit visit = visit_of(model, access->scope);
    isl_map *subscripts = isl_map_from_domain(affine_domain(model, &visit, certain));
    for (int k = 0; k < access->element->count; k++)
        subscripts = isl_map_flat_range_product(
            subscripts, isl_map_from_pw_aff(affine_value(model, &visit, access->element->operands[k])));
    return isl_set_coalesce(isl_map_range(subscripts));
}

static isl_set *elements_of_all(Model *model, AccessList accesses)
{
    bool certain = true;
    isl_set *all = elements_of(model, &accesses.items[0], &certain);
    for (int k = 1; k < accesses.count; k++)
        all = isl_set_coalesce(isl_set_union(all, elements_of(model, &accesses.items[k], &certain)));
    return isl_set_is_bounded(all) == isl_bool_true ? all : isl_set_free(all);
}

static const Expr *bound_expr(Model *model, isl_pw_aff *bound)
{
    isl_size pieces = isl_pw_aff_n_piece(bound);
    return pieces > 0 && pieces <= MOST_PIECES ? value_expr(model, isl_pw_aff_copy(bound)) : NULL;
}

/* Takes all three. */
static SubscriptRange range_of(Model *model, isl_set *any, isl_pw_aff *first, isl_pw_aff *last)
{
    SubscriptRange range = {condition_expr(model, any), bound_expr(model, first), bound_expr(model, last)};
    isl_pw_aff_free(first);
    isl_pw_aff_free(last);
    return range.any && range.first && range.last ? range : (SubscriptRange){0};
}

static isl_pw_aff *least(isl_set *elements, int dimension)
{
    return isl_pw_aff_coalesce(isl_set_dim_min(isl_set_copy(elements), dimension));
}

static isl_pw_aff *greatest(isl_set *elements, int dimension)
{
    return isl_pw_aff_coalesce(isl_set_dim_max(isl_set_copy(elements), dimension));
}

/* A bound often differs a little at the smallest sizes. Takes `bound`. */
static isl_pw_aff *lowered_to_constant(isl_pw_aff *bound)
{
    isl_val *low = isl_pw_aff_min_val(isl_pw_aff_copy(bound));
    isl_val *slack = isl_val_sub(isl_pw_aff_max_val(isl_pw_aff_copy(bound)), isl_val_copy(low));
    if (isl_val_is_int(slack) == isl_bool_true && isl_val_cmp_si(slack, MOST_SLACK) <= 0)
        bound = isl_pw_aff_val_on_domain(isl_pw_aff_domain(bound), isl_val_copy(low));
    isl_val_free(low);
    isl_val_free(slack);
    return bound;
}

SubscriptRange subscript_range(Analyzer *analyzer, const Region *region, AccessList accesses, int dimension)
{
    Model model = model_of(analyzer, region);
    isl_set *elements = elements_of_all(&model, accesses);
    SubscriptRange range = range_of(&model, isl_set_params(isl_set_copy(elements)),
                                    lowered_to_constant(least(elements, dimension)), greatest(elements, dimension));
    isl_set_free(elements);
    return range;
}

/* One subscript after another becomes a parameter, which stands for its loop's iterator. */
bool scan_elements(Analyzer *analyzer, const Region *region, AccessList accesses, const Symbol *const *iterators,
                   SubscriptRange *ranges)
{
    Model model = model_of(analyzer, region);
    isl_set *elements = elements_of_all(&model, accesses);
    isl_set *visited = isl_set_universe(isl_space_params_alloc(analyzer->isl, 0));
    bool known = elements != NULL;
    for (int k = 0; k < accesses.items[0].element->count && known; k++) {
        isl_id *id = isl_id_alloc(analyzer->isl, arena_format(analyzer->arena, "s%d", k),
                                  (void *)expr_variable(analyzer->arena, iterators[k]));
        isl_set *any = isl_set_params(isl_set_copy(elements));
        isl_pw_aff *first = least(elements, 0), *last = greatest(elements, 0);
        isl_pw_aff *iterator = isl_pw_aff_param_on_domain_id(isl_set_copy(any), isl_id_copy(id));
        isl_set *inside = isl_pw_aff_le_set(isl_pw_aff_copy(first), isl_pw_aff_copy(iterator));
        inside = isl_set_intersect(inside, isl_pw_aff_le_set(iterator, isl_pw_aff_copy(last)));
        ranges[k] = range_of(&model, isl_set_gist(any, visited), first, last);
        visited = isl_set_coalesce(inside);
        elements = isl_set_set_dim_id(elements, isl_dim_set, 0, id);
        elements = isl_set_move_dims(elements, isl_dim_param, 0, isl_dim_set, 0, 1);
        known = ranges[k].any && elements;
    }
    elements = isl_set_params(elements);
    known = known && isl_set_is_subset(visited, elements) == isl_bool_true;
    isl_set_free(visited);
    isl_set_free(elements);
    return known;
}

bool is_touched_anyway(Analyzer *analyzer, const Region *region, const Access *access)
{
    Arena *arena = analyzer->arena;
    Model model = model_of(analyzer, region);
    AccessList all = accesses_to(arena, stmt_accesses(arena, region->body, NULL), access->element->symbol);
    bool certain = true;
    isl_set *doubtful = elements_of(&model, access, &certain);
    for (int k = 0; k < all.count && isl_set_is_empty(doubtful) == isl_bool_false; k++) {
        certain = true;
        isl_set *touched = elements_of(&model, &all.items[k], &certain);
        if (touched && certain)
            doubtful = isl_set_coalesce(isl_set_subtract(doubtful, touched));
        else
            isl_set_free(touched);
    }
    bool sure = isl_set_is_empty(doubtful) == isl_bool_true;
    isl_set_free(doubtful);
    return sure;
}
