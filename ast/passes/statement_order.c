/* Lanes keep the dependences that run forward in the text. Often the statements can be put in an order where all do. */
#include "ast/analysis/dependence.h"
#include "ast/passes/components.h"
#include "ast/passes/transform.h"

const Region *reorder_statements(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    Components components;
    if (!find_components(pass, region, iterator, false, &components))
        return NULL;
    StmtList statements = {0};
    FOR_EACH (run, components.runs)
        stmts_splice(arena, &statements, stmt_block(arena, *run));
    region = region_replace(pass, components.region, components.loop,
                            loop_with_body(arena, components.loop, stmt_block(arena, statements)));
    Dependence dependence = lockstep_dependence(pass->analyzer, region, find_loop(pass, region, iterator), 2);
    if (dependence.symbol)
        return refuse(pass, dependence.location,
                      "cannot order the statements of loop `%s` for lanes: %s in the next iteration", iterator->label,
                      dependence.description);
    return region;
}
