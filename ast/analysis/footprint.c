#include "ast/analysis/footprint.h"

#include "ast/analysis/affine.h"
#include "ast/simplify.h"

#include <isl/local_space.h>
#include <isl/map.h>
#include <limits.h>

/* A bound with more cases is slow to print and to evaluate, and intervals serve instead. */
enum { MOST_PIECES = 6 };

/* The subscripts that an access may have, or NULL if they are not affine and bounded. */
static isl_set *touched_by(Model *model, const Access *access, bool *certain)
{
    Visit visit = visit_of(model, access->scope);
    isl_map *subscripts = isl_map_from_domain(affine_domain(model, &visit, certain));
    for (int k = 0; k < access->element->count; k++)
        subscripts = isl_map_flat_range_product(
            subscripts, isl_map_from_pw_aff(affine_value(model, &visit, access->element->operands[k])));
    isl_set *touched = isl_set_coalesce(isl_map_range(subscripts));
    return isl_set_is_bounded(touched) == isl_bool_true ? touched : isl_set_free(touched);
}

/* Subscripts stay inside their dimensions, so the order of tuples is the order in memory. Takes `corner`. */
static const Expr *corner_offset(Model *model, const Symbol *array, isl_pw_multi_aff *corner)
{
    const Expr *subscripts[MAX_RANK];
    bool known = isl_pw_multi_aff_n_piece(corner) <= MOST_PIECES;
    for (int k = 0; k < array->rank && known; k++) {
        subscripts[k] = value_expr(model, isl_pw_multi_aff_get_at(corner, k));
        known = subscripts[k] != NULL;
    }
    isl_pw_multi_aff_free(corner);
    Arena *arena = model->analyzer->arena;
    return known ? element_offset(arena, expr_element(arena, array, subscripts)) : NULL;
}

/* Sets `begin` and `end`; or leaves them NULL. */
static void bound_exactly(Model *model, Footprint *footprint, isl_set *touched)
{
    Arena *arena = model->analyzer->arena;
    const Expr *zero = expr_index(arena, 0);
    if (isl_set_is_empty(touched) == isl_bool_true) {
        footprint->begin = footprint->end = zero;
        return;
    }
    const Expr *first = corner_offset(model, footprint->array, isl_set_lexmin_pw_multi_aff(isl_set_copy(touched)));
    const Expr *last =
        first ? corner_offset(model, footprint->array, isl_set_lexmax_pw_multi_aff(isl_set_copy(touched))) : NULL;
    const Expr *any = last ? condition_expr(model, isl_set_params(isl_set_copy(touched))) : NULL;
    if (any) {
        footprint->begin = simplify(arena, expr_select(arena, any, first, zero));
        footprint->end = simplify(arena, expr_select(arena, any, fold_constant(arena, OP_ADD, last, 1), zero));
    }
}

/* Takes `part`. */
static bool is_within(isl_set *part, isl_set *whole)
{
    bool within = isl_set_is_subset(part, whole) == isl_bool_true;
    isl_set_free(part);
    return within;
}

/* Every element from the first of `touched` to its last. */
static isl_set *whole_range(Model *model, const Symbol *array, isl_set *touched)
{
    isl_set *range =
        isl_set_intersect(isl_set_apply(isl_set_copy(touched), isl_map_lex_le(isl_set_get_space(touched))),
                          isl_set_apply(isl_set_copy(touched), isl_map_lex_ge(isl_set_get_space(touched))));
    Visit visit = {.dimensions = array->rank};
    for (int k = 1; k < array->rank; k++) {
        isl_local_space *space =
            isl_local_space_from_space(isl_space_set_alloc(model->analyzer->isl, 0, (unsigned)array->rank));
        isl_pw_aff *subscript = isl_pw_aff_var_on_domain(space, isl_dim_set, (unsigned)k);
        range = isl_set_intersect(range, isl_pw_aff_nonneg_set(isl_pw_aff_copy(subscript)));
        range =
            isl_set_intersect(range, isl_pw_aff_lt_set(subscript, affine_value(model, &visit, array->dimensions[k])));
    }
    return range;
}

static bool lies_within(Arena *arena, Interval offsets, const Footprint *footprint)
{
    return offsets.low && offsets.high && footprint->begin &&
           expr_is_integer(fold(arena, OP_LESS_EQUAL, footprint->begin, offsets.low), true) &&
           expr_is_integer(fold(arena, OP_LESS, offsets.high, footprint->end), true);
}

static void widen_by_interval(Model *model, Footprint *footprint, const Access *access)
{
    Arena *arena = model->analyzer->arena;
    Interval offsets = interval_of(&model->variation, element_offset(arena, access->element), access->scope);
    if (footprint->unbounded || lies_within(arena, offsets, footprint))
        return;
    footprint->exact = footprint->overwritten = false;
    footprint->rough = true;
    if (!offsets.low || !offsets.high) {
        footprint->begin = footprint->end = NULL;
        footprint->unbounded = access->element;
        footprint->location = access->stmt->location;
        return;
    }
    const Expr *end = fold_constant(arena, OP_ADD, offsets.high, 1);
    footprint->begin = footprint->begin ? fold(arena, OP_MIN, footprint->begin, offsets.low) : offsets.low;
    footprint->end = footprint->end ? fold(arena, OP_MAX, footprint->end, end) : end;
}

