/* A dependence that only some iterations or some arguments have need not hold up the others. The loop is cut into
 * ranges that have none, or gets a second version for the arguments that do. */
#include "ast/analysis/crossing.h"
#include "ast/analysis/dependence.h"
#include "ast/passes/magnitude.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* Enough for the iterations before, at and after the one that writes what all of them read. */
enum { MOST_RANGES = 3 };

static const Region *refuse_for(Pass *pass, const char *action, const Stmt *loop, Dependence dependence)
{
    if (!dependence.symbol)
        return refuse(pass, loop->location, "cannot %s loop `%s`: nothing holds it up", action,
                      loop->loop.iterator->label);
    return refuse(pass, dependence.location, "cannot %s loop `%s`: %s in another iteration", action,
                  loop->loop.iterator->label, dependence.description);
}

const Region *cut_at_dependences(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *original = find_unscheduled_loop(pass, region, iterator);
    if (!original)
        return NULL;
    Dependence dependence = carried_dependence(pass->analyzer, region, original, (SymbolList){0});
    const Stmt *rest = original;
    for (int range = 2; range <= MOST_RANGES && dependence.symbol && dependence.symbol->rank; range++) {
        const Expr *cut = first_dependent_iteration(pass->analyzer, rest);
        region = cut ? assume_moderate(pass, region, original, cut) : NULL;
        if (!region)
            break;
        Stmt *first = stmt_copy(arena, rest);
        Stmt *second = stmt_copy(arena, labelled_copy(arena, original, arena_format(arena, "range%d", range)));
        first->loop.upper = second->loop.lower = cut;
        region = region_replace(pass, region, rest, stmt_block(arena, (StmtList){(const Stmt *[]){first, second}, 2}));
        if (carried_dependence(pass->analyzer, region, find_loop(pass, region, first->loop.iterator), (SymbolList){0})
                .symbol)
            break;
        rest = find_loop(pass, region, second->loop.iterator);
        if (!carried_dependence(pass->analyzer, region, rest, (SymbolList){0}).symbol)
            return region;
    }
    return refuse_for(pass, "cut", original, dependence);
}

static Dependence obstacle(Pass *pass, const Region *region, const Symbol *iterator, int iterations)
{
    const Stmt *loop = find_loop(pass, region, iterator);
    return iterations ? lockstep_dependence(pass->analyzer, region, loop, iterations)
                      : carried_dependence(pass->analyzer, region, loop, (SymbolList){0});
}

const Region *version_loop(Pass *pass, const Region *region, const Symbol *iterator, int iterations)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    if (iterations < 0)
        return refuse(pass, loop->location, "cannot version loop `%s` for %d iterations", iterator->label, iterations);
    Dependence dependence = obstacle(pass, region, iterator, iterations);
    const Expr *condition =
        dependence.symbol && dependence.symbol->rank
            ? independence_condition(pass->analyzer, scope_of(arena, region->body, loop), loop, iterations)
            : NULL;
    long holds = 1;
    region = condition ? assume_moderate(pass, region, loop, condition) : NULL;
    if (!region || (tuned_value(pass->analyzer, condition, &holds) && !holds))
        return refuse_for(pass, "version", loop, dependence);
    region = region_replace(pass, region, loop,
                            stmt_if(arena, loop->location, condition, loop, labelled_copy(arena, loop, "otherwise")));
    return obstacle(pass, region, iterator, iterations).symbol ? refuse_for(pass, "version", loop, dependence) : region;
}
