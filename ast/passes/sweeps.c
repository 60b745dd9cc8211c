#include "ast/passes/sweeps.h"

#include "ast/analysis/dependence.h"
#include "ast/analysis/distance.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* Each pair of sweeps, and of their accesses, is a question to isl. */
enum { MOST_SWEEPS = 32, MOST_ACCESSES = 400, STEEPEST = 64 };

typedef struct {
    Pass *pass;
    Sweeps *found;
    SymbolList assigned, changed; /* by the time loop */
    const char *failure;
} Search;

static bool give_up(const Search *search, const Stmt *stmt, const char *reason)
{
    refuse(search->pass, stmt->location, "%s: %s", search->failure, reason);
    return false;
}

/* Whether each tile may compute it again. */
static bool is_repeatable(const Search *search, const Stmt *stmt)
{
    if (stmt->kind == STMT_IF)
        return !expr_uses_any(stmt->branch.condition, search->assigned);
    return stmt->kind == STMT_DECLARE && stmt->declare.value &&
           !symbols_contain(search->assigned, stmt->declare.symbol) &&
           !expr_uses_any(stmt->declare.value, search->assigned);
}

static bool is_fixed(const Search *search, const Expr *expr)
{
    return !expr_uses_any(expr, search->changed) && !expr_may_fault(expr, (ExprList){0});
}

/* The loops from `stmt` inwards that go over a box, with nothing between them that a tile could not repeat. */
static StmtList box_loops(const Search *search, const Stmt *stmt)
{
    StmtList loops = {0};
    while (loops.count < MOST_AXES && stmt->kind == STMT_FOR && stmt->loop.step == 1 && !loop_exit_test(stmt) &&
           is_fixed(search, stmt->loop.lower) && is_fixed(search, stmt->loop.upper)) {
        PUSH(search->pass->arena, loops, stmt);
        StmtList body = stmt->loop.body->block.statements;
        int next = 0;
        while (next + 1 < body.count && body.items[next]->kind == STMT_DECLARE &&
               is_repeatable(search, body.items[next]))
            next++;
        if (next + 1 != body.count)
            break;
        stmt = body.items[next];
    }
    return loops;
}

static bool collect_sweeps(Search *search, const Stmt *block)
{
    Arena *arena = search->pass->arena;
    FOR_EACH (each, block->block.statements) {
        const Stmt *stmt = *each;
        bool stores = stmt->kind == STMT_ASSIGN && stmt->assign.target->kind == EXPR_ELEMENT;
        if (stmt->kind == STMT_FOR || stores)
            PUSH(arena, search->found->sweeps, (Sweep){.stmt = stmt});
        else if (!is_repeatable(search, stmt))
            return give_up(search, stmt, "this stands between its nests, and each tile cannot do it again");
        else if (stmt->kind == STMT_IF &&
                 !(collect_sweeps(search, stmt->branch.then) && collect_sweeps(search, stmt->branch.otherwise)))
            return false;
    }
    return true;
}

static bool begin_search(Search *search, const Region *region, const Symbol *iterator)
{
    Arena *arena = search->pass->arena;
    Sweeps *found = search->found;
    const Stmt *time = stmt_find_loop(region->body, iterator);
    *found = (Sweeps){.region = region, .time = time};
    search->assigned = stmt_assigned(arena, time);
    search->changed = stmt_changed(arena, time);
    if (!collect_sweeps(search, time->loop.body))
        return false;
    if (found->sweeps.count > MOST_SWEEPS || stmt_accesses(arena, time, NULL).count > MOST_ACCESSES)
        return give_up(search, time, "it has too many nests or subscripts to compare");
    SymbolList declared = stmt_declared(arena, time);
    FOR_EACH (symbol, search->assigned)
        if (!(*symbol)->rank && !symbols_contain(declared, *symbol))
            return give_up(search, time, arena_format(arena, "all points share `%s`", (*symbol)->name));
    for (int k = 0; k < found->sweeps.count; k++) {
        int depth = box_loops(search, found->sweeps.items[k].stmt).count;
        found->deepest = depth > found->rank ? k : found->deepest;
        found->rank = depth > found->rank ? depth : found->rank;
    }
    return found->rank || give_up(search, time, "it has no inner loop with fixed bounds and a step of 1");
}

