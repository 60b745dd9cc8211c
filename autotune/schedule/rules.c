/* The search and the explanation of a dead end go through the same tests, so they cannot disagree. */
#include "autotune/schedule/rules.h"

typedef struct {
    Arena *arena; /* NULL if it matters only whether there is a blocker */
    BlockerList blockers;
    bool blocked;
} Inquiry;

static void block(Inquiry *inquiry, Blocker blocker)
{
    inquiry->blocked = true;
    if (inquiry->arena)
        PUSH(inquiry->arena, inquiry->blockers, blocker);
}

static const ProblemLoop *loop_at(const Position *position, int loop)
{
    return &position->problem->loops.items[loop];
}

static const ProblemStatement *statement_at(const Position *position, int statement)
{
    return &position->problem->statements.items[statement];
}

/* The loops that may be open when it runs. */
static Set allowed_loops(const Position *position, int statement)
{
    const ProblemStatement *rules = statement_at(position, statement);
    return rules->loops | (position->repeating ? rules->further : 0);
}

/* How many of the open loops a statement stands in, or at most will. */
static int depth_shared_with(const Position *position, int statement)
{
    int depth = 0;
    while (depth < position->depth && (set_has(position->placed, statement)
                                           ? !set_has(position->stack[depth].before, statement)
                                           : set_has(allowed_loops(position, statement), position->stack[depth].loop)))
        depth++;
    return depth;
}

/* Whether the outer `depth` open loops put the two runs in the right order. If not, a BLOCKER_DEPENDENCE means that
 * they leave it to the order of the statements. */
static bool loops_keep(const Position *position, const Precedence *precedence, int depth, Blocker *blocker)
{
    Set first = statement_at(position, precedence->first)->loops;
    Set both = first & statement_at(position, precedence->second)->loops;
    *blocker = (Blocker){BLOCKER_DEPENDENCE, .precedence = precedence};
    for (int k = 0; k < depth; k++) {
        int loop = blocker->loop = position->stack[k].loop;
        if (precedence->flow && !set_has(first, loop))
            continue;
        if (!set_has(both, loop) || set_has(precedence->greater, loop)) {
            blocker->kind = BLOCKER_REVERSAL;
            return false;
        }
        if (set_has(precedence->less, loop)) {
            blocker->kind = BLOCKER_CONCURRENCY;
            return !loop_at(position, loop)->concurrent || set_has(precedence->accumulating, loop);
        }
    }
    return false;
}

/* One whose second statement is still to come is judged then. */
static void check_precedence(const Position *position, const Precedence *precedence, int statement, Inquiry *inquiry)
{
    bool is_second = precedence->second == statement;
    if (!is_second && (precedence->first != statement || !set_has(position->placed, precedence->second)))
        return;
    int other = is_second ? precedence->first : precedence->second;
    Blocker blocker;
    if (!loops_keep(position, precedence, depth_shared_with(position, other), &blocker) &&
        (blocker.kind != BLOCKER_DEPENDENCE || !is_second || !set_has(position->placed, other)))
        block(inquiry, blocker);
}

static void check_separation(const Position *position, Set own, Set others, int statement, Inquiry *inquiry)
{
    if (set_has(own, statement) && (others & position->placed) && (others & ~position->placed))
        block(inquiry, (Blocker){BLOCKER_SEPARATION, .other = set_first(others & ~position->placed)});
}

static void check_run(const Position *position, int statement, Inquiry *inquiry)
{
    Set awaited = statement_at(position, statement)->after & ~position->placed;
    if (awaited)
        block(inquiry, (Blocker){BLOCKER_ORDER, .other = set_first(awaited)});
    FOR_EACH_IN (loop, position->open) {
        Set absent = loop_at(position, loop)->joined & ~position->open;
        if (absent)
            block(inquiry, (Blocker){BLOCKER_PARTNER, loop, .other = set_first(absent)});
    }
    FOR_EACH (separation, position->problem->separations) {
        check_separation(position, separation->first, separation->second, statement, inquiry);
        check_separation(position, separation->second, separation->first, statement, inquiry);
    }
    FOR_EACH (precedence, position->problem->precedences) {
        if (inquiry->blocked && !inquiry->arena)
            return;
        check_precedence(position, precedence, statement, inquiry);
    }
}

static void check_entry(const Position *position, int loop, Inquiry *inquiry)
{
    const ProblemLoop *rules = loop_at(position, loop);
    if (rules->needs & ~position->open)
        block(inquiry, (Blocker){BLOCKER_BOUNDS, loop, .other = set_first(rules->needs & ~position->open)});
    FOR_EACH_IN (outer, position->open)
        if (set_has(loop_at(position, outer)->outside, loop))
            block(inquiry, (Blocker){BLOCKER_NESTING, loop, .other = outer});
    Set partners = rules->joined & position->open;
    if (partners && !set_has(partners, position->stack[position->depth - 1].loop))
        block(inquiry, (Blocker){BLOCKER_GAP, loop, .other = set_first(partners)});
}

