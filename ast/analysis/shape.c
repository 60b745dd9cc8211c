#include "ast/analysis/shape.h"

#include "ast/analysis/affine.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <stdlib.h>

/* The subscripts before it follow pointers. */
static const Expr *flat_subscript(const Access *access)
{
    return access->element->operands[access->element->count - 1];
}

/* The strides with which the loops around an access move it. */
static void collect_strides(Model *model, const Access *access, ExprList *strides)
{
    Arena *arena = model->analyzer->arena;
    Polynomial offset = polynomial_of(arena, flat_subscript(access));
    ExprList movers = {0};
    FOR_EACH (term, offset)
        FOR_EACH (factor, term->factors)
            if (!is_parameter(&model->variation, *factor) && !exprs_contain(movers, *factor))
                PUSH(arena, movers, *factor);

    ExprList own = {0};
    FOR_EACH (mover, movers) {
        Polynomial rest;
        const Expr *stride =
            polynomial_expr(arena, polynomial_divide(arena, offset, polynomial_of(arena, *mover), &rest));
        if (is_parameter(&model->variation, stride))
            PUSH(arena, own,
                 estimate(model->analyzer, stride) < 0 ? fold_constant(arena, OP_MULTIPLY, stride, -1) : stride);
    }
    FOR_EACH (stride, own) {
        /* A constant stride marks a dimension only if something finer moves within it. */
        bool marks = (*stride)->kind != EXPR_CONSTANT;
        FOR_EACH (other, own)
            marks = marks || ((*other)->kind == EXPR_CONSTANT && (*other)->integer < (*stride)->integer);
        if (marks && !exprs_contain(*strides, *stride))
            PUSH(arena, *strides, *stride);
    }
}

/* The quotient, where it is exact and a dimension worth having. */
static const Expr *next_dimension(Arena *arena, const Expr *stride, const Expr *inner, bool constants)
{
    Polynomial rest;
    const Expr *size = polynomial_expr(
        arena, polynomial_divide(arena, polynomial_of(arena, stride), polynomial_of(arena, inner), &rest));
    return rest.count || (size->kind == EXPR_CONSTANT && (!constants || size->integer <= 1)) ? NULL : size;
}

/* A chain of strides that divide each other gives the dimensions, innermost first. */
static ExprList chain_dimensions(Model *model, ExprList strides, bool constants)
{
    Arena *arena = model->analyzer->arena;
    ExprList sizes = {0};
    for (const Expr *inner = expr_index(arena, 1); sizes.count < MAX_RANK - 1;) {
        const Expr *best = NULL;
        FOR_EACH (stride, strides) {
            const Expr *size = next_dimension(arena, *stride, inner, constants);
            if (size && (!best || next_dimension(arena, best, size, true) ||
                         (!next_dimension(arena, size, best, true) &&
                          estimate(model->analyzer, size) < estimate(model->analyzer, best))))
                best = size;
        }
        if (!best)
            break;
        PUSH(arena, sizes, best);
        inner = fold(arena, OP_MULTIPLY, inner, best);
    }
    return sizes;
}

ExprList suggested_dimensions(Analyzer *analyzer, const Region *region, const Symbol *array)
{
    Model model = model_of(analyzer, region);
    AccessList accesses = accesses_to(analyzer->arena, region_accesses(analyzer->arena, region), array);
    ExprList strides = {0};
    FOR_EACH (access, accesses)
        collect_strides(&model, access, &strides);
    return chain_dimensions(&model, strides, true);
}

/* The condition under which 0 <= subscript < size wherever the scope is visited; or NULL. */
static const Expr *stays_inside(Model *model, const Scope *scope, const Expr *subscript, const Expr *size)
{
    Arena *arena = model->analyzer->arena;
    Visit visit = visit_of(model, scope);
    bool exact = true;
    isl_pw_aff *value = affine_value(model, &visit, subscript);
    isl_set *outside = isl_pw_aff_ge_set(isl_pw_aff_copy(value), affine_value(model, &visit, size));
    outside = isl_set_union(outside, isl_pw_aff_pos_set(isl_pw_aff_neg(value)));
    outside = isl_set_params(isl_set_intersect(outside, affine_domain(model, &visit, &exact)));
    const Expr *condition = condition_expr(model, isl_set_complement(outside));
    Interval range = {expr_index(arena, 0), fold_constant(arena, OP_SUBTRACT, size, 1)};
    return condition ? condition : interval_condition(&model->variation, subscript, scope, range);
}

/* With rows of 100, a[i][i] is a[101 * i], and a[i][99 - i] is a[99 * i + 99]. Returns the whole rows nearest to each
 * term that moves. */
static Polynomial diagonal_rows(Arena *arena, Polynomial offset, const Expr *size)
{
    Polynomial rows = {0};
    FOR_EACH (term, offset) {
        if (size->kind != EXPR_CONSTANT || !term->factors.count)
            continue;
        long whole = term->coefficient / size->integer, rest = term->coefficient % size->integer;
        whole += (rest > size->integer / 2) - (rest < -size->integer / 2);
        if (whole)
            PUSH(arena, rows, (Term){whole, term->factors});
    }
    return rows;
}

