#include "autotune/schedule/nest.h"

#include "ast/passes/enclosure.h"
#include "ast/walk.h"

static bool holds_statements(const Stmt *stmt)
{
    if (stmt->kind != STMT_BLOCK)
        return true;
    FOR_EACH (inner, stmt->block.statements)
        if (holds_statements(*inner))
            return true;
    return false;
}

static bool collect(Arena *arena, Nest *nest, NestPart part)
{
    const Stmt *stmt = part.stmt;
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            if (!collect(arena, nest, (NestPart){*inner, part.scope, part.loops}))
                return false;
        return true;
    }
    if (stmt->kind != STMT_FOR || !holds_statements(stmt->loop.body) || loop_ends_itself(arena, stmt)) {
        PUSH(arena, nest->statements, part);
        return nest->statements.count <= SET_SIZE;
    }
    int number = nest->loops.count;
    PUSH(arena, nest->loops, part);
    return number < SET_SIZE && set_count(part.loops) < DEEPEST_NEST &&
           collect(arena, nest,
                   (NestPart){stmt->loop.body, scope_in_loop(arena, part.scope, stmt), part.loops | set_of(number)});
}

const Stmt *whole_nest(Arena *arena, const Region *region, const Stmt *loop)
{
    const Scope *scope = scope_of(arena, region->body, loop);
    for (; scope && scope->loop && !loop_is_scheduled(scope->loop) && !loop_ends_itself(arena, scope->loop);
         scope = scope->parent)
        loop = scope->loop;
    return loop;
}

bool take_nest_apart(Pass *pass, const Region *region, const Stmt *root, Nest *nest)
{
    *nest = (Nest){region, .root = root};
    if (!(root->kind == STMT_FOR ? require_plain_or_spread_nest(pass, region, root) : require_unscheduled(pass, root)))
        return false;
    return collect(pass->arena, nest, (NestPart){root, scope_of(pass->arena, region->body, root), 0}) ||
           refuse(pass, root->kind == STMT_FOR ? root->location : region->location,
                  "cannot schedule more than %d statements or loops, or loops nested more than %d deep", SET_SIZE,
                  DEEPEST_NEST);
}

const Stmt *find_in_nest(Pass *pass, const Nest *nest, const Symbol *iterator, const char *action)
{
    const Stmt *loop = iterator ? stmt_find_loop(nest->root, iterator) : NULL;
    if (!loop)
        refuse(pass, nest->region->location, "cannot %s loop `%s`: it is not among those to schedule", action,
               iterator ? iterator->label : "");
    return loop;
}

int nest_loop(const Nest *nest, const Symbol *iterator)
{
    for (int loop = 0; loop < nest->loops.count; loop++)
        if (nest->loops.items[loop].stmt->loop.iterator == iterator)
            return loop;
    return -1;
}

const char *nest_label(const Nest *nest, int loop)
{
    return nest->loops.items[loop].stmt->loop.iterator->label;
}

Set nest_members(const Nest *nest, int loop)
{
    Set members = 0;
    for (int k = 0; k < nest->statements.count; k++)
        members |= set_has(nest->statements.items[k].loops, loop) ? set_of(k) : 0;
    return members;
}

Set nest_statements_of(Arena *arena, const Nest *nest, const Stmt *stmt)
{
    Set found = 0;
    for (int k = 0; stmt && k < nest->statements.count; k++) {
        const Stmt *own = nest->statements.items[k].stmt;
        found |= stmt_path(arena, stmt, own).count || stmt_path(arena, own, stmt).count ? set_of(k) : 0;
    }
    return found;
}

const char *statement_name(Arena *arena, int statement)
{
    return arena_format(arena, "S%d", statement + 1);
}
