/* Works from the inside out. Each stretch of code is known by what it touches before its first barrier and after its
 * last, and a barrier goes between two stretches, as late as it can, only if those ends may race. */
#include "backends/opencl/waits.h"

#include "ast/analysis/races.h"
#include "ast/walk.h"
#include "backends/opencl/tree_reduction.h"

typedef struct {
    Arena *arena;
    RaceFinder *finder;
    SymbolList own;
} Placer;

typedef struct {
    StmtList statements;
    ContactList leading, trailing;
    bool waits; /* every way through it passes a barrier */
} Stretch;

Role role_in_group(Arena *arena, SymbolList own, const Stmt *stmt)
{
    if (stmt->kind == STMT_FOR && stmt->loop.schedule.spread != SPREAD_NONE)
        return ROLE_SHARED;
    if (stmt->kind == STMT_BLOCK || has_spread_loop(stmt))
        return ROLE_CONTROL;
    SymbolList assigned = assigned_outside(arena, stmt);
    int common = 0;
    FOR_EACH (symbol, assigned)
        common += !symbols_contain(own, *symbol);
    return !common ? ROLE_ALL : common == assigned.count ? ROLE_FIRST : ROLE_CONTROL;
}

static ContactList joined(Arena *arena, ContactList contacts, ContactList more)
{
    FOR_EACH (contact, more)
        PUSH(arena, contacts, *contact);
    return contacts;
}

static ContactList contacts_of(const Placer *placer, TouchList touches, bool by_first)
{
    ContactList contacts = {0};
    FOR_EACH (touch, touches)
        if (!symbols_contain(placer->own, touch->symbol))
            PUSH(placer->arena, contacts, (Contact){*touch, by_first, NULL});
    return contacts;
}

static Stretch stretch_of(Arena *arena, const Stmt *stmt, ContactList contacts)
{
    Stretch stretch = {.leading = contacts, .trailing = contacts};
    PUSH(arena, stretch.statements, stmt);
    return stretch;
}

static void end_with_barrier(Arena *arena, Stretch *stretch)
{
    PUSH(arena, stretch->statements, stmt_barrier(arena));
    stretch->trailing = (ContactList){0};
    stretch->waits = true;
}

static void extend(const Placer *placer, Stretch *stretch, Stretch next, const Scope *scope)
{
    Arena *arena = placer->arena;
    if (may_race(placer->finder, stretch->trailing, next.leading, scope, SAME_ROUND))
        end_with_barrier(arena, stretch);
    if (!stretch->waits)
        stretch->leading = joined(arena, stretch->leading, next.leading);
    stretch->trailing = next.waits ? next.trailing : joined(arena, stretch->trailing, next.trailing);
    stretch->waits |= next.waits;
    FOR_EACH (stmt, next.statements)
        PUSH(arena, stretch->statements, *stmt);
}

static Stretch place(const Placer *placer, const Stmt *stmt, const Scope *scope);

/* A reduction's target is updated after the barriers of its tree. Where each work-item has its own, all read the total,
 * and the next round must not overwrite that too soon. The loop's iterator stands for that memory. */
static void add_update(const Placer *placer, const Stmt *loop, const Expr *target, const Scope *scope, Stretch *stretch)
{
    Arena *arena = placer->arena;
    Stretch update = place(placer, stmt_assign(arena, loop->location, target, target), scope);
    stretch->trailing = joined(arena, stretch->waits ? stretch->trailing : (ContactList){0}, update.trailing);
    stretch->waits = true;
    if (symbols_contain(placer->own, target_symbol(target))) {
        PUSH(arena, stretch->leading, (Contact){.touch = {loop->loop.iterator, true, NULL}});
        PUSH(arena, stretch->trailing, (Contact){.touch = {loop->loop.iterator, false, NULL}});
    }
}