/* Subscripts by dimension, or NULL. */
static const Expr *reshape(Model *model, const Access *access, const Symbol *shaped, ExprList *assumptions)
{
    Arena *arena = model->analyzer->arena;
    const Expr *subscripts[MAX_RANK];
    Polynomial rows = polynomial_of(arena, flat_subscript(access));
    int first = symbol_table_rank(shaped);
    for (int k = 0; k < first; k++)
        subscripts[k] = access->element->operands[k];
    for (int k = shaped->rank - 1; k > first; k--) {
        const Expr *size = shaped->dimensions[k], *condition = NULL;
        Polynomial rest;
        rows = polynomial_divide(arena, rows, polynomial_of(arena, size), &rest);
        /* Division cannot tell a[i][n - 1 - j] from a[i + 1][-1 - j]. */
        static const long CARRIES[] = {0, -1, 1};
        Polynomial diagonal = diagonal_rows(arena, rest, size);
        for (int attempt = 0; attempt < COUNT_OF(CARRIES) * (diagonal.count ? 2 : 1) && !condition; attempt++) {
            Polynomial carried = polynomial_of(arena, expr_index(arena, CARRIES[attempt % COUNT_OF(CARRIES)]));
            if (attempt >= COUNT_OF(CARRIES))
                carried = polynomial_add(arena, carried, 1, diagonal);
            subscripts[k] =
                polynomial_expr(arena, polynomial_add(arena, rest, -1,
                                                      polynomial_multiply(arena, carried, polynomial_of(arena, size))));
            condition = stays_inside(model, access->scope, subscripts[k], size);
            if (condition && estimate(model->analyzer, condition) != 1)
                condition = NULL;
            if (condition)
                rows = polynomial_add(arena, rows, 1, carried);
        }
        if (!condition)
            return NULL;
        if (!expr_is_integer(condition, 1) && !exprs_contain(*assumptions, condition))
            PUSH(arena, *assumptions, condition);
    }
    subscripts[first] = polynomial_expr(arena, rows);
    return expr_element(arena, shaped, subscripts);
}

typedef struct {
    const Symbol *flat, *shaped;
    ExprList before, after;
} Reshaping;

static const Expr *apply_shape(Arena *arena, const Expr *expr, void *data)
{
    const Reshaping *reshaping = data;
    if (expr->kind == EXPR_ADDRESS && expr->symbol == reshaping->flat)
        return expr_address(arena, reshaping->shaped);
    for (int k = 0; expr->symbol == reshaping->flat && k < reshaping->before.count; k++)
        if (expr_equal(expr, reshaping->before.items[k]))
            return reshaping->after.items[k];
    return expr;
}

static SymbolList replace_symbol(Arena *arena, SymbolList symbols, const Reshaping *reshaping)
{
    SymbolList replaced = {0};
    FOR_EACH (symbol, symbols)
        PUSH(arena, replaced, *symbol == reshaping->flat ? reshaping->shaped : *symbol);
    return replaced;
}

static bool try_shape(Model *model, Region *region, AccessList accesses, ExprList sizes)
{
    Arena *arena = model->analyzer->arena;
    Symbol *shaped = symbol_copy(arena, accesses.items[0].element->symbol);
    Reshaping reshaping = {.flat = accesses.items[0].element->symbol, .shaped = shaped};
    shaped->rank += sizes.count;
    if (shaped->rank > MAX_RANK)
        return false;
    for (int k = 0; k < sizes.count; k++)
        shaped->dimensions[shaped->rank - 1 - k] = sizes.items[k];

    ExprList assumptions = region->assumptions;
    FOR_EACH (access, accesses) {
        const Expr *element = reshape(model, access, shaped, &assumptions);
        if (!element)
            return false;
        for (int k = 0; k < access->element->count; k++)
            if (expr_uses(access->element->operands[k], reshaping.flat))
                return false;
        /* One text may stand in two scopes, and must then come out the same in both. */
        const Expr *earlier = apply_shape(arena, access->element, &reshaping);
        if (earlier != access->element && !expr_equal(earlier, element))
            return false;
        PUSH(arena, reshaping.before, access->element);
        PUSH(arena, reshaping.after, element);
    }

    region->body = stmt_rewrite_exprs(arena, region->body, apply_shape, &reshaping);
    region->assumptions = (ExprList){0};
    FOR_EACH (assumption, assumptions)
        PUSH(arena, region->assumptions, expr_rewrite(arena, *assumption, apply_shape, &reshaping));
    region->outer = replace_symbol(arena, region->outer, &reshaping);
    region->scratch = replace_symbol(arena, region->scratch, &reshaping);
    return true;
}

const Region *recover_dimensions(Analyzer *analyzer, const Region *region)
{
    Arena *arena = analyzer->arena;
    Region *shaped = arena_copy(arena, region, sizeof *region);
    SymbolList arrays = stmt_used(arena, region->body), early = stmt_used(arena, stmt_block(arena, region->prelude));
    FOR_EACH (array, region->outer)
        if ((*array)->table)
            symbols_add(arena, &early, (*array)->table);
    FOR_EACH (array, arrays) {
        if ((*array)->rank != symbol_table_rank(*array) + 1 || (*array)->storage == STORAGE_LOCAL ||
            symbols_contain(early, *array))
            continue;
        Model model = model_of(analyzer, shaped);
        AccessList accesses = accesses_to(arena, region_accesses(arena, shaped), *array);
        ExprList strides = {0};
        FOR_EACH (access, accesses)
            collect_strides(&model, access, &strides);
        for (int constants = 1; constants >= 0 && strides.count; constants--) {
            ExprList sizes = chain_dimensions(&model, strides, constants);
            if (sizes.count && try_shape(&model, shaped, accesses, sizes))
                break;
        }
    }
    return shaped;
}