/* A loop that sets opposite borders is in two places at once. Returns the region with a nest for each store. */
static const Region *separate_borders(const Search *search)
{
    Arena *arena = search->pass->arena;
    const Region *region = search->found->region;
    FOR_EACH (sweep, search->found->sweeps) {
        StmtList loops = box_loops(search, sweep->stmt), parts = {0};
        if (!loops.count || loops.count >= search->found->rank)
            continue;
        const Stmt *innermost = loops.items[loops.count - 1];
        StmtList stores = innermost->loop.body->block.statements;
        bool separable = stores.count > 1;
        FOR_EACH (store, stores)
            separable = separable && (*store)->kind == STMT_ASSIGN;
        FOR_EACH (loop, loops)
            separable =
                separable &&
                !carried_dependence(search->pass->analyzer, search->found->region, *loop, (SymbolList){0}).symbol;
        if (!separable)
            continue;
        for (int k = 0; k < stores.count; k++) {
            const Stmt *part =
                stmt_replace(arena, sweep->stmt, innermost, loop_with_body(arena, innermost, stores.items[k]));
            PUSH(arena, parts, k ? labelled_copy(arena, part, arena_format(arena, "border%d", k + 1)) : part);
        }
        region = region_replace(search->pass, region, stmt_find_loop(region->body, sweep->stmt->loop.iterator),
                                stmt_block(arena, parts));
    }
    return region;
}

/* The subscript of the array that some full sweep moves along the axis, or -1. */
static int subscript_along(const Search *search, const Symbol *array, int axis)
{
    Arena *arena = search->pass->arena;
    FOR_EACH (sweep, search->found->sweeps) {
        StmtList loops = box_loops(search, sweep->stmt);
        if (loops.count < search->found->rank)
            continue;
        AccessList accesses = accesses_to(arena, stmt_accesses(arena, sweep->stmt, NULL), array);
        FOR_EACH (access, accesses)
            for (int k = 0; k < array->rank; k++)
                if (expr_uses(access->element->operands[k], loops.items[axis]->loop.iterator))
                    return k;
    }
    return -1;
}

/* A sweep with fewer loops lies where it stores. That is only a guess: the distances show whether it serves. */
static bool place_on_axis(const Search *search, Sweep *sweep, int axis)
{
    Arena *arena = search->pass->arena;
    StmtList loops = box_loops(search, sweep->stmt);
    const Expr *place = NULL;
    AccessList accesses = stmt_accesses(arena, sweep->stmt, NULL);
    FOR_EACH (access, accesses) {
        bool guides = !place && access->write && loops.count < search->found->rank;
        int subscript = guides ? subscript_along(search, access->element->symbol, axis) : -1;
        place = subscript >= 0 ? access->element->operands[subscript] : place;
    }
    if (place && is_fixed(search, place)) {
        sweep->point[axis] = place;
        return true;
    }
    for (int k = 0; k < loops.count; k++) {
        const Symbol *iterator = loops.items[k]->loop.iterator;
        bool is_taken = false;
        for (int earlier = 0; earlier < axis; earlier++)
            is_taken = is_taken || sweep->loops[earlier] == loops.items[k];
        if (!is_taken && (place ? expr_uses(place, iterator) : k == axis)) {
            sweep->loops[axis] = loops.items[k];
            sweep->point[axis] = expr_variable(arena, iterator);
            return true;
        }
    }
    return false;
}

static bool place_sweeps(const Search *search)
{
    int rank = search->found->rank;
    FOR_EACH (sweep, search->found->sweeps) {
        int placed = 0;
        while (placed < rank && place_on_axis(search, sweep, placed))
            placed++;
        if (!placed)
            return give_up(search, sweep->stmt, "this has no place along the outer loop of its deepest nest");
        rank = placed;
    }
    search->found->rank = rank;
    return true;
}

