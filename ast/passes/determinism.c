#include "ast/passes/determinism.h"

#include "ast/walk.h"

enum { NARROWEST_REGISTER = 16 };

static bool find_float_operation(const Expr *expr, void *found)
{
    *(bool *)found |= expr->kind == EXPR_OPERATION && scalar_is_float(expr->type.scalar);
    return true;
}

bool computes_floats(const Stmt *stmt)
{
    bool found = false;
    stmt_visit_exprs(stmt, find_float_operation, &found);
    return found;
}

static const Stmt *stop_streaming(Arena *arena, const Stmt *stmt, void *data)
{
    (void)data;
    if (stmt->kind != STMT_FOR || !stmt->loop.schedule.streaming || !computes_floats(stmt))
        return stmt;
    Stmt *copy = stmt_copy(arena, stmt);
    copy->loop.schedule.streaming = false;
    return copy;
}

const Stmt *without_aligned_starts(Arena *arena, const Stmt *stmt)
{
    return stmt_rewrite(arena, stmt, stop_streaming, NULL);
}

const Region *with_fixed_bands(Pass *pass, const Region *region, int threads)
{
    Arena *arena = pass->arena;
    if (!computes_floats(region->body))
        return region;
    const Expr *fixed = expr_index(arena, threads > 1 ? threads : 1),
               *found = expr_operation(arena, OP_THREADS, fixed->type, 0, NULL);
    Region *result = region_with_body(pass, region, stmt_replace_expr(arena, region->body, found, fixed));
    /* The rest of the prelude is inspections, whose results are exact. */
    result->prelude = (StmtList){0};
    FOR_EACH (stmt, region->prelude)
        PUSH(arena, result->prelude,
             (*stmt)->kind == STMT_DECLARE ? stmt_replace_expr(arena, *stmt, found, fixed) : *stmt);
    return result;
}

bool fills_register(Type type, int vector_bytes)
{
    int bytes = scalar_bytes(type.scalar) * type.lanes;
    return type.lanes > 1 && bytes >= NARROWEST_REGISTER && bytes <= vector_bytes;
}

static const Expr *fuse(Arena *arena, const Expr *expr, void *vector_bytes)
{
    Type type = expr->type;
    if ((!expr_is(expr, OP_ADD) && !expr_is(expr, OP_SUBTRACT)) ||
        (type.scalar != TYPE_F32 && type.scalar != TYPE_F64) ||
        (type.lanes > 1 && !fills_register(type, *(int *)vector_bytes)))
        return expr;
    int side = expr_is(expr->operands[1], OP_MULTIPLY);
    const Expr *product = expr->operands[side];
    if (!expr_is(product, OP_MULTIPLY))
        return expr;
    const Expr *operands[] = {product->operands[0], product->operands[1], expr->operands[!side]};
    int subtracted = side ? 0 : 2;
    if (expr->op == OP_SUBTRACT)
        operands[subtracted] = expr_unary(arena, OP_NEGATE, operands[subtracted]);
    return expr_operation(arena, OP_FMA, type, COUNT_OF(operands), operands);
}

const Stmt *fuse_products(Arena *arena, const Stmt *stmt, int vector_bytes)
{
    return stmt_rewrite_exprs(arena, stmt, fuse, &vector_bytes);
}
