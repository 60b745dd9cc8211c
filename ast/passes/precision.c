#include "ast/passes/precision.h"

#include "ast/analysis/footprint.h"
#include "ast/simplify.h"
#include "ast/walk.h"

static Scalar raised(Scalar scalar)
{
    return scalar == TYPE_F32 ? TYPE_F64 : scalar == TYPE_F64 ? TYPE_F80 : scalar;
}

typedef struct {
    SymbolList narrow, wide;
} Shadows;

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
    return expr_cast(arena, wide,
                     symbol->rank ? expr_element(arena, symbol, expr->operands) : expr_variable(arena, symbol));
}

static const Stmt *raise_stmt(Arena *arena, const Stmt *stmt, void *data)
{
    if (stmt->kind == STMT_DECLARE)
        return stmt_declare(arena, stmt->location, shadow_of(data, stmt->declare.symbol), stmt->declare.value);
    if (stmt->kind != STMT_ASSIGN || !expr_is(stmt->assign.target, OP_CAST))
        return stmt;
    const Expr *target = stmt->assign.target->operands[0];
    return stmt_assign(arena, stmt->location, target, expr_cast(arena, target->type.scalar, stmt->assign.value));
}

static const Stmt *copy_loop(Arena *arena, const Footprint *footprint, const Symbol *to, const Symbol *from)
{
    const Symbol *at = symbol_iterator(arena, "at");
    const Expr *offset = expr_variable(arena, at);
    const Expr *value = expr_cast(arena, to->type.scalar, element_at_offset(arena, from, offset));
    return stmt_for(arena, footprint->location, at, footprint->begin, footprint->end, 1,
                    stmt_assign(arena, footprint->location, element_at_offset(arena, to, offset), value));
}

const Outline *raise_precision(Pass *pass, const Outline *outline)
{
    const Region *region = outline->region;
    Arena *arena = pass->arena;
    Shadows shadows = {0};
    StmtList before = {0}, after = {0};
    ExprList guards = outline->guards;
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
        } else if (footprint->read && footprint->exact && !symbol->object &&
                   estimate(pass->analyzer, footprint->begin) >= 0) {
            Symbol *wide = add_shadow(arena, &shadows, symbol, STORAGE_SCRATCH);
            wide->dimensions[0] = rows_to_reach(arena, wide, footprint->end);
            PUSH(arena, guards, fold_constant(arena, OP_GREATER_EQUAL, footprint->begin, 0));
            PUSH(arena, result->scratch, wide);
            PUSH(arena, before, copy_loop(arena, footprint, wide, symbol));
            PUSH(arena, after, copy_loop(arena, footprint, symbol, wide));
        }
    }
    stmts_splice(
        arena, &before,
        stmt_rewrite(arena, stmt_rewrite_exprs(arena, region->body, raise_node, &shadows), raise_stmt, &shadows));
    stmts_splice(arena, &before, stmt_block(arena, after));
    result->body = stmt_block(arena, before);
    Outline *raised_outline = arena_copy(arena, outline, sizeof *outline);
    raised_outline->region = result;
    raised_outline->guards = guards;
    return raised_outline;
}
