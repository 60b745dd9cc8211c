#include "ast/passes/padding.h"

#include "ast/analysis/reduction.h"
#include "ast/passes/bands.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { LARGEST_GROUP = 64 };

/* Something that an iteration would change again if it were repeated, other than these totals; or NULL. */
static const Symbol *other_result(Arena *arena, const Stmt *loop, ReductionList totals)
{
    SymbolList assigned = stmt_assigned(arena, loop), harmless = stmt_declared(arena, loop);
    FOR_EACH (total, totals)
        if (total->target)
            PUSH(arena, harmless, total->symbol);
    FOR_EACH (symbol, assigned)
        if (!symbols_contain(harmless, *symbol))
            return *symbol;
    return NULL;
}

/* Compared in the width of the total, so that the mask needs no conversion. */
static const Expr *is_within(Arena *arena, const Reduction *total, const Expr *place, const Expr *final)
{
    const Expr *sides[] = {place, final};
    for (int k = 0; k < COUNT_OF(sides) && scalar_bytes(total->target->type.scalar) < 8; k++)
        sides[k] = expr_operation(arena, OP_EXACT_CAST, scalar_type(TYPE_I32), 1, (const Expr *[]){sides[k]});
    return expr_binary(arena, OP_LESS_EQUAL, sides[0], sides[1]);
}

/* Runs one iteration on totals of its own, and folds those into the real ones unless `place` is past `final`.
 * Both count the iterations after `from`. */
static const Stmt *trial_iteration(Arena *arena, const Stmt *loop, ReductionList totals, const Expr *from,
                                   const Expr *place, const Expr *final)
{
    const Expr *iteration =
        fold(arena, OP_ADD, from,
             fold_constant(arena, OP_MULTIPLY, expr_binary(arena, OP_MIN, place, final), loop->loop.step));
    const Stmt *body = labelled_copy(arena, loop->loop.body, "last");
    StmtList statements = {0}, after = {0};
    FOR_EACH (total, totals) {
        const Symbol *term =
            symbol_new(arena, arena_format(arena, "%s_term", total->symbol->name), STORAGE_LOCAL, total->target->type);
        const Expr *identity = reduction_identity(arena, total),
                   *kept =
                       expr_select(arena, is_within(arena, total, place, final), expr_variable(arena, term), identity);
        body = reduction_redirect(arena, body, total, term);
        PUSH(arena, statements, stmt_declare(arena, loop->location, term, identity));
        PUSH(arena, after,
             stmt_assign(arena, loop->location, total->target, reduction_combine(arena, total, total->target, kept)));
    }
    stmts_splice(arena, &statements,
                 stmt_replace_expr(arena, body, expr_variable(arena, loop->loop.iterator), iteration));
    stmts_splice(arena, &statements, stmt_block(arena, after));
    return stmt_block(arena, statements);
}

const Region *pad_reduction(Pass *pass, const Region *region, const Symbol *iterator, int group, const Symbol *last)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    const Region *reordered =
        loop && require_full_count(pass, loop) ? reassociate_across(pass, region, iterator) : NULL;
    if (!reordered)
        return NULL;
    const char *failure = arena_format(arena, "cannot pad loop `%s`", iterator->label);
    ReductionList totals = stmt_find_loop(reordered->body, iterator)->loop.schedule.reductions;
    const Symbol *other = other_result(arena, loop, totals);
    if (group < 2 || group > LARGEST_GROUP || (group & (group - 1)))
        return refuse(pass, loop->location, "%s: a group is a power of two from 2 to %d", failure, LARGEST_GROUP);
    if (other)
        return refuse(pass, loop->location, "%s: it writes `%s`, which is not one total", failure, other->name);

    /* The last group has at least one iteration of its own. A division would delay the branch that ends the loop. */
    long step = loop->loop.step;
    const Expr *earlier = fold_constant(arena, OP_SUBTRACT, loop_trips(arena, loop), 1);
    const Expr *groups = fold_constant(arena, OP_SHIFT_RIGHT, earlier, __builtin_ctz((unsigned)group));
    const Expr *end = fold(arena, OP_ADD, loop->loop.lower, fold_constant(arena, OP_MULTIPLY, groups, group * step));
    StmtList statements = {0};
    const Expr *from = declare_bound(arena, &statements, loop, "from", end),
               *final = declare_bound(arena, &statements, loop, "final",
                                      fold_constant(arena, OP_BIT_AND, earlier, group - 1));
    PUSH(arena, statements, stmt_for(arena, loop->location, iterator, loop->loop.lower, end, step, loop->loop.body));

    PUSH(arena, statements,
         stmt_for(arena, loop->location, last, expr_index(arena, 0), expr_index(arena, group), 1,
                  trial_iteration(arena, loop, totals, from, expr_variable(arena, last), final)));
    return region_replace(pass, region, loop, if_loop_runs(arena, loop, stmt_block(arena, statements)));
}
