/* Sizes and pointers that lie in memory hide a loop's shape: `j < m->cols`, `m->data[j]`. Where the region never
 * changes one, the prelude reads it, and it counts as a parameter from then on. The prelude may read only what the
 * region is certain to, so a read inside a loop comes with the condition under which that loop runs. */
#include "ast/analysis/footprint.h"
#include "ast/analysis/interval.h"
#include "ast/passes/normalize.h"
#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    Pass *pass;
    const Region *region; /* as it was at the start */
    Variation variation;
    AccessList accesses;
    ExprList wanted;
    const Expr *valid; /* the region's assumptions, on which any certainty rests */
    Region *result;
} Reading;

static bool is_fixed(const Reading *reading, const Expr *element)
{
    const Symbol *array = element->symbol;
    return array->storage == STORAGE_OUTER && array->rank == 1 && scalar_is_integer(element->type.scalar) &&
           !symbols_contain(reading->variation.assigned, array) &&
           is_parameter(&reading->variation, element->operands[0]);
}

static bool is_in_first_struct(const Expr *element)
{
    const Expr *subscript = element->operands[0];
    return element->count == 1 && subscript->kind == EXPR_CONSTANT && subscript->integer >= 0 &&
           subscript->integer < element->symbol->record_bytes / scalar_bytes(element->type.scalar);
}

static bool want(const Expr *expr, void *data)
{
    Reading *reading = data;
    if (expr->kind == EXPR_ELEMENT && is_fixed(reading, expr) && !exprs_contain(reading->wanted, expr))
        PUSH(reading->pass->arena, reading->wanted, expr);
    return true;
}

static void find_wanted(Reading *reading)
{
    Arena *arena = reading->pass->arena;
    AccessList accesses = stmt_accesses(arena, reading->region->body, NULL);
    FOR_EACH (access, accesses) {
        const Expr *element = access->element;
        if (access->stmt->kind == STMT_FOR || is_in_first_struct(element))
            want(element, reading);
        if (symbol_table_rank(element->symbol) == 1)
            want(expr_row_pointer(arena, element), reading);
        for (int k = 0; k < element->count; k++)
            expr_visit(element->operands[k], want, reading);
    }
}

static bool vouches_for(const Expr *witness, const Expr *element)
{
    const Symbol *a = witness->symbol, *b = element->symbol;
    return expr_equal(witness, element) || ((a == b || (a->object && a->object == b->object)) &&
                                            is_in_first_struct(witness) && is_in_first_struct(element));
}

static bool uses_prelude(const Reading *reading, const Expr *expr)
{
    FOR_EACH (stmt, reading->region->prelude)
        if (expr_uses(expr, (*stmt)->declare.symbol))
            return true;
    return false;
}

/* The prelude runs before the guards, so it may read an integer that a store was yet to change through an alias. C lets
 * a store of a float change one only if that is a byte. */
static bool may_be_stale(const Reading *reading, const Expr *expr)
{
    bool has_bytes = false;
    FOR_EACH (stmt, reading->region->prelude)
        has_bytes = has_bytes || scalar_bytes((*stmt)->declare.symbol->type.scalar) == 1;
    FOR_EACH (access, reading->accesses)
        if (access->write && access->element->symbol->storage == STORAGE_OUTER &&
            (has_bytes || !scalar_is_float(access->element->type.scalar)))
            return uses_prelude(reading, expr);
    return false;
}

static const Expr *declare(Reading *reading, const char *name, const Expr *value)
{
    Arena *arena = reading->pass->arena;
    Symbol *symbol = symbol_new(arena, name, STORAGE_LOCAL, value->type);
    symbol->defined_as = value;
    PUSH(arena, reading->result->prelude, stmt_declare(arena, reading->region->location, symbol, value));
    return expr_variable(arena, symbol);
}

