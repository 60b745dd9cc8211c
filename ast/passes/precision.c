#include "ast/passes/precision.h"

#include "ast/analysis/footprint.h"
#include "ast/simplify.h"
#include "ast/walk.h"

static Scalar raised(Scalar scalar)
{
    return scalar == TYPE_F32 ? TYPE_F64 : scalar == TYPE_F64 ? TYPE_F80 : scalar;
}

/* An outer array keeps its type. What rounding adds to an element is kept beside it, and taken off on reading. */
typedef struct {
    const Symbol *array, *remainders;
    const Expr *begin;
} Remainders;

typedef struct {
    SymbolList narrow, wide;
    LIST(Remainders) remainders;
} Shadows;

static const Expr *remainder_of(Arena *arena, const Shadows *shadows, const Expr *element)
{
    FOR_EACH (each, shadows->remainders)
        if (each->array == element->symbol)
            return expr_element_at(arena, each->remainders,
                                   fold(arena, OP_SUBTRACT, element_offset(arena, element), each->begin));
    return NULL;
}

static const Symbol *shadow_of(const Shadows *shadows, const Symbol *symbol)
{
    for (int k = 0; k < shadows->narrow.count; k++)
        if (shadows->narrow.items[k] == symbol)
            return shadows->wide.items[k];
    return symbol;
}

static Symbol *add_shadow(Arena *arena, Shadows *shadows, const Symbol *symbol, Storage storage)
{
    Symbol *wide = symbol_copy(arena, symbol);
    wide->type.scalar = raised(symbol->type.scalar);
    wide->storage = storage;
    PUSH(arena, shadows->narrow, symbol);
    PUSH(arena, shadows->wide, wide);
    return wide;
}

/* Every floating-point node comes out one step wider than it was. */
static const Expr *raise_node(Arena *arena, const Expr *expr, void *data)
{
    Scalar wide = raised(expr->type.scalar);
    if (!scalar_is_float(wide))
        return expr;
    if (!expr->symbol)
        return expr_with_type(arena, expr, scalar_type(wide));
    const Symbol *symbol = shadow_of(data, expr->symbol);
    const Expr *value = expr_cast(
        arena, wide, symbol->rank ? expr_element(arena, symbol, expr->operands) : expr_variable(arena, symbol));
    const Expr *remainder = remainder_of(arena, data, expr);
    return remainder ? expr_binary(arena, OP_SUBTRACT, value, expr_cast(arena, wide, remainder)) : value;
}

static const Stmt *raise_stmt(Arena *arena, const Stmt *stmt, void *data)
{
    Location location = stmt->location;
    if (stmt->kind == STMT_DECLARE)
        return stmt_declare(arena, location, shadow_of(data, stmt->declare.symbol), stmt->declare.value);
    if (stmt->kind != STMT_ASSIGN || stmt->assign.target->kind != EXPR_OPERATION)
        return stmt;
    const Expr *read = stmt->assign.target, *value = stmt->assign.value;

    if (expr_is(read, OP_CAST))
        return stmt_assign(arena, location, read->operands[0], expr_cast(arena, read->operands[0]->type.scalar, value));

    const Expr *element = read->operands[0]->operands[0], *remainder = read->operands[1]->operands[0];
    const Expr *whole = expr_variable(arena, symbol_new(arena, "whole", STORAGE_LOCAL, value->type));
    const Expr *rounded = expr_cast(arena, element->type.scalar, whole),
               *zero = expr_real(arena, element->type.scalar, 0);
    const Expr *excess = expr_binary(arena, OP_SUBTRACT, expr_cast(arena, whole->type.scalar, rounded), whole);
    const Expr *finite = expr_binary(arena, OP_EQUAL, expr_binary(arena, OP_SUBTRACT, rounded, rounded), zero);
    StmtList statements = {0};
    PUSH(arena, statements, stmt_declare(arena, location, whole->symbol, value));
    PUSH(arena, statements,
         stmt_assign(arena, location, remainder,
                     expr_select(arena, finite, expr_cast(arena, element->type.scalar, excess), zero)));
    PUSH(arena, statements, stmt_assign(arena, location, element, rounded));
    return stmt_block(arena, statements);
}

static const Stmt *add_remainders(Arena *arena, Shadows *shadows, const Footprint *footprint, Region *region)
{
    const Symbol *array = footprint->array, *at = symbol_iterator(arena, "at");
    const Expr *length = fold(arena, OP_SUBTRACT, footprint->end, footprint->begin);
    const Symbol *remainders =
        symbol_array(arena, arena_format(arena, "%s_excess", array->name), STORAGE_SCRATCH, array->type.scalar, length);
    PUSH(arena, shadows->remainders, (Remainders){array, remainders, footprint->begin});
    PUSH(arena, region->scratch, remainders);
    const Stmt *clear =
        stmt_assign(arena, footprint->location, expr_element_at(arena, remainders, expr_variable(arena, at)),
                    expr_real(arena, array->type.scalar, 0));
    return stmt_for(arena, footprint->location, at, expr_index(arena, 0), length, 1, clear);
}

const Outline *raise_precision(Pass *pass, const Outline *outline)
{
    const Region *region = outline->region;
    Arena *arena = pass->arena;
    Shadows shadows = {0};
    StmtList before = {0}, after = {0};

    Region *result = region_copy(pass, region);
    result->scratch = (SymbolList){0};
    FOR_EACH (array, region->scratch)
        PUSH(arena, result->scratch, add_shadow(arena, &shadows, *array, STORAGE_SCRATCH));

    SymbolList changed = stmt_changed(arena, region->body);
    FOR_EACH (each, changed) {
        const Symbol *symbol = *each;
        const Footprint *footprint = footprint_of(outline->footprints, symbol);
        if (!scalar_is_float(symbol->type.scalar) || symbol->storage == STORAGE_SCRATCH)
            continue;
        if (symbol->storage == STORAGE_LOCAL) {
            add_shadow(arena, &shadows, symbol, STORAGE_LOCAL);
        } else if (!symbol->rank) {
            const Expr *narrow = expr_variable(arena, symbol),
                       *wide = expr_variable(arena, add_shadow(arena, &shadows, symbol, STORAGE_LOCAL));
            PUSH(arena, before,
                 stmt_declare(arena, region->location, wide->symbol, expr_cast(arena, wide->type.scalar, narrow)));
            PUSH(arena, after,
                 stmt_assign(arena, region->location, narrow, expr_cast(arena, narrow->type.scalar, wide)));
        } else if (footprint->read) {
            PUSH(arena, before, add_remainders(arena, &shadows, footprint, result));
        }
    }
    stmts_splice(
        arena, &before,
        stmt_rewrite(arena, stmt_rewrite_exprs(arena, region->body, raise_node, &shadows), raise_stmt, &shadows));
    stmts_splice(arena, &before, stmt_block(arena, after));
    result->body = stmt_block(arena, before);
    Outline *raised_outline = arena_copy(arena, outline, sizeof *outline);
    raised_outline->region = result;

    return raised_outline;
}
