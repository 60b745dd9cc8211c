/* Tags, priorities and bounds all say which loop must stand outside which. Each such demand keeps its reason, so that a
 * circle of them can be refused in words. */
#include "autotune/schedule/constraints.h"

#include "ast/text.h"
#include "ast/walk.h"

enum { MOST_DIMENSIONS = 3, MOST_SHARED_IN_GROUP = 2 };

typedef struct {
    int outer, inner;
    const char *reason;
} Demand;

typedef LIST(Demand) DemandList;

typedef struct {
    Pass *pass;
    const Nest *nest;
    const whet_constraints *constraints;
    Problem *problem;
    DemandList demands;
} Stating;

/* The loops with that tag that share a statement with this one, which may be among them. */
static Set tagged_with(const Stating *stating, int loop, whet_loop_tag kind)
{
    const ProblemLoop *loops = stating->problem->loops.items;
    Set found = 0;
    for (int other = 0; other < stating->nest->loops.count; other++)
        if ((loops[other].members & loops[loop].members) &&
            nest_tag(stating->nest, stating->constraints->tags, other) == kind)
            found |= set_of(other);
    return found;
}

static void demand(Stating *stating, int outer, int inner, const char *cause)
{
    Arena *arena = stating->pass->arena;
    stating->problem->loops.items[inner].outside |= set_of(outer);
    PUSH(arena, stating->demands,
         (Demand){outer, inner,
                  arena_format(arena, "%s `%s` outside `%s`", cause, nest_label(stating->nest, outer),
                               nest_label(stating->nest, inner))});
}

/* Threads, a grid and the groups of a launch each span one perfect nest. A vector spans one loop. */
static bool check_namesakes(const Stating *stating, int loop, whet_loop_tag kind)
{
    const Nest *nest = stating->nest;
    const ProblemLoop *rules = &stating->problem->loops.items[loop];
    Set namesakes = tagged_with(stating, loop, kind), around = namesakes & nest->loops.items[loop].loops;
    Location location = nest->loops.items[loop].stmt->location;
    int most = kind == WHET_VECTOR                        ? 1
               : kind == WHET_LOCAL && rules->divisible   ? MOST_SHARED_IN_GROUP
               : kind == WHET_LOCAL || kind == WHET_GROUP ? MOST_DIMENSIONS
                                                          : DEEPEST_NEST;
    if (set_count(around) >= most)
        return refuse(
            stating->pass, location,
            "contradictory tags: loop `%s` stands in loop `%s`, and at most %d nested loop%s can be tagged %s",
            nest_label(nest, loop), nest_label(nest, set_first(around)), most, most == 1 ? "" : "s", tag_name(kind));
    FOR_EACH_IN (partner, rules->joined) {
        Set beside = rules->joined & ~tagged_with(stating, partner, kind);
        if (beside)
            return refuse(stating->pass, location,
                          "contradictory tags: loops `%s`, `%s` and `%s` are tagged %s, and cannot form one nest",
                          nest_label(nest, loop), nest_label(nest, partner), nest_label(nest, set_first(beside)),
                          tag_name(kind));
    }
    return true;
}

static bool state_tag(Stating *stating, int loop)
{
    whet_loop_tag kind = nest_tag(stating->nest, stating->constraints->tags, loop);
    ProblemLoop *rules = &stating->problem->loops.items[loop];
    bool spread = kind == WHET_GROUP || kind == WHET_LOCAL || kind == WHET_THREADS;
    rules->concurrent = spread || kind == WHET_ILP;
    rules->divisible = kind == WHET_ILP || (kind == WHET_LOCAL && tagged_with(stating, loop, WHET_GROUP));
    if (spread && !rules->divisible)
        rules->joined = tagged_with(stating, loop, kind) & ~set_of(loop);
    for (whet_loop_tag other = 0; tag_name(other); other++) {
        Set outer = tag_goes_outside(other, kind) ? tagged_with(stating, loop, other) : 0;
        FOR_EACH_IN (each, outer)
            demand(stating, each, loop,
                   other != WHET_SEQUENTIAL
                       ? arena_format(stating->pass->arena, "the tags %s and %s put", tag_name(other), tag_name(kind))
                       : "the tag unroll puts");
    }
    return check_namesakes(stating, loop, kind);
}

/* Bounds that read memory, or a variable that changes, may mean nothing further out. Nor may they be read twice if they
 * can change in between. */
static void state_bounds(Stating *stating, int loop)
{
    Arena *arena = stating->pass->arena;
    const NestPart *part = &stating->nest->loops.items[loop];
    ProblemLoop *rules = &stating->problem->loops.items[loop];
    const Expr *bounds = expr_binary(arena, OP_LESS, part->stmt->loop.lower, part->stmt->loop.upper);
    SymbolList changed = stmt_changed(arena, stating->nest->root);
    bool changes = false;
    FOR_EACH (symbol, changed)
        changes = changes || ((*symbol)->storage != STORAGE_ITERATOR && expr_uses(bounds, *symbol));
    rules->divisible = rules->divisible && !changes;
    FOR_EACH_IN (outer, part->loops)
        if (changes || expr_may_fault(bounds, (ExprList){0}) ||
            expr_uses(bounds, stating->nest->loops.items[outer].stmt->loop.iterator)) {
            rules->needs |= set_of(outer);
            demand(stating, outer, loop, "the bounds put");
        }
}

