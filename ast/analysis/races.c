/* Two loops that are dealt out alike give iterations with the same counter to the same work-item. So all shared loops
 * get the same counters here, and isl is asked whether an element can be reached with different ones. */
#include "ast/analysis/races.h"

#include "ast/analysis/meeting.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_QUESTIONS = 1024, MOST_SHARED = 2 };

struct RaceFinder {
    Arena *arena;
    Model model;
    const Symbol *counters[MOST_SHARED];
    int questions;
};

RaceFinder *race_finder(Analyzer *analyzer, const Stmt *body)
{
    Arena *arena = analyzer->arena;
    RaceFinder *finder = NEW(arena, RaceFinder);
    *finder = (RaceFinder){arena, .model = model_of(analyzer, &(Region){.body = body})};
    for (int k = 0; k < MOST_SHARED; k++) {
        finder->counters[k] = symbol_iterator(arena, "item");
        PUSH(arena, finder->model.variation.changed, finder->counters[k]);
    }
    return finder;
}

static const Stmt *shared_inside(const Stmt *loop)
{
    const Stmt *inner = only_inner_loop(loop);
    return inner && inner->loop.schedule.spread == SPREAD_ITEMS ? inner : NULL;
}

/* The loop over the common counter of its level. Where it starts at a constant, the counter starts at 0. */
static const Stmt *recounted(const RaceFinder *finder, const Stmt *loop, int level)
{
    Arena *arena = finder->arena;
    const Expr *counter = expr_variable(arena, finder->counters[level]);
    long shift = loop->loop.lower->kind == EXPR_CONSTANT ? loop->loop.lower->integer : 0;
    const Stmt *inner = level + 1 < MOST_SHARED ? shared_inside(loop) : NULL;
    const Stmt *body = inner ? recounted(finder, inner, level + 1) : loop->loop.body;
    body = stmt_replace_expr(arena, body, expr_variable(arena, loop->loop.iterator),
                             fold_constant(arena, OP_ADD, counter, shift));
    Stmt *copy =
        stmt_copy(arena, stmt_for(arena, loop->location, counter->symbol,
                                  fold_constant(arena, OP_SUBTRACT, loop->loop.lower, shift),
                                  fold_constant(arena, OP_SUBTRACT, loop->loop.upper, shift), loop->loop.step, body));
    copy->loop.schedule = loop->loop.schedule;
    return copy;
}

ContactList shared_contacts(RaceFinder *finder, const Stmt *loop, const Scope *scope)
{
    Arena *arena = finder->arena;
    loop = recounted(finder, loop, 0);
    TouchList touches = stmt_touches(arena, loop, scope);
    ContactList contacts = {0};
    FOR_EACH (touch, touches) {
        const Stmt *stmt = touch->access ? touch->access->stmt : NULL;
        bool in_body = stmt && (stmt->kind != STMT_FOR || stmt->loop.schedule.spread == SPREAD_NONE);
        PUSH(arena, contacts, (Contact){*touch, .shared = in_body ? loop : NULL});
    }
    return contacts;
}

static int at_least_one(int number)
{
    return number > 1 ? number : 1;
}

static bool is_same_bound(const Expr *a, const Expr *b, SymbolList varying)
{
    return expr_equal(a, b) && !expr_uses_any(a, varying);
}

/* What is left over after the last whole vector is dealt out anew, so in lockstep the upper bounds matter too. */
static bool are_dealt_alike(const Stmt *a, const Stmt *b, SymbolList varying)
{
    const Schedule *x = &a->loop.schedule, *y = &b->loop.schedule;
    const Stmt *inner_a = shared_inside(a), *inner_b = shared_inside(b);
    if (a->loop.step != b->loop.step || !is_same_bound(a->loop.lower, b->loop.lower, varying) ||
        at_least_one(x->lanes) != at_least_one(y->lanes) || at_least_one(x->copies) != at_least_one(y->copies) ||
        x->apart != y->apart ||
        ((x->lanes > 1 || x->copies > 1) && !is_same_bound(a->loop.upper, b->loop.upper, varying)))
        return false;
    if (!inner_a || !inner_b)
        return !inner_a && !inner_b;
    return at_least_one(inner_a->loop.schedule.grain) == at_least_one(inner_b->loop.schedule.grain) &&
           are_dealt_alike(inner_a, inner_b, varying);
}

/* A shared loop's first iteration goes to the first work-item, and so cannot race with what that does alone. */
static const Access *rival_of(Arena *arena, const Contact *contact, const Contact *other)
{
    const Stmt *loop = contact->shared;
    if (!other->by_first || !loop || shared_inside(loop))
        return contact->touch.access;
    Access *access = arena_copy(arena, contact->touch.access, sizeof *access);
    const Expr *counter = expr_variable(arena, loop->loop.iterator);
    access->scope = scope_if(arena, access->scope, expr_binary(arena, OP_GREATER, counter, loop->loop.lower), true);
    return access;
}

static bool race(RaceFinder *finder, const Contact *a, const Contact *b, DirectionList directions, SymbolList varying)
{
    if (!touches_conflict(&a->touch, &b->touch) || (a->by_first && b->by_first))
        return false;
    if (!a->touch.access || !b->touch.access || finder->questions++ >= MOST_QUESTIONS)
        return true;
    if (!a->shared || !b->shared || !are_dealt_alike(a->shared, b->shared, varying))
        return may_meet(&finder->model, rival_of(finder->arena, a, b), rival_of(finder->arena, b, a), directions);
    for (const Stmt *loop = a->shared; loop; loop = shared_inside(loop)) {
        DirectionList apart = directions;
        PUSH(finder->arena, apart, (Direction){loop, OP_NOT_EQUAL, 0});
        if (may_meet(&finder->model, a->touch.access, b->touch.access, apart))
            return true;
    }
    return false;
}

bool may_race(RaceFinder *finder, ContactList earlier, ContactList later, const Scope *scope, Round round)
{
    Arena *arena = finder->arena;
    StmtList loops = scope_loops(arena, scope);
    SymbolList varying = finder->model.variation.assigned;
    DirectionList directions = {0};
    FOR_EACH (loop, loops) {
        bool moves_on = round != SAME_ROUND && loop + 1 == loop_end;
        PUSH(arena, directions,
             (Direction){*loop, moves_on ? OP_LESS : OP_EQUAL, moves_on && round == NEXT_ROUND ? 2 : 0});
        SymbolList declared = moves_on ? stmt_declared(arena, *loop) : (SymbolList){0};
        FOR_EACH (symbol, declared)
            PUSH(arena, varying, *symbol);
    }
    FOR_EACH (a, earlier)
        FOR_EACH (b, later)
            if (race(finder, a, b, directions, varying))
                return true;
    return false;
}
