/* Scalar replacement. In `x[i] -= l[i][j] * x[j]`, for j < i, the array seems to be a recurrence. With `x[i]` in a
 * variable, the loop only reads the array, and the variable is a plain sum. */
#include "ast/analysis/dependence.h"
#include "ast/analysis/reduction.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_ELEMENTS = 16 };

/* Whether the element is the same in every iteration, and is never reached under another spelling. */
static bool is_fixed_element(Pass *pass, const Region *region, const Stmt *loop, const Expr *element)
{
    Arena *arena = pass->arena;
    Reduction reduction;
    if (element->kind != EXPR_ELEMENT || symbols_contain(stmt_declared(arena, loop), element->symbol) ||
        expr_uses_any(element_offset(arena, element), stmt_changed(arena, loop)) ||
        find_reduction(arena, loop, element->symbol, &reduction))
        return false;
    const Scope *scope = scope_of(arena, region->body, loop->loop.body);
    AccessList accesses = stmt_accesses(arena, loop->loop.body, scope), others = {0};
    FOR_EACH (access, accesses)
        if (!expr_equal(access->element, element))
            PUSH(arena, others, *access);
    Access write = {element, true, loop, scope};
    return !is_revisited(pass->analyzer, region, loop, &write, others, OP_EQUAL);
}

const Region *promote_elements(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    /* An element that is only stored to now and then might be read-only memory, or another thread's. */
    ExprList elements = {0};
    FOR_EACH (stmt, loop->loop.body->block.statements)
        if ((*stmt)->kind == STMT_ASSIGN && elements.count < MOST_ELEMENTS &&
            !exprs_contain(elements, (*stmt)->assign.target) &&
            is_fixed_element(pass, region, loop, (*stmt)->assign.target))
            PUSH(arena, elements, (*stmt)->assign.target);
    if (!elements.count)
        return refuse(pass, loop->location, "loop `%s` has no element of its own that every iteration sets",
                      iterator->label);

    StmtList statements = {0}, stores = {0};
    const Stmt *promoted = loop;
    FOR_EACH (element, elements) {
        const Symbol *own = symbol_new(arena, arena_format(arena, "%s_element", (*element)->symbol->name),
                                       STORAGE_LOCAL, (*element)->type);
        PUSH(arena, statements, stmt_declare(arena, loop->location, own, *element));
        promoted = stmt_replace_expr(arena, promoted, *element, expr_variable(arena, own));
        PUSH(arena, stores, stmt_assign(arena, loop->location, *element, expr_variable(arena, own)));
    }
    PUSH(arena, statements, promoted);
    stmts_splice(arena, &statements, stmt_block(arena, stores));
    return region_replace(pass, region, loop,
                          simplify_stmt(arena, if_loop_runs(arena, loop, stmt_block(arena, statements))));
}