/* Each entry must hold one of the loop's own statements. */
static void check_exit(const Position *position, Inquiry *inquiry)
{
    const OpenLoop *top = &position->stack[position->depth - 1];
    const ProblemLoop *rules = loop_at(position, top->loop);
    Set inside = position->placed & ~top->before, left = rules->members & ~position->placed;
    if (left && (!rules->divisible || !(inside & rules->members)))
        block(inquiry, (Blocker){BLOCKER_UNFINISHED, top->loop, .other = set_first(left)});
    FOR_EACH (variable, position->problem->variables) {
        Set users = variable->users & ~position->placed;
        if (users && set_has(inside, variable->declaration) && !set_has(variable->spans, top->loop))
            block(inquiry, (Blocker){BLOCKER_VARIABLE, top->loop, set_first(users), .variable = variable});
    }
}

static bool is_legal(const Position *position, Move move)
{
    Inquiry inquiry = {0};
    if (move.kind == MOVE_RUN)
        check_run(position, move.subject, &inquiry);
    else if (move.kind == MOVE_ENTER)
        check_entry(position, move.subject, &inquiry);
    else
        check_exit(position, &inquiry);
    return !inquiry.blocked;
}

static Set statements_left(const Position *position)
{
    return set_below(position->problem->statements.count) & ~position->placed;
}

int legal_moves(const Position *position, Move moves[MOST_MOVES])
{
    int candidates = 0, count = 0;
    Set left = statements_left(position), offered = 0;
    FOR_EACH_IN (statement, left) {
        Set missing = statement_at(position, statement)->loops & ~position->open;
        if (position->open & ~allowed_loops(position, statement))
            continue;
        if (!missing)
            moves[candidates++] = (Move){MOVE_RUN, statement};
        FOR_EACH_IN (loop, missing & ~offered)
            moves[candidates++] = (Move){MOVE_ENTER, loop};
        offered |= missing;
    }
    if (position->depth)
        moves[candidates++] = (Move){MOVE_LEAVE, position->stack[position->depth - 1].loop};
    for (int k = 0; k < candidates; k++)
        if (is_legal(position, moves[k]))
            moves[count++] = moves[k];
    return count;
}

void make_move(Position *position, Move move)
{
    if (move.kind == MOVE_RUN) {
        position->placed |= set_of(move.subject);
        return;
    }
    position->open ^= set_of(move.subject);
    if (move.kind == MOVE_ENTER)
        position->stack[position->depth++] = (OpenLoop){move.subject, position->placed};
    else
        position->depth--;
}

bool is_complete(const Position *position)
{
    return !position->depth && !statements_left(position);
}

/* A loop that is entered only once must run all its members inside the loops that are open now. */
bool is_doomed(const Position *position)
{
    int loop = position->stack[position->depth - 1].loop;
    const ProblemLoop *rules = loop_at(position, loop);
    if (rules->divisible)
        return false;
    Set left = statements_left(position), shut_out = 0;
    FOR_EACH_IN (statement, left)
        shut_out |= set_has(allowed_loops(position, statement), loop) ? 0 : set_of(statement);
    FOR_EACH_IN (member, rules->members) {
        const ProblemStatement *statement = statement_at(position, member);
        if (((position->open | rules->joined) & ~allowed_loops(position, member)) ||
            (statement->loops & ~position->open & rules->outside) || (statement->after & shut_out))
            return true;
    }
    FOR_EACH (precedence, position->problem->precedences) {
        Blocker blocker;
        if (set_has(rules->members, precedence->second) && set_has(rules->members | shut_out, precedence->first) &&
            !loops_keep(position, precedence, depth_shared_with(position, precedence->first), &blocker) &&
            (blocker.kind != BLOCKER_DEPENDENCE || set_has(shut_out, precedence->first)))
            return true;
    }
    return false;
}

BlockerList blockers_of(Arena *arena, const Position *position, int statement)
{
    Inquiry inquiry = {.arena = arena};
    Set foreign = position->open & ~allowed_loops(position, statement);
    Set missing = statement_at(position, statement)->loops & ~position->open;
    if (foreign) {
        block(&inquiry, (Blocker){BLOCKER_FOREIGN, .loop = set_first(foreign)});
        check_exit(position, &inquiry);
    } else if (missing) {
        FOR_EACH_IN (loop, missing)
            check_entry(position, loop, &inquiry);
    } else {
        check_run(position, statement, &inquiry);
    }
    return inquiry.blockers;
}
