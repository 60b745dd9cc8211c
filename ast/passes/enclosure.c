#include "ast/passes/enclosure.h"

#include "ast/walk.h"

static bool require_none(Pass *pass, const Region *region, const Stmt *loop, bool (*stands_in_way)(const Stmt *))
{
    StmtList path = stmt_path(pass->arena, region->body, loop);
    FOR_EACH (stmt, path)
        if ((*stmt)->kind == STMT_FOR && stands_in_way(*stmt))
            return refuse(pass, loop->location, "cannot change loop `%s`: loop `%s` is already scheduled",
                          loop->loop.iterator->label, (*stmt)->loop.iterator->label);
    return true;
}

static bool is_tiled(const Stmt *loop)
{
    return loop->loop.schedule.spread == SPREAD_TILES;
}

static bool fixes_its_body(const Stmt *loop)
{
    return is_tiled(loop) || loop->loop.schedule.lanes > 1 || loop->loop.schedule.copies > 1;
}

bool require_plain_nest(Pass *pass, const Region *region, const Stmt *loop)
{
    return require_unscheduled(pass, loop) && require_none(pass, region, loop, loop_is_scheduled);
}

bool require_plain_or_spread_nest(Pass *pass, const Region *region, const Stmt *loop)
{
    return require_unscheduled(pass, loop) && require_none(pass, region, loop, fixes_its_body);
}

bool require_untiled(Pass *pass, const Region *region, const Stmt *loop)
{
    return require_none(pass, region, loop, is_tiled);
}
