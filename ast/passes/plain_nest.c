#include "ast/passes/plain_nest.h"

#include "ast/analysis/access.h"
#include "ast/walk.h"

static const Stmt *without_partial_results(Arena *arena, const Stmt *stmt, void *data)
{
    (void)data;
    if (stmt->kind != STMT_FOR || !stmt->loop.schedule.reductions.count || stmt_loops(arena, stmt->loop.body).count ||
        any_access(stmt_accesses(arena, stmt, NULL), true))
        return stmt;
    Stmt *copy = stmt_copy(arena, stmt);
    copy->loop.schedule.reductions = (ReductionList){0};
    return copy;
}

const Stmt *find_loop_around_sums(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Stmt *plain = stmt_rewrite(pass->arena, region->body, without_partial_results, NULL);
    return find_unscheduled_loop(pass, region_with_body(pass, region, plain), iterator)
               ? stmt_find_loop(region->body, iterator)
               : NULL;
}