/* A variable, since the condition stands in every later question about the prelude's reads. */
static const Expr *named(Reading *reading, const Expr *condition)
{
    Arena *arena = reading->pass->arena;
    if (condition->kind == EXPR_CONSTANT)
        return condition;
    const Expr *value = expr_cast(arena, TYPE_I64, condition), *variable = NULL;
    FOR_EACH (stmt, reading->result->prelude)
        if (expr_equal((*stmt)->declare.value, value))
            variable = expr_variable(arena, (*stmt)->declare.symbol);
    return fold_constant(arena, OP_GREATER, variable ? variable : declare(reading, "readable", value), 0);
}

static void assume(Reading *reading, const Expr *condition)
{
    if (!expr_is_integer(condition, 1) && !exprs_contain(reading->result->assumptions, condition))
        PUSH(reading->pass->arena, reading->result->assumptions, condition);
}

/* When the prelude may read the element; NULL if it may not. */
static const Expr *readable_if(Reading *reading, const Expr *element)
{
    Arena *arena = reading->pass->arena;
    const Symbol *array = element->symbol;
    const Expr *subscript = element->operands[0];
    AccessList evidence = {0}, uses = {0};
    bool always = array->always_readable && is_in_first_struct(element);
    FOR_EACH (access, reading->accesses) {
        if (!vouches_for(access->element, element))
            continue;
        PUSH(arena, evidence, *access);
        if (expr_equal(access->element, element))
            PUSH(arena, uses, *access);
        always = always || (!access->scope && !array->address && subscript->kind == EXPR_CONSTANT);
    }
    if (always)
        return expr_integer(arena, TYPE_BOOL, 1);

    Certainty certainty = access_certainty(reading->pass->analyzer, reading->region, evidence, uses);
    if (!certainty.certain || may_be_stale(reading, subscript) ||
        estimate(reading->pass->analyzer, certainty.suffices) != 1)
        return NULL;
    assume(reading, certainty.suffices);
    const Expr *certain = certainty.certain;
    if (may_be_stale(reading, certain)) {
        const Expr *exists = fold_constant(arena, OP_NOT_EQUAL, expr_address(arena, array), 0);
        assume(reading, fold(arena, OP_OR, exists, expr_unary(arena, OP_NOT, certain)));
        certain = fold(arena, OP_AND, certain, exists);
    }
    return named(reading, fold(arena, OP_AND, reading->valid, certain));
}

const Region *read_early(Pass *pass, const Region *region)
{
    Arena *arena = pass->arena;
    Reading reading = {pass,
                       region,
                       region_variation(arena, region),
                       region_accesses(arena, region),
                       .valid = expr_integer(arena, TYPE_BOOL, 1),
                       .result = region_copy(pass, region)};
    FOR_EACH (assumption, region->assumptions)
        reading.valid = fold(arena, OP_AND, reading.valid, *assumption);
    find_wanted(&reading);

    bool changed = false;
    FOR_EACH (each, reading.wanted) {
        const Expr *element = *each, *variable = early_value(arena, region, element);
        if (variable && !stmt_has_expr(region->body, element))
            continue;
        const Expr *condition = variable ? NULL : readable_if(&reading, element);
        if (condition) {
            const Expr *value =
                condition->kind == EXPR_CONSTANT && condition->integer
                    ? element
                    : expr_select(arena, condition, element, expr_integer(arena, element->type.scalar, 0));
            variable = declare(&reading, arena_format(arena, "%s_value", element->symbol->name), value);
        }
        if (variable) {
            reading.result->body = stmt_replace_expr(arena, reading.result->body, element, variable);
            changed = true;
        }
    }
    return changed ? reading.result : region;
}

const Expr *early_value(Arena *arena, const Region *region, const Expr *element)
{
    FOR_EACH (stmt, region->prelude) {
        const Expr *value = (*stmt)->declare.value;
        if (expr_equal(expr_is(value, OP_SELECT) ? value->operands[1] : value, element))
            return expr_variable(arena, (*stmt)->declare.symbol);
    }
    return NULL;
}
