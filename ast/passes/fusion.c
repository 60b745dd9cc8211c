/* Merges two loops. It builds the merged loop first, and then asks whether that could be taken apart again. */
#include "ast/analysis/dependence.h"
#include "ast/passes/enclosure.h"
#include "ast/passes/transform.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

static bool same_trips(Arena *arena, const Stmt *first, const Stmt *second, SymbolList changed)
{
    const Expr *bounds[] = {first->loop.lower, first->loop.upper, second->loop.lower, second->loop.upper};
    for (int k = 0; k < COUNT_OF(bounds); k++)
        if (expr_uses_any(bounds[k], changed))
            return false;
    long difference = 0;
    return first->loop.step == second->loop.step &&
           constant_difference(arena, fold(arena, OP_SUBTRACT, bounds[1], bounds[0]),
                               fold(arena, OP_SUBTRACT, bounds[3], bounds[2]), &difference) &&
           difference == 0;
}

static const Stmt *merged_loop(Arena *arena, const Stmt *first, const Stmt *second)
{
    const Expr *shift = fold(arena, OP_SUBTRACT, second->loop.lower, first->loop.lower);
    const Expr *shifted = fold(arena, OP_ADD, expr_variable(arena, first->loop.iterator), shift);
    StmtList body = first->loop.body->block.statements;
    stmts_splice(arena, &body,
                 simplify_stmt(arena, stmt_replace_expr(arena, second->loop.body,
                                                        expr_variable(arena, second->loop.iterator), shifted)));
    return loop_with_body(arena, first, stmt_block(arena, body));
}

const Region *fuse_loops(Pass *pass, const Region *region, const Symbol *first_iterator, const Symbol *second_iterator)
{
    Arena *arena = pass->arena;
    const Stmt *first = find_loop(pass, region, first_iterator), *second = find_loop(pass, region, second_iterator);
    if (!first || !second)
        return NULL;
    const char *failure =
        arena_format(arena, "cannot merge loops `%s` and `%s`", first_iterator->label, second_iterator->label);
    const Stmt *block = enclosing_block(pass, region, first);
    StmtList old = block->block.statements;
    int begin = stmts_index(old, first), end = stmts_index(old, second);
    if (end <= begin || block->block.tasks)
        return refuse(pass, second->location, "%s: the second does not follow the first in one block", failure);
    const Stmt *span = stmt_block(arena, stmts_slice(arena, old, begin, end + 1));
    if (!require_unscheduled(pass, span) || !require_plain_nest(pass, region, first))
        return NULL;
    if (!same_trips(arena, first, second, stmt_changed(arena, span)))
        return refuse(pass, second->location, "%s: they may run a different number of times", failure);

    /* What stands between them goes before both if it can, and otherwise after. */
    StmtList statements = stmts_slice(arena, old, 0, begin), staying = stmts_slice(arena, old, begin, begin + 1);
    for (int k = begin + 1; k < end; k++) {
        StmtList *side = dependence_between(pass->analyzer, region, staying, stmts_slice(arena, old, k, k + 1)).symbol
                             ? &staying
                             : &statements;
        PUSH(arena, *side, old.items[k]);
    }
    StmtList late = stmts_slice(arena, staying, 1, staying.count);
    Dependence dependence = dependence_between(pass->analyzer, region, late, stmts_slice(arena, old, end, end + 1));
    if (dependence.symbol)
        return refuse(pass, dependence.location, "%s: a statement must stay between them, since %s", failure,
                      dependence.description);

    const Stmt *merged = merged_loop(arena, first, second);
    PUSH(arena, statements, merged);
    stmts_splice(arena, &statements, stmt_block(arena, late));
    stmts_splice(arena, &statements, stmt_block(arena, stmts_slice(arena, old, end + 1, old.count)));
    const Region *result = region_replace(pass, region, block, stmt_block(arena, statements));
    dependence = backward_dependence(pass->analyzer, result, stmt_find_loop(result->body, first_iterator),
                                     first->loop.body->block.statements.count);
    if (dependence.symbol)
        return refuse(pass, dependence.location, "%s: %s, and the order would change", failure, dependence.description);
    return result;
}