/* Drops the loops that could be outermost or innermost until only circles are left. */
static bool require_no_circle(const Stating *stating, DemandList demands, Set loops)
{
    for (Set before = 0; loops != before;) {
        Set outers = 0, inners = 0;
        FOR_EACH (each, demands)
            if (set_has(loops, each->outer) && set_has(loops, each->inner)) {
                outers |= set_of(each->outer);
                inners |= set_of(each->inner);
            }
        before = loops;
        loops = outers & inners;
    }
    Text reasons = {.arena = stating->pass->arena};
    FOR_EACH (each, demands)
        if (set_has(loops, each->outer) && set_has(loops, each->inner))
            text_add(&reasons, "%s%s", reasons.length ? "; " : "", each->reason);
    return !loops || refuse(stating->pass, stating->nest->loops.items[set_first(loops)].stmt->location,
                            "contradictory constraints: %s", text_string(&reasons));
}

static int prioritized_loop(const Stating *stating, const Symbol *iterator)
{
    const Stmt *loop = find_in_nest(stating->pass, stating->nest, iterator, "give a priority to");
    int number = loop ? nest_loop(stating->nest, iterator) : -1;
    if (loop && number < 0)
        refuse(stating->pass, loop->location,
               "cannot give a priority to loop `%s`: a branch, or a loop that its data end, moves only as a whole",
               iterator->label);
    return number;
}

static void order_statements(Problem *problem, Set first, Set second)
{
    FOR_EACH_IN (statement, second)
        problem->statements.items[statement].after |= first;
}

static bool state_priorities(Stating *stating)
{
    Arena *arena = stating->pass->arena;
    int count = stating->nest->loops.count;
    DemandList stated = {0};
    Set ahead[SET_SIZE] = {0};
    FOR_EACH (priority, stating->constraints->priorities) {
        int first = prioritized_loop(stating, priority->first);
        int second = first < 0 ? -1 : prioritized_loop(stating, priority->second);
        if (second < 0)
            return false;
        ahead[second] |= set_of(first);
        PUSH(arena, stated,
             (Demand){first, second,
                      arena_format(arena, "a priority puts `%s` before `%s`", priority->first->label,
                                   priority->second->label)});
    }
    if (!require_no_circle(stating, stated, set_below(count)))
        return false;
    for (int middle = 0; middle < count; middle++)
        for (int loop = 0; loop < count; loop++)
            ahead[loop] |= set_has(ahead[loop], middle) ? ahead[middle] : 0;
    const ProblemLoop *loops = stating->problem->loops.items;
    for (int second = 0; second < count; second++)
        FOR_EACH_IN (first, ahead[second])
            if (loops[first].members & loops[second].members)
                demand(stating, first, second, "a priority puts");
            else
                order_statements(stating->problem, loops[first].members, loops[second].members);
    return true;
}

static bool find_groups(const Stating *stating, const StatementGroups *groups, const char *action, Separation *sets)
{
    Pass *pass = stating->pass;
    const StmtList *lists[] = {&groups->first, &groups->second};
    Set found[] = {0, 0};
    for (int k = 0; k < COUNT_OF(lists); k++)
        FOR_EACH (stmt, *lists[k]) {
            Set statements = nest_statements_of(pass->arena, stating->nest, *stmt);
            if (!statements)
                return refuse(pass, *stmt ? (*stmt)->location : stating->nest->region->location,
                              "cannot %s: one is not among those to schedule", action);
            found[k] |= statements;
        }
    *sets = (Separation){found[0], found[1]};
    Set both = found[0] & found[1];
    return !both || refuse(pass, stating->nest->statements.items[set_first(both)].stmt->location,
                           "cannot %s: this one is on both sides", action);
}

static bool state_groups(const Stating *stating)
{
    Separation sets = {0};
    FOR_EACH (order, stating->constraints->orders) {
        if (!find_groups(stating, order, "order statements", &sets))
            return false;
        order_statements(stating->problem, sets.first, sets.second);
    }
    FOR_EACH (separation, stating->constraints->separations) {
        if (!find_groups(stating, separation, "keep statements apart", &sets))
            return false;
        PUSH(stating->pass->arena, stating->problem->separations, sets);
    }
    return true;
}

bool state_constraints(Pass *pass, const Nest *nest, const whet_constraints *constraints, bool on_opencl,
                       Problem *problem)
{
    *problem = (Problem){0};
    for (int loop = 0; loop < nest->loops.count; loop++)
        PUSH(pass->arena, problem->loops, (ProblemLoop){.members = nest_members(nest, loop)});
    FOR_EACH (statement, nest->statements)
        PUSH(pass->arena, problem->statements, (ProblemStatement){.loops = statement->loops});

    Stating stating = {pass, nest, constraints, .problem = problem};
    if (!check_tags(pass, nest, constraints->tags, on_opencl))
        return false;
    for (int loop = 0; loop < nest->loops.count; loop++) {
        if (!state_tag(&stating, loop))
            return false;
        state_bounds(&stating, loop);
    }
    if (!state_priorities(&stating))
        return false;
    FOR_EACH (statement, nest->statements)
        if (!require_no_circle(&stating, stating.demands, statement->loops))
            return false;
    return state_groups(&stating);
}
