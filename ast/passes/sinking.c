/* Undoes hoisting by hand. `float scale = a[i][k];` between two loops keeps them from being swapped or blocked, and the
 * compiler hoists again whatever still stays the same in the end. */
#include "ast/passes/transform.h"
#include "ast/walk.h"

enum { LARGEST_VALUE = 100 };

/* Whether the value is the same wherever the later statements use the variable. */
static bool can_sink(Arena *arena, const Stmt *stmt, const Stmt *later)
{
    if (stmt->kind != STMT_DECLARE || !stmt->declare.value ||
        expr_nodes(stmt->declare.value, LARGEST_VALUE) > LARGEST_VALUE)
        return false;
    SymbolList assigned = stmt_assigned(arena, later);
    StmtList loops = stmt_loops(arena, later);
    FOR_EACH (loop, loops)
        if (expr_uses((*loop)->loop.lower, stmt->declare.symbol) ||
            expr_uses((*loop)->loop.upper, stmt->declare.symbol))
            return false;
    return !symbols_contain(assigned, stmt->declare.symbol) && !expr_uses_any(stmt->declare.value, assigned);
}

const Region *sink_definitions(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    StmtList kept = {0}, rest = loop->loop.body->block.statements;
    while (rest.count) {
        const Stmt *stmt = rest.items[0], *later = stmt_block(arena, stmts_slice(arena, rest, 1, rest.count));
        if (stmt_loops(arena, later).count && can_sink(arena, stmt, later))
            later = stmt_replace_expr(arena, later, expr_variable(arena, stmt->declare.symbol), stmt->declare.value);
        else
            PUSH(arena, kept, stmt);
        rest = later->block.statements;
    }
    if (kept.count == loop->loop.body->block.statements.count)
        return refuse(pass, loop->location, "loop `%s` has no variable that its inner loops could compute themselves",
                      iterator->label);
    return region_replace(pass, region, loop, loop_with_body(arena, loop, stmt_block(arena, kept)));
}
