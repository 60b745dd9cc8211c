/* A thread's stack may be small, and running out of it cannot be noticed in time. So local arrays that are large, many
 * or of unknown length go to the region's one allocation, whose failure runs the original. */
#include "ast/analysis/access.h"
#include "ast/passes/lower_host.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { ALWAYS_ON_STACK = 1 << 10, LARGEST_ON_STACK = 1 << 16, STACK_BYTES = 1 << 18, CACHE_LINE = 64 };

typedef struct {
    const Symbol *local, *scratch;
    const Expr *start;
} Move;

static const Expr *move_element(Arena *arena, const Expr *expr, void *data)
{
    const Move *move = data;
    if (expr->symbol != move->local)
        return expr;
    if (expr->kind == EXPR_ADDRESS)
        return fold(arena, OP_ADD, expr_address(arena, move->scratch),
                    fold_constant(arena, OP_MULTIPLY, move->start, scalar_bytes(move->local->type.scalar)));
    return expr_with_type(
        arena, expr_element_at(arena, move->scratch, fold(arena, OP_ADD, move->start, element_offset(arena, expr))),
        expr->type);
}

/* Takes the array's bytes from `*room`, if it may stay on the stack. */
static bool fits_on_stack(Arena *arena, const Symbol *array, long *room)
{
    const Expr *length = array_length(arena, array);
    if (length->kind != EXPR_CONSTANT || length->integer > LARGEST_ON_STACK)
        return false;
    long bytes = length->integer * scalar_bytes(array->type.scalar);
    if (bytes > ALWAYS_ON_STACK && (bytes > LARGEST_ON_STACK || bytes > *room))
        return false;
    *room -= bytes;
    return true;
}

static const Stmt *loop_of_threads(const Scope *scope)
{
    while (scope && !(scope->loop && scope->loop->loop.schedule.spread == SPREAD_THREADS))
        scope = scope->parent;
    return scope ? scope->loop : NULL;
}

static void move_to_scratch(Arena *arena, Region *region, const Symbol *local)
{
    const Stmt *declaration = stmt_find_declaration(region->body, local);
    const Stmt *ranges = loop_of_threads(scope_of(arena, region->body, declaration)), *replacement = NULL;
    const Expr *length = array_length(arena, local), *start = expr_index(arena, 0);
    if (ranges) {
        long line = CACHE_LINE / scalar_bytes(local->type.scalar);
        const Expr *lines = fold_constant(arena, OP_DIVIDE, fold_constant(arena, OP_ADD, length, line - 1), line),
                   *pitch = fold_constant(arena, OP_MULTIPLY, lines, line);
        /* A single range starts no team, so the thread's number would be that in the caller's. */
        const Expr *thread = expr_select(arena, fold_constant(arena, OP_EQUAL, ranges->loop.upper, 1), start,
                                         expr_operation(arena, OP_THREAD, start->type, 0, NULL));
        const Symbol *own = symbol_new(arena, arena_format(arena, "%s_start", local->name), STORAGE_LOCAL, start->type);
        replacement = stmt_declare(arena, declaration->location, own, fold(arena, OP_MULTIPLY, thread, pitch));
        start = expr_variable(arena, own);
        length = fold(arena, OP_MULTIPLY, expr_operation(arena, OP_THREADS, start->type, 0, NULL), pitch);
    }
    Move move = {local, symbol_array(arena, local->name, STORAGE_SCRATCH, local->type.scalar, length), start};
    PUSH(arena, region->scratch, move.scratch);
    region->body =
        stmt_rewrite_exprs(arena, stmt_replace(arena, region->body, declaration, replacement), move_element, &move);
}

const Region *lower_buffers(Pass *pass, const Region *region)
{
    Region *result = region_copy(pass, region);
    SymbolList declared = stmt_declared(pass->arena, region->body);
    long room = STACK_BYTES;
    FOR_EACH (symbol, declared)
        if ((*symbol)->rank && !fits_on_stack(pass->arena, *symbol, &room))
            move_to_scratch(pass->arena, result, *symbol);
    return result;
}
