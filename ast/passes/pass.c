#include "ast/passes/pass.h"

#include "ast/simplify.h"
#include "ast/walk.h"

const Region *refuse(Pass *pass, Location location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pass->refusal = (Remark){location, arena_vformat(pass->arena, format, arguments)};
    va_end(arguments);
    return NULL;
}

Region *region_copy(Pass *pass, const Region *region)
{
    return arena_copy(pass->arena, region, sizeof *region);
}

Region *region_with_body(Pass *pass, const Region *region, const Stmt *body)
{
    Region *copy = region_copy(pass, region);
    copy->body = body;
    return copy;
}

Region *region_replace(Pass *pass, const Region *region, const Stmt *old, const Stmt *replacement)
{
    return region_with_body(pass, region, stmt_replace(pass->arena, region->body, old, replacement));
}

const Stmt *find_loop(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Stmt *loop = iterator ? stmt_find_loop(region->body, iterator) : NULL;
    if (!loop)
        refuse(pass, region->location, "there is no loop `%s` here", iterator ? iterator->label : "");
    return loop;
}

static const Stmt *unshare(Arena *arena, const Stmt *stmt, void *data)
{
    (void)data;
    return stmt_copy(arena, stmt);
}

const Stmt *labelled_copy(Arena *arena, const Stmt *stmt, const char *suffix)
{
    const Stmt *copy = stmt_rewrite(arena, stmt_clone(arena, stmt), unshare, NULL);
    StmtList loops = stmt_loops(arena, copy);
    FOR_EACH (loop, loops) {
        Symbol *iterator = (Symbol *)(*loop)->loop.iterator; /* not yet shown to anyone */
        iterator->label = arena_format(arena, *loop == copy ? "%s.%s" : "%s.in_%s", iterator->label, suffix);
    }
    return copy;
}

const Expr *last_iteration(Arena *arena, const Stmt *loop)
{
    const Expr *steps = fold_constant(arena, OP_SUBTRACT, loop_trips(arena, loop), 1);
    return fold(arena, OP_ADD, loop->loop.lower, fold_constant(arena, OP_MULTIPLY, steps, loop->loop.step));
}

const Stmt *if_loop_runs(Arena *arena, const Stmt *loop, const Stmt *stmt)
{
    return stmt_if(arena, loop->location, fold(arena, OP_LESS, loop->loop.lower, loop->loop.upper), stmt, NULL);
}

static bool find_scheduled(const Stmt *stmt, void *data)
{
    if ((stmt->kind == STMT_FOR && loop_is_scheduled(stmt)) || (stmt->kind == STMT_BLOCK && stmt->block.tasks))
        *(const Stmt **)data = stmt;
    return true;
}

bool require_unscheduled(Pass *pass, const Stmt *stmt)
{
    const Stmt *scheduled = NULL;
    stmt_visit(stmt, find_scheduled, (void *)&scheduled);
    if (scheduled)
        refuse(pass, scheduled->location, "cannot move this loop: it is already scheduled");
    return !scheduled;
}

bool require_full_count(Pass *pass, const Stmt *loop)
{
    bool ends_itself = loop_ends_itself(pass->arena, loop);
    if (ends_itself)
        refuse(pass, loop->location, "cannot divide loop `%s`: its data end it", loop->loop.iterator->label);
    return !ends_itself;
}

const Stmt *find_unscheduled_loop(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Stmt *loop = find_loop(pass, region, iterator);
    return loop && require_unscheduled(pass, stmt_path(pass->arena, region->body, loop).items[1]) ? loop : NULL;
}

const Stmt *enclosing_block(Pass *pass, const Region *region, const Stmt *stmt)
{
    StmtList path = stmt_path(pass->arena, region->body, stmt);
    return path.items[path.count - 2];
}

Region *region_without_unused(Pass *pass, const Region *region)
{
    Region *copy = region_copy(pass, region);
    copy->scratch = (SymbolList){0};
    FOR_EACH (array, region->scratch)
        if (stmt_uses(region->body, *array))
            PUSH(pass->arena, copy->scratch, *array);
    return copy;
}