static Stretch place_shared(const Placer *placer, const Stmt *loop, const Scope *scope)
{
    bool scans = loop->loop.schedule.spread == SPREAD_SCAN;
    ContactList all = shared_contacts(placer->finder, loop, scope), common = {0};
    FOR_EACH (contact, all) {
        const Touch *touch = &contact->touch;
        if (!symbols_contain(placer->own, touch->symbol) && (scans || !loop_reduces(loop, touch->symbol)))
            PUSH(placer->arena, common, scans ? (Contact){.touch = {touch->symbol, touch->write, NULL}} : *contact);
    }
    Stretch stretch = stretch_of(placer->arena, loop, common);
    if (!scans)
        FOR_EACH (reduction, loop->loop.schedule.reductions)
            add_update(placer, loop, reduction->target, scope, &stretch);
    return stretch;
}

/* An arm of a branch, after the reads of its condition. */
static Stretch after_condition(const Placer *placer, const Stmt *stmt, const Scope *scope, Stretch inside)
{
    Stretch head = {0};
    head.leading = head.trailing = contacts_of(placer, head_touches(placer->arena, stmt, scope), false);
    extend(placer, &head, inside, scope);
    return head;
}

static Stretch place_in_branch(const Placer *placer, const Stmt *branch, const Scope *scope)
{
    Arena *arena = placer->arena;
    const Expr *condition = branch->branch.condition;
    Stretch then = place(placer, branch->branch.then, scope_if(arena, scope, condition, true));
    Stretch otherwise = place(placer, branch->branch.otherwise, scope_if(arena, scope, condition, false));
    then = after_condition(placer, branch, scope, then);
    otherwise = after_condition(placer, branch, scope, otherwise);
    Stretch stretch = {.leading = joined(arena, then.leading, otherwise.leading),
                       .trailing = joined(arena, then.trailing, otherwise.trailing),
                       .waits = then.waits && otherwise.waits};
    PUSH(arena, stretch.statements,
         stmt_if(arena, branch->location, condition, stmt_block(arena, then.statements),
                 stmt_block(arena, otherwise.statements)));
    return stretch;
}

static Stretch place_in_loop(const Placer *placer, const Stmt *loop, const Scope *scope)
{
    Arena *arena = placer->arena;
    const Scope *inside = scope_in_loop(arena, scope, loop);
    Stretch body = place(placer, loop->loop.body, inside);
    if (may_race(placer->finder, body.trailing, body.leading, inside, body.waits ? NEXT_ROUND : LATER_ROUND))
        end_with_barrier(arena, &body);
    ContactList head = contacts_of(placer, head_touches(arena, loop, scope), false);
    Stretch stretch = stretch_of(arena, loop_with_body(arena, loop, stmt_block(arena, body.statements)), head);
    stretch.leading = joined(arena, head, body.leading);
    stretch.trailing = joined(arena, head, body.trailing);
    return stretch;
}

static Stretch place(const Placer *placer, const Stmt *stmt, const Scope *scope)
{
    Arena *arena = placer->arena;
    Role role = role_in_group(arena, placer->own, stmt);
    if (role == ROLE_SHARED)
        return place_shared(placer, stmt, scope);
    if (role != ROLE_CONTROL)
        return stretch_of(arena, stmt, contacts_of(placer, stmt_touches(arena, stmt, scope), role == ROLE_FIRST));
    if (stmt->kind != STMT_BLOCK)
        return (stmt->kind == STMT_IF ? place_in_branch : place_in_loop)(placer, stmt, scope);
    Stretch stretch = {0};
    FOR_EACH (inner, stmt->block.statements)
        extend(placer, &stretch, place(placer, *inner, scope), scope);
    return stretch;
}

const Stmt *with_barriers(Pass *pass, const Stmt *body)
{
    Placer placer = {pass->arena, race_finder(pass->analyzer, body), stmt_declared(pass->arena, body)};
    return stmt_block(pass->arena, place(&placer, body, NULL).statements);
}
