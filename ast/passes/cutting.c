/* A dependence that only some iterations or some arguments have need not hold up the others. The loop is cut into
 * ranges that have none, or gets a second version for the arguments that do. */
#include "ast/analysis/crossing.h"
#include "ast/analysis/dependence.h"
#include "ast/passes/magnitude.h"
#include "ast/passes/transform.h"
#include "ast/polynomial.h"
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

static Dependence obstacle(Pass *pass, const Region *region, const Symbol *iterator, int iterations)
{
    const Stmt *loop = find_loop(pass, region, iterator);
    return iterations ? lockstep_dependence(pass->analyzer, region, loop, iterations)
                      : carried_dependence(pass->analyzer, region, loop, (SymbolList){0});
}

/* Cuts the range with this number off `rest`, and so on. `original` lends its labels. NULL if no cuts will do. */
static const Region *cut_ranges(Pass *pass, const Region *region, const Stmt *original, const Stmt *rest, int range)
{
    Arena *arena = pass->arena;
    ExprList cuts = range < MOST_RANGES ? first_dependent_iterations(pass->analyzer, rest) : (ExprList){0};
    FOR_EACH (cut, cuts) {
        long distance = 0;
        bool on_a_step = rest->loop.step == 1 || (constant_difference(arena, *cut, rest->loop.lower, &distance) &&
                                                  distance % rest->loop.step == 0);
        const Region *result = on_a_step ? assume_moderate(pass, region, original, *cut) : NULL;
        if (!result)
            continue;
        Stmt *first = stmt_copy(arena, rest);
        Stmt *second = stmt_copy(arena, labelled_copy(arena, original, arena_format(arena, "range%d", range + 1)));
        first->loop.upper = fold(arena, OP_MIN, *cut, rest->loop.upper);
        second->loop.lower = fold(arena, OP_MAX, *cut, rest->loop.lower);
        result = region_replace(pass, result, rest, stmt_block(arena, (StmtList){(const Stmt *[]){first, second}, 2}));
        if (obstacle(pass, result, first->loop.iterator, 0).symbol)
            continue;
        if (obstacle(pass, result, second->loop.iterator, 0).symbol)
            result = cut_ranges(pass, result, original, find_loop(pass, result, second->loop.iterator), range + 1);
        if (result)
            return result;
    }
    return NULL;
}

const Region *cut_at_dependences(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    if (!loop || !require_full_count(pass, loop))
        return NULL;
    Dependence dependence = obstacle(pass, region, iterator, 0);
    region = dependence.symbol && dependence.symbol->rank ? cut_ranges(pass, region, loop, loop, 1) : NULL;
    return region ? region : refuse_for(pass, "cut", loop, dependence);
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
