/* The pieces that every kind of kernel is built from. */
#include "backends/opencl/kernel.h"

#include "ast/simplify.h"
#include "ast/walk.h"

static const Expr *place_variable(Arena *arena, const char *name, int dimension)
{
    const char *numbered = arena_format(arena, "%s%d", name, dimension);
    return expr_variable(arena, symbol_new(arena, numbered, STORAGE_LOCAL, scalar_type(TYPE_I64)));
}

Kernel *kernel_new(Arena *arena, Location location, int dimensions)
{
    Kernel *kernel = NEW(arena, Kernel);
    kernel->location = location;
    kernel->dimensions = dimensions;
    for (int d = 0; d < MAX_DIMENSIONS; d++)
        kernel->axes[d] =
            (Axis){1, expr_index(arena, 1), place_variable(arena, "group", d), place_variable(arena, "item", d)};
    return kernel;
}

long kernel_group_size(const Kernel *kernel)
{
    return (long)kernel->axes[0].items * kernel->axes[1].items * kernel->axes[2].items;
}

const Expr *kernel_item(Arena *arena, const Kernel *kernel)
{
    const Expr *item = expr_index(arena, 0);
    for (int d = kernel->dimensions; d-- > 0;)
        item =
            fold(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, item, kernel->axes[d].items), kernel->axes[d].item);
    return item;
}

const Expr *declare_value(Arena *arena, StmtList *statements, const char *name, const Expr *value)
{
    const Symbol *symbol = symbol_new(arena, name, STORAGE_LOCAL, value->type);
    PUSH(arena, *statements, stmt_declare(arena, (Location){0}, symbol, value));
    return expr_variable(arena, symbol);
}

static bool find_barrier(const Stmt *stmt, void *found)
{
    *(bool *)found |= stmt->kind == STMT_BARRIER;
    return true;
}

bool has_barrier(const Stmt *stmt)
{
    bool found = false;
    stmt_visit(stmt, find_barrier, &found);
    return found;
}

static bool find_spread(const Stmt *stmt, void *found)
{
    *(bool *)found |= stmt->kind == STMT_FOR && stmt->loop.schedule.spread != SPREAD_NONE;
    return !*(bool *)found;
}

bool has_spread_loop(const Stmt *stmt)
{
    bool found = false;
    stmt_visit(stmt, find_spread, &found);
    return found;
}

const Expr *divide_up(Arena *arena, const Expr *count, long divisor)
{
    return fold_constant(arena, OP_DIVIDE, fold_constant(arena, OP_ADD, count, divisor - 1), divisor);
}

Stmt *plain_loop(Arena *arena, const Stmt *loop)
{
    Stmt *plain = stmt_copy(arena, loop);
    plain->loop.schedule = (Schedule){0};
    return plain;
}

const Stmt *counted_loop(Arena *arena, const Expr *counter, const Expr *count, int unroll, const Stmt *body)
{
    Stmt *loop =
        stmt_copy(arena, stmt_for(arena, body->location, counter->symbol, expr_index(arena, 0), count, 1, body));
    loop->loop.schedule.unroll = unroll;
    return loop;
}

const Stmt *share_of_loop(Arena *arena, const Stmt *loop, const Expr *first, long stride, long depth)
{
    const Expr *start =
        fold(arena, OP_ADD, loop->loop.lower, fold_constant(arena, OP_MULTIPLY, first, loop->loop.step));
    if (depth == 1) {
        const Expr *inside = expr_binary(arena, OP_LESS, expr_variable(arena, loop->loop.iterator), loop->loop.upper);
        StmtList statements = {0};
        PUSH(arena, statements, stmt_declare(arena, loop->location, loop->loop.iterator, start));
        PUSH(arena, statements, stmt_if(arena, loop->location, inside, loop->loop.body, NULL));
        return stmt_block(arena, statements);
    }
    Stmt *share = plain_loop(arena, loop);
    share->loop.lower = start;
    share->loop.step *= stride;
    if (depth > 0) {
        const Expr *end = fold_constant(arena, OP_ADD, start, depth * share->loop.step);
        share->loop.upper = expr_binary(arena, OP_MIN, end, loop->loop.upper);
    }
    return share;
}

const Stmt *only_in_first(Arena *arena, const Expr *place, const Stmt *stmt)
{
    return stmt_if(arena, stmt->location, fold_constant(arena, OP_EQUAL, place, 0), stmt, NULL);
}

Lockstep loop_parts(Arena *arena, const Stmt *loop)
{
    if (loop->loop.schedule.lanes > 1 || loop->loop.schedule.copies > 1)
        return lockstep_loop(arena, loop);
    return (Lockstep){.main = plain_loop(arena, loop)};
}
