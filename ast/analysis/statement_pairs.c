#include "ast/analysis/statement_pairs.h"

#include "ast/analysis/meeting.h"
#include "ast/walk.h"

static bool sets_variable_of(Arena *arena, const Stmt *writer, const Stmt *user, SymbolList ignored)
{
    SymbolList changed = stmt_changed(arena, writer), declared = stmt_declared(arena, writer);
    FOR_EACH (symbol, changed)
        if ((!(*symbol)->rank || symbols_contain(declared, *symbol)) && !symbols_contain(ignored, *symbol) &&
            stmt_uses(user, *symbol))
            return true;
    return false;
}

static bool share_variable(Arena *arena, const Stmt *a, const Stmt *b, SymbolList ignored)
{
    return sets_variable_of(arena, a, b, ignored) || sets_variable_of(arena, b, a, ignored);
}

bool statements_conflict(Analyzer *analyzer, const Region *region, const Stmt *first, const Stmt *second)
{
    Arena *arena = analyzer->arena;
    if (share_variable(arena, first, second, (SymbolList){0}))
        return true;
    const Scope *first_scope = scope_of(arena, region->body, first),
                *second_scope = scope_of(arena, region->body, second);
    StmtList first_loops = scope_loops(arena, first_scope), second_loops = scope_loops(arena, second_scope);
    DirectionList directions = {0};
    FOR_EACH (loop, first_loops)
        if (stmts_index(second_loops, *loop) >= 0)
            PUSH(arena, directions, (Direction){*loop, OP_EQUAL, 0});
    AccessList first_accesses = stmt_accesses(arena, first, first_scope),
               second_accesses = stmt_accesses(arena, second, second_scope);
    Model model = model_of(analyzer, region);
    FOR_EACH (a, first_accesses)
        FOR_EACH (b, second_accesses)
            if (may_conflict(a, b) && may_meet(&model, a, b, directions))
                return true;
    return false;
}

static Placed shared_accesses(Arena *arena, const Region *region, const Stmt *stmt, const Expr *const *point,
                              SymbolList private)
{
    Placed all = placed_accesses(arena, region, stmt, point), shared = {.point = point};
    FOR_EACH (access, all.accesses)
        if (!symbols_contain(private, access->element->symbol))
            PUSH(arena, shared.accesses, *access);
    return shared;
}

Distance statements_distance(Analyzer *analyzer, const Region *region, const Stmt *loop, const Stmt *first,
                             const Stmt *second)
{
    Arena *arena = analyzer->arena;
    SymbolList private = stmt_declared(arena, loop);
    if (share_variable(arena, first, second, private))
        return (Distance){.any = true, .unbounded = true};
    const Expr *point = expr_variable(arena, loop->loop.iterator);
    Distance distance;
    conflict_distances(analyzer, region, loop, OP_LESS, shared_accesses(arena, region, first, &point, private),
                       shared_accesses(arena, region, second, &point, private), 1, &distance);
    return distance;
}
