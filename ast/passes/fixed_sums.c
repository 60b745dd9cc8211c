/* `if (near) force[i][0] += ...` and its like look like bins: there are several elements, or a condition. Each gets a
 * variable for its sum, which is added to it after the loop. */
#include "ast/analysis/access.h"
#include "ast/analysis/reduction.h"
#include "ast/passes/chain.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_SUMS = 16 };

/* The elements of a float array that the loop only adds to, if they are few and fixed. */
static ExprList summed_elements(Arena *arena, const Stmt *loop, const Symbol *array, Reduction *reduction)
{
    if (!array->rank || !scalar_is_float(array->type.scalar) || symbols_contain(stmt_declared(arena, loop), array) ||
        !find_reduction(arena, loop, array, reduction) || reduction->target || reduction->op != OP_ADD)
        return (ExprList){0};
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, loop, NULL), array);
    SymbolList changed = stmt_changed(arena, loop);
    ExprList elements = {0};
    FOR_EACH (access, accesses) {
        for (int k = 0; k < access->element->count; k++)
            if (expr_uses_any(access->element->operands[k], changed))
                return (ExprList){0};
        if (!exprs_contain(elements, access->element))
            PUSH(arena, elements, access->element);
    }
    return elements.count <= MOST_SUMS ? elements : (ExprList){0};
}

const Region *sum_in_variables(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator), *changed = loop;
    if (!loop || !require_relaxed(pass, loop, "keep sums in variables"))
        return NULL;
    Location location = loop->location;
    StmtList statements = {0}, after = {0};
    SymbolList arrays = stmt_assigned(arena, loop);
    FOR_EACH (array, arrays) {
        Reduction reduction;
        ExprList elements = summed_elements(arena, loop, *array, &reduction);
        FOR_EACH (element, elements) {
            const Symbol *own =
                symbol_new(arena, arena_format(arena, "%s_sum", (*array)->name), STORAGE_LOCAL, (*element)->type);
            const Expr *sum = expr_variable(arena, own), *nothing = reduction_identity(arena, &reduction);
            PUSH(arena, statements, stmt_declare(arena, location, own, nothing));
            changed = stmt_replace_expr(arena, changed, *element, sum);
            /* An element that the loop never added to need not exist. */
            const Stmt *add =
                stmt_assign(arena, location, *element, reduction_combine(arena, &reduction, *element, sum));
            PUSH(arena, after, stmt_if(arena, location, expr_binary(arena, OP_NOT_EQUAL, sum, nothing), add, NULL));
        }
    }
    if (!after.count)
        return refuse(pass, location, "loop `%s` adds floats to no few fixed elements", iterator->label);
    PUSH(arena, statements, changed);
    stmts_splice(arena, &statements, stmt_block(arena, after));
    return region_replace(pass, region, loop, stmt_block(arena, statements));
}