/* From one sweep to another, in the same step or in a later one. */
typedef struct {
    Sweep *from, *to;
    bool later;
    Distance distances[MOST_AXES];
} Link;

typedef LIST(Link) LinkList;

static Placed accesses_of(const Search *search, const Sweep *sweep)
{
    return placed_accesses(search->pass->arena, search->found->region, sweep->stmt, sweep->point);
}

/* Drops the axes that the link does not allow. Returns false after refusing if that leaves none. */
static bool add_link(const Search *search, LinkList *links, Link link)
{
    Sweeps *found = search->found;
    conflict_distances(search->pass->analyzer, found->region, found->time, link.later ? OP_LESS : OP_EQUAL,
                       accesses_of(search, link.from), accesses_of(search, link.to), found->rank, link.distances);
    bool within = link.from == link.to && !link.later;
    for (int axis = 0; axis < found->rank; axis++) {
        Distance distance = link.distances[axis];
        if (distance.unbounded || (within && (distance.least || distance.most)))
            found->rank = axis;
        if (distance.any && !(link.from->loops[axis] && link.to->loops[axis]))
            link.distances[axis] = distance_hull(distance, (Distance){.any = true});
    }
    PUSH(search->pass->arena, *links, link);
    return found->rank || give_up(search, link.to->stmt,
                                  within ? "the rows of this nest depend on each other"
                                         : "this depends on points at no fixed distance");
}

/* Raises the shifts until every link holds, as Bellman and Ford would. They never settle if the slope is too low. */
static bool settle_shifts(Sweeps *found, LinkList links, int axis, Side side)
{
    FOR_EACH (sweep, found->sweeps)
        sweep->shifts[axis][side] = 0;
    for (int round = 0; round <= found->sweeps.count; round++) {
        bool settled = true;
        FOR_EACH (link, links) {
            Distance distance = link->distances[axis];
            long least = link->from->shifts[axis][side] + (side == AHEAD ? distance.most : -distance.least) -
                         (link->later ? found->slopes[axis][side] : 0);
            if (distance.any && link->to->shifts[axis][side] < least) {
                link->to->shifts[axis][side] = least;
                settled = false;
            }
        }
        if (settled)
            return true;
    }
    return false;
}

static bool find_slope(Sweeps *found, LinkList links, int axis, Side side)
{
    for (long *slope = &found->slopes[axis][side]; *slope <= STEEPEST; ++*slope)
        if (settle_shifts(found, links, axis, side))
            return true;
    return false;
}

static bool find_margins(const Search *search)
{
    Sweeps *found = search->found;
    LinkList links = {0};
    FOR_EACH (from, found->sweeps)
        FOR_EACH (to, found->sweeps)
            if ((from <= to && !add_link(search, &links, (Link){.from = from, .to = to})) ||
                !add_link(search, &links, (Link){.from = from, .to = to, .later = true}))
                return false;
    for (int axis = 0; axis < found->rank; axis++)
        if (!find_slope(found, links, axis, BEHIND) || (axis == 0 && !find_slope(found, links, axis, AHEAD)))
            found->rank = axis;
    return found->rank || give_up(search, found->time, "one step reaches too far");
}

const Sweeps *find_sweeps(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Stmt *time = find_unscheduled_loop(pass, region, iterator);
    if (!time || !require_full_count(pass, time))
        return NULL;
    Search search = {pass, NEW(pass->arena, Sweeps),
                     .failure = arena_format(pass->arena, "cannot make tiles across loop `%s`", iterator->label)};
    if (!begin_search(&search, region, iterator))
        return NULL;
    const Region *separated = separate_borders(&search);
    if (separated != region && !begin_search(&search, separated, iterator))
        return NULL;
    return place_sweeps(&search) && find_margins(&search) ? search.found : NULL;
}