static Footprint array_footprint(Model *model, const Symbol *array, AccessList accesses, int most)
{
    Footprint footprint = {array, any_access(accesses, false), any_access(accesses, true),
                           .location = accesses.items[0].stmt->location};
    if (array->table || (array->storage == STORAGE_OUTER && accesses.count > most)) {
        footprint.unbounded = accesses.items[0].element;
        return footprint;
    }
    isl_set *possible = isl_set_empty(isl_space_set_alloc(model->analyzer->isl, 0, (unsigned)array->rank));
    isl_set *certain = isl_set_copy(possible);
    AccessList irregular = {0};
    FOR_EACH (access, accesses) {
        bool sure = true;
        isl_set *touched = touched_by(model, access, &sure);
        if (!touched) {
            PUSH(model->analyzer->arena, irregular, *access);
            continue;
        }
        if (sure)
            certain = isl_set_coalesce(isl_set_union(certain, isl_set_copy(touched)));
        possible = isl_set_coalesce(isl_set_union(possible, touched));
    }

    if (irregular.count < accesses.count)
        bound_exactly(model, &footprint, possible);
    if (footprint.begin) {
        footprint.exact = is_within(isl_set_lexmin(isl_set_copy(possible)), certain) &&
                          is_within(isl_set_lexmax(isl_set_copy(possible)), certain);
        footprint.overwritten = !footprint.read && is_within(whole_range(model, array, possible), certain);
    } else {
        irregular = accesses;
    }
    isl_set_free(possible);
    isl_set_free(certain);
    FOR_EACH (access, irregular)
        widen_by_interval(model, &footprint, access);
    return footprint;
}

FootprintList quick_footprints(Analyzer *analyzer, const Region *region, int most_accesses)
{
    Model model = model_of(analyzer, region);
    AccessList accesses = region_accesses(analyzer->arena, region);
    SymbolList symbols = region->outer;
    FOR_EACH (array, region->scratch)
        PUSH(analyzer->arena, symbols, *array);

    FootprintList footprints = {0};
    FOR_EACH (symbol, symbols) {
        AccessList own = accesses_to(analyzer->arena, accesses, *symbol);
        if (own.count)
            PUSH(analyzer->arena, footprints, array_footprint(&model, *symbol, own, most_accesses));
    }
    return footprints;
}

struct KnownFootprints {
    const struct KnownFootprints *next;
    const Region *region;
    FootprintList footprints;
};

FootprintList region_footprints(Analyzer *analyzer, const Region *region)
{
    const struct KnownFootprints *known = analyzer->footprints;
    while (known && known->region != region)
        known = known->next;
    if (!known) {
        struct KnownFootprints found = {analyzer->footprints, region, quick_footprints(analyzer, region, INT_MAX)};
        known = analyzer->footprints = arena_copy(analyzer->arena, &found, sizeof found);
    }
    FootprintList copy = {0};
    FOR_EACH (footprint, known->footprints)
        PUSH(analyzer->arena, copy, *footprint);
    return copy;
}

const Footprint *footprint_of(FootprintList footprints, const Symbol *array)
{
    FOR_EACH (footprint, footprints)
        if (footprint->array == array)
            return footprint;
    return NULL;
}

/* The parameters with which one of the accesses may be made, or is certain to be. */
static isl_set *where_made(Model *model, AccessList accesses, bool certainly)
{
    isl_set *made = isl_set_empty(isl_space_params_alloc(model->analyzer->isl, 0));
    for (int k = 0; k < accesses.count; k++) {
        if (k > 0 && accesses.items[k].scope == accesses.items[k - 1].scope)
            continue;
        Visit visit = visit_of(model, accesses.items[k].scope);
        bool exact = true;
        isl_set *domain = isl_set_params(affine_domain(model, &visit, &exact));
        if (exact || !certainly)
            made = isl_set_coalesce(isl_set_union(made, domain));
        else
            isl_set_free(domain);
    }
    return made;
}

Certainty access_certainty(Analyzer *analyzer, const Region *region, AccessList evidence, AccessList uses)
{
    Model model = model_of(analyzer, region);
    isl_set *certain = where_made(&model, evidence, true);
    if (isl_set_is_empty(certain) != isl_bool_false) {
        isl_set_free(certain);
        return (Certainty){0};
    }
    isl_set *doubtful = isl_set_subtract(where_made(&model, uses, false), isl_set_copy(certain));
    Certainty found = {condition_expr(&model, certain), condition_expr(&model, isl_set_complement(doubtful))};
    return found.certain && found.suffices ? found : (Certainty){0};
}

bool access_covers(Analyzer *analyzer, const Region *region, const Access *write, const Access *read)
{
    Model model = model_of(analyzer, region);
    bool certain = true, ignored = true;
    isl_set *written = touched_by(&model, write, &certain);
    bool covers = is_within(touched_by(&model, read, &ignored), written);
    isl_set_free(written);
    return covers && certain;
}
