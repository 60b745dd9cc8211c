#include "ast/analysis/cost.h"

#include "ast/analysis/interval.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { UNKNOWN_TRIPS = 16, CALL_OPERATIONS = 16 };

const Expr *typical_trips(Analyzer *analyzer, const Region *region, const Stmt *loop)
{
    Arena *arena = analyzer->arena;
    long most = 0;
    if (expr_is_integer(loop->loop.upper, ENDLESS))
        return expr_index(arena, UNKNOWN_TRIPS);
    if (loop_most_trips(arena, loop, &most))
        return expr_index(arena, most);
    Variation variation = region_variation(arena, region);
    const Expr *trips = interval_of(&variation, loop_trips(arena, loop), scope_of(arena, region->body, loop)).high;
    return trips ? trips : expr_index(arena, UNKNOWN_TRIPS);
}

static bool count_operation(const Expr *expr, void *data)
{
    if (expr->kind == EXPR_OPERATION && operator_info(expr->op)->inexact)
        *(long *)data += CALL_OPERATIONS;
    else
        *(long *)data += expr->kind == EXPR_OPERATION || expr->kind == EXPR_ELEMENT;
    return expr->kind != EXPR_ELEMENT;
}

static bool count_outside_loops(const Stmt *stmt, void *data)
{
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count && stmt->kind != STMT_FOR; k++)
        expr_visit(exprs[k], count_operation, data);
    return stmt->kind != STMT_FOR;
}

const Expr *typical_operations(Analyzer *analyzer, const Region *region, const Stmt *loop)
{
    Arena *arena = analyzer->arena;
    long own = 0;
    stmt_visit(loop->loop.body, count_outside_loops, &own);
    const Expr *each = expr_index(arena, own);
    StmtList inner = stmt_outer_loops(arena, loop->loop.body);
    FOR_EACH (nested, inner)
        each = fold(arena, OP_ADD, each, typical_operations(analyzer, region, *nested));
    return fold(arena, OP_MULTIPLY, typical_trips(analyzer, region, loop), each);
}

static long access_bytes(Analyzer *analyzer, const Region *region, const Access *access)
{
    double bytes = scalar_bytes(access->element->type.scalar);
    const Expr *offset = element_offset(analyzer->arena, access->element);
    for (const Scope *scope = access->scope; scope; scope = scope->parent) {
        if (!scope->loop || !expr_uses(offset, scope->loop->loop.iterator))
            continue;
        bytes *= (double)estimate(analyzer, typical_trips(analyzer, region, scope->loop));
        /* A loop over tiles moves the access through the bounds of the loop inside it. */
        offset = expr_binary(analyzer->arena, OP_ADD, offset, scope->loop->loop.lower);
    }
    return bytes < 1e18 ? (long)bytes : (long)1e18;
}

long touched_bytes(Analyzer *analyzer, const Region *region, const Stmt *loop)
{
    Arena *arena = analyzer->arena;
    AccessList accesses = stmt_accesses(arena, loop, NULL);
    SymbolList symbols = stmt_used(arena, loop);
    long total = 0;
    FOR_EACH (symbol, symbols) {
        AccessList own = accesses_to(arena, accesses, *symbol);
        long most = 0;
        FOR_EACH (access, own) {
            long bytes = access_bytes(analyzer, region, access);
            most = bytes > most ? bytes : most;
        }
        if ((*symbol)->storage != STORAGE_LOCAL && total < (long)1e18)
            total += most;
    }
    return total;
}

static bool note_width(const Expr *expr, void *data)
{
    Scalar scalar = expr->type.scalar;
    if (scalar != TYPE_BOOL && (scalar_is_float(scalar) || expr->kind == EXPR_ELEMENT || scalar_bytes(scalar) <= 4) &&
        scalar_bytes(scalar) > *(int *)data)
        *(int *)data = scalar_bytes(scalar);
    return expr->kind != EXPR_ELEMENT;
}

static bool note_widths(const Stmt *stmt, void *data)
{
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count && stmt->kind != STMT_FOR; k++)
        expr_visit(exprs[k], note_width, data);
    /* An extreme of places is no subscript, and compilers compare a vector that outgrows a register lane by lane. */
    const Expr *value = stmt->kind == STMT_ASSIGN ? stmt->assign.value : NULL;
    if (value && (expr_is(value, OP_MIN) || expr_is(value, OP_MAX)) && scalar_bytes(value->type.scalar) > *(int *)data)
        *(int *)data = scalar_bytes(value->type.scalar);
    return true;
}

int widest_value(const Stmt *stmt)
{
    int bytes = 1;
    stmt_visit(stmt, note_widths, &bytes);
    return bytes;
}
