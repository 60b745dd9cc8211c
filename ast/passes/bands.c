#include "ast/passes/bands.h"

#include "ast/simplify.h"

/* Less work than this is over before other threads could start on it. */
enum { THREADED_OPERATIONS = 200000 };

const Expr *declare_bound(Arena *arena, StmtList *statements, const Stmt *loop, const char *suffix, const Expr *value)
{
    const char *name = arena_format(arena, "%s_%s", loop->loop.iterator->name, suffix);
    const Symbol *symbol = symbol_new(arena, name, STORAGE_LOCAL, value->type);
    PUSH(arena, *statements, stmt_declare(arena, loop->location, symbol, value));
    return expr_variable(arena, symbol);
}

const Symbol *derived_iterator(Arena *arena, const Stmt *loop, const char *suffix)
{
    Symbol *iterator = symbol_iterator(arena, arena_format(arena, "%s_%s", loop->loop.iterator->name, suffix));
    iterator->label = arena_format(arena, "%s.%s", loop->loop.iterator->label, suffix);
    return iterator;
}

const Expr *parts_in(Arena *arena, const Expr *a, const Expr *b)
{
    return fold(arena, OP_DIVIDE, fold_constant(arena, OP_SUBTRACT, fold(arena, OP_ADD, a, b), 1), b);
}

const Expr *band_count(const Pass *pass, const Expr *operations, int each)
{
    Arena *arena = pass->arena;
    const Expr *one = expr_index(arena, 1), *little = fold_constant(arena, OP_LESS, operations, THREADED_OPERATIONS);
    const Expr *threads = pass->deterministic ? one : expr_operation(arena, OP_THREADS, one->type, 0, NULL);
    return each ? expr_select(arena, little, one, fold_constant(arena, OP_MULTIPLY, threads, each)) : one;
}

const Stmt *band_loop(Arena *arena, Location location, const Symbol *band, const Expr *count, int ranges, StmtList body)
{
    Stmt *loop =
        stmt_copy(arena, stmt_for(arena, location, band, expr_index(arena, 0), count, 1, stmt_block(arena, body)));
    loop->loop.schedule = (Schedule){.spread = SPREAD_THREADS, .grain = ranges};
    return loop;
}

const Stmt *clamped_loop(Arena *arena, const Stmt *loop, const Expr *from, const Expr *to)
{
    Stmt *clamped = stmt_copy(arena, loop);
    clamped->loop.lower = expr_binary(arena, OP_MAX, from, loop->loop.lower);
    clamped->loop.upper = expr_binary(arena, OP_MIN, to, loop->loop.upper);
    return clamped;
}
