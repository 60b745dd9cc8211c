#include "ast/analysis/touches.h"

#include "ast/walk.h"

static bool is_listed(TouchList touches, const Access *access)
{
    FOR_EACH (touch, touches)
        if (touch->access && touch->write == access->write && touch->access->scope == access->scope &&
            expr_equal(touch->access->element, access->element))
            return true;
    return false;
}

TouchList stmt_touches(Arena *arena, const Stmt *stmt, const Scope *scope)
{
    TouchList touches = {0};
    SymbolList inner = {0}, used = stmt_used(arena, stmt), assigned = stmt_assigned(arena, stmt);
    if (stmt->kind == STMT_DECLARE)
        PUSH(arena, touches, (Touch){stmt->declare.symbol, true, NULL});
    else
        inner = stmt_declared(arena, stmt);
    FOR_EACH (symbol, used)
        if (!(*symbol)->rank && (*symbol)->storage != STORAGE_ITERATOR && !symbols_contain(inner, *symbol))
            PUSH(arena, touches, (Touch){*symbol, symbols_contain(assigned, *symbol), NULL});
    AccessList accesses = stmt_accesses(arena, stmt, scope);
    FOR_EACH (access, accesses)
        if (!symbols_contain(inner, access->element->symbol) && !is_listed(touches, access))
            PUSH(arena, touches, (Touch){access->element->symbol, access->write, access});
    return touches;
}

TouchList head_touches(Arena *arena, const Stmt *stmt, const Scope *scope)
{
    const Stmt *nothing = stmt_block(arena, (StmtList){0});
    return stmt_touches(arena,
                        stmt->kind == STMT_FOR ? loop_with_body(arena, stmt, nothing)
                                               : stmt_if(arena, stmt->location, stmt->branch.condition, nothing, NULL),
                        scope);
}

bool touches_conflict(const Touch *a, const Touch *b)
{
    return a->symbol == b->symbol && (a->write || b->write);
}
