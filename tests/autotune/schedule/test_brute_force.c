/* The scheduler against brute force, on small random nests. Brute force tries every order of the statements, every
 * order of the loops around each, and every way for neighbours to share loops. It judges a whole arrangement by the
 * places that each run of each statement touches, and uses neither isl nor the scheduler's rules. */
#include "ast/print.h"
#include "ast/verify.h"
#include "autotune/schedule/dependences.h"
#include "autotune/schedule/rebuild.h"
#include "autotune/schedule/wording.h"
#include "tests/support/random_nest.h"
#include "tests/support/workspace.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { NESTS = 800, MOST_RUNS = 27 * NEST_STATEMENTS };

typedef struct {
    int statement;
    int counters[NEST_LOOPS];
    long cells[3]; /* the one that it writes, and those that it reads */
} Execution;

typedef struct {
    const Execution *first, *second;
    bool flow;
} Conflict;

/* Where a statement stands. Two are in the same entry of a loop if that has the same number. */
typedef struct {
    int position, depth;
    int loops[NEST_DEPTH], entries[NEST_DEPTH];
} Seat;

typedef struct {
    Arena *arena;
    const RandomNest *nest;
    bool repeating;
    Execution executions[MOST_RUNS];
    int execution_count;
    LIST(Conflict) conflicts;
    Seat seats[NEST_STATEMENTS];
    int order[NEST_STATEMENTS];
    StringList found;
} Brute;

static bool is_in(const RandomNest *nest, int statement, int loop)
{
    for (int k = 0; k < nest->statements[statement].depth; k++)
        if (nest->statements[statement].around[k] == loop)
            return true;
    return false;
}

static bool are_nested(const RandomNest *nest, int a, int b)
{
    for (int statement = 0; statement < nest->statement_count; statement++)
        if (is_in(nest, statement, a) && is_in(nest, statement, b))
            return true;
    return false;
}

static long cell_of(const RandomNest *nest, Place place, const int *counters)
{
    long cell = place.array < 0 ? NEST_ARRAYS + place.declaration : place.array;
    const RandomStatement *declaration = &nest->statements[place.declaration];
    for (int k = 0; k < NEST_DEPTH; k++)
        if (place.array < 0)
            cell = cell * 16 + (k < declaration->depth ? counters[declaration->around[k]] : 0);
        else
            cell = cell * 16 + (k < 2 ? place.offsets[k] + (place.loops[k] < 0 ? 0 : counters[place.loops[k]]) : 0);
    return cell;
}

/* Lists the runs of the statements in `loop`, which is at that level, in the order of the source. */
static void trace(Brute *brute, int loop, int level, Execution run)
{
    const RandomNest *nest = brute->nest;
    for (int number = 0, last = -1; number < nest->statement_count; number++) {
        const RandomStatement *statement = &nest->statements[number];
        if (level && !is_in(nest, number, loop))
            continue;
        if (statement->depth == level) {
            run.statement = number;
            for (int k = 0; k < 3; k++)
                run.cells[k] = cell_of(nest, k ? statement->sources[k - 1] : statement->target, run.counters);
            brute->executions[brute->execution_count++] = run;
        } else if (statement->around[level] != last) {
            last = statement->around[level];
            for (int trip = 0; trip < nest->loops[last].trips; trip++) {
                run.counters[last] = trip + (nest->loops[last].triangular ? run.counters[loop] : 0);
                trace(brute, last, level + 1, run);
            }
        }
    }
}

static void find_conflicts(Brute *brute)
{
    for (const Execution *b = brute->executions; b < brute->executions + brute->execution_count; b++)
        for (const Execution *a = brute->executions; a < b; a++) {
            if (b->cells[0] == a->cells[0] || b->cells[0] == a->cells[1] || b->cells[0] == a->cells[2])
                PUSH(brute->arena, brute->conflicts, (Conflict){a, b, false});
            else if (a->cells[0] == b->cells[1] || a->cells[0] == b->cells[2])
                PUSH(brute->arena, brute->conflicts, (Conflict){a, b, true});
        }
}

static bool is_spread(whet_loop_tag tag)
{
    return tag == WHET_GROUP || tag == WHET_LOCAL || tag == WHET_THREADS;
}

static bool is_divisible(const RandomNest *nest, int loop)
{
    for (int other = 0; other < nest->loop_count && nest->loops[loop].tag == WHET_LOCAL; other++)
        if (nest->loops[other].tag == WHET_GROUP && are_nested(nest, loop, other))
            return true;
    return nest->loops[loop].tag == WHET_ILP;
}

static bool uses(const RandomStatement *statement, Place place)
{
    for (int k = 0; k < 2; k++)
        if (statement->sources[k].array == place.array &&
            (place.array >= 0 || statement->sources[k].declaration == place.declaration))
            return true;
    return false;
}

static bool sets_variable(const RandomNest *nest, int statement, int declaration)
{
    const Place *target = &nest->statements[statement].target;
    return target->array < 0 && target->declaration == declaration;
}

static bool may_repeat_in(const RandomNest *nest, int number, int loop)
{
    const RandomStatement *statement = &nest->statements[number];
    bool inside = !statement->depth, declares = sets_variable(nest, number, number);
    for (int outer = nest->loops[loop].parent; outer >= 0; outer = nest->loops[outer].parent)
        inside = inside || outer == statement->around[statement->depth - 1];
    for (int later = number + 1; declares && later < nest->statement_count; later++)
        if (sets_variable(nest, later, number))
            return false;
    return inside && (declares || (!uses(statement, statement->target) && nest->loops[loop].tag == WHET_SEQUENTIAL &&
                                   !nest->loops[loop].triangular));
}

static int level_of(const Seat *seat, int loop)
{
    for (int level = 0; level < seat->depth; level++)
        if (seat->loops[level] == loop)
            return level;
    return -1;
}

static bool may_hold(const RandomNest *nest, int outer, int inner)
{
    whet_loop_tag a = nest->loops[outer].tag, b = nest->loops[inner].tag;
    if ((nest->priority[0] == inner && nest->priority[1] == outer) ||
        (nest->loops[outer].triangular && nest->loops[outer].parent == inner))
        return false;
    if (a == WHET_UNROLL || b == WHET_UNROLL || b == WHET_SEQUENTIAL)
        return a != WHET_UNROLL || b == WHET_UNROLL;
    return a != WHET_VECTOR && !(a == WHET_ILP && is_spread(b)) && !(a == WHET_LOCAL && b == WHET_GROUP);
}

static bool is_well_nested(const RandomNest *nest, const Seat *seat)
{
    for (int level = 0; level < seat->depth; level++) {
        int loop = seat->loops[level];
        const RandomLoop *own = &nest->loops[loop];
        for (int inner = level + 1; inner < seat->depth; inner++)
            if (!may_hold(nest, loop, seat->loops[inner]))
                return false;
        if (own->triangular && level_of(seat, own->parent) < 0)
            return false;
        for (int other = 0; other < nest->loop_count && is_spread(own->tag) && !is_divisible(nest, loop); other++)
            if (nest->loops[other].tag == own->tag && are_nested(nest, loop, other)) {
                int at = level_of(seat, other);
                if (at < 0 || (at > level && nest->loops[seat->loops[level + 1]].tag != own->tag))
                    return false;
            }
    }
    return true;
}

static int shared_depth(const Seat *a, const Seat *b)
{
    int depth = 0;
    while (depth < a->depth && depth < b->depth && a->entries[depth] == b->entries[depth])
        depth++;
    return depth;
}

/* A repeated statement runs in every iteration of its further loops. A reader needs only the run in its own. */
static bool is_kept(const Brute *brute, const Conflict *conflict)
{
    const RandomNest *nest = brute->nest;
    int first = conflict->first->statement, second = conflict->second->statement;
    const Seat *a = &brute->seats[first], *b = &brute->seats[second];
    for (int level = 0, depth = shared_depth(a, b); level < depth; level++) {
        int loop = a->loops[level], distance = conflict->second->counters[loop] - conflict->first->counters[loop];
        if (!is_in(nest, first, loop) && conflict->flow)
            continue;
        if (!is_in(nest, first, loop) || !is_in(nest, second, loop))
            return false;
        if (distance)
            return distance > 0 && !is_spread(nest->loops[loop].tag) && nest->loops[loop].tag != WHET_ILP;
    }
    return a->position < b->position;
}

static bool all_precede(const Brute *brute, Set first, Set second)
{
    FOR_EACH_IN (a, first)
        FOR_EACH_IN (b, second)
            if (brute->seats[a].position > brute->seats[b].position)
                return false;
    return true;
}

static Set members_of(const RandomNest *nest, int loop)
{
    Set members = 0;
    for (int statement = 0; statement < nest->statement_count; statement++)
        members |= is_in(nest, statement, loop) ? set_of(statement) : 0;
    return members;
}

/* Each entry has one of its loop's own statements, and a variable outlives only entries that an array can span. */
static bool has_sound_entries(const Brute *brute, int number)
{
    const RandomNest *nest = brute->nest;
    const Seat *seat = &brute->seats[number];
    for (int level = 0; level < seat->depth; level++) {
        int loop = seat->loops[level];
        bool has_member = false;
        for (int other = 0; other < nest->statement_count; other++) {
            bool shares = shared_depth(seat, &brute->seats[other]) > level;
            bool is_user = other > number && (sets_variable(nest, other, number) ||
                                              uses(&nest->statements[other], (Place){-1, .declaration = number}));
            has_member = has_member || (shares && is_in(nest, other, loop));
            if (is_user && !shares && !(is_in(nest, number, loop) && is_divisible(nest, loop)))
                return false;
        }
        if (!has_member)
            return false;
    }
    return true;
}

static bool is_valid(const Brute *brute)
{
    const RandomNest *nest = brute->nest;
    const int *priority = nest->priority;
    if ((nest->order[0] >= 0 && !all_precede(brute, set_of(nest->order[0]), set_of(nest->order[1]))) ||
        (!all_precede(brute, nest->groups[0], nest->groups[1]) &&
         !all_precede(brute, nest->groups[1], nest->groups[0])))
        return false;
    if (priority[0] >= 0 && !are_nested(nest, priority[0], priority[1]) &&
        !all_precede(brute, members_of(nest, priority[0]), members_of(nest, priority[1])))
        return false;
    for (int statement = 0; statement < nest->statement_count; statement++)
        if (!has_sound_entries(brute, statement))
            return false;
    FOR_EACH (conflict, brute->conflicts)
        if (!is_kept(brute, conflict))
            return false;
    return true;
}

static const char *arrangement_text(const Brute *brute)
{
    Text text = {.arena = brute->arena};
    const Seat top = {0}, *previous = &top;
    for (int position = 0; position <= brute->nest->statement_count; position++) {
        const Seat *seat = position < brute->nest->statement_count ? &brute->seats[brute->order[position]] : &top;
        for (int level = shared_depth(previous, seat); level < previous->depth; level++)
            text_add(&text, " }");
        for (int level = shared_depth(previous, seat); level < seat->depth; level++)
            text_add(&text, " %c {", 'i' + seat->loops[level]);
        if (seat != &top)
            text_add(&text, " S%d", brute->order[position] + 1);
        previous = seat;
    }
    return text_string(&text) + 1;
}

static void seat_next(Brute *brute, int position, Set seated, Set entered);

/* The seat has its outer loops. It may stay as it is, or go into a new entry of one more. */
static void deepen(Brute *brute, int statement, Seat seat, Set seated, Set entered)
{
    const RandomNest *nest = brute->nest;
    bool has_all = true;
    for (int loop = 0; loop < nest->loop_count; loop++) {
        bool belongs = is_in(nest, statement, loop);
        bool allowed = belongs || (brute->repeating && may_repeat_in(nest, statement, loop));
        if (level_of(&seat, loop) >= 0 && !allowed)
            return;
        has_all = has_all && (!belongs || level_of(&seat, loop) >= 0);
    }
    if (has_all && is_well_nested(nest, &seat)) {
        brute->seats[statement] = seat;
        brute->order[seat.position] = statement;
        seat_next(brute, seat.position + 1, seated | set_of(statement), entered);
    }
    for (int loop = 0; loop < nest->loop_count && seat.depth < NEST_DEPTH; loop++)
        if (level_of(&seat, loop) < 0 && (!set_has(entered, loop) || is_divisible(nest, loop))) {
            Seat deeper = seat;
            deeper.loops[deeper.depth] = loop;
            deeper.entries[deeper.depth++] = seat.position * NEST_DEPTH + seat.depth;
            deepen(brute, statement, deeper, seated, entered | set_of(loop));
        }
}

static void seat_next(Brute *brute, int position, Set seated, Set entered)
{
    if (position == brute->nest->statement_count) {
        if (is_valid(brute))
            PUSH(brute->arena, brute->found, arrangement_text(brute));
        return;
    }
    for (int statement = 0; statement < brute->nest->statement_count; statement++) {
        Seat seat = position ? brute->seats[brute->order[position - 1]] : (Seat){0};
        for (seat.position = position; seat.depth >= 0 && !set_has(seated, statement); seat.depth--)
            deepen(brute, statement, seat, seated, entered);
    }
}

static StringList brute_force(Arena *arena, const RandomNest *nest)
{
    Brute *brute = NEW(arena, Brute);
    *brute = (Brute){arena, .nest = nest};
    trace(brute, -1, 0, (Execution){0});
    find_conflicts(brute);
    seat_next(brute, 0, 0, 0);
    brute->repeating = !brute->found.count;
    if (brute->repeating)
        seat_next(brute, 0, 0, 0);
    return brute->found;
}

typedef struct {
    int schedules, contradictory, impossible, repeating, reentering, expanding;
} Tally;

typedef struct {
    Pass *pass;
    const RandomNest *random;
    Nest nest;
    Problem problem;
    Outcome expected;
    StringList found;
    Tally *tally;
} Trial;

/* Loops that have no order run backwards here. */
static bool run_and_keep(MoveList moves, void *data)
{
    Trial *trial = data;
    Arena *arena = trial->pass->arena;
    Rebuilt rebuilt = rebuild_nest(trial->pass, &trial->nest, &trial->problem, trial->random->constraints.tags, moves);
    SymbolList backwards = {0};
    FOR_EACH (tag, rebuilt.tags)
        if (is_spread(tag->kind) || tag->kind == WHET_ILP)
            PUSH(arena, backwards, tag->iterator);
    const char *code = stmt_text(arena, rebuilt.region->body), *fault = verify_region(arena, rebuilt.region);
    Outcome outcome = interpret_nest(rebuilt.region, backwards);
    if (fault || memcmp(&outcome, &trial->expected, sizeof outcome) != 0)
        fail_msg("%s:\n%s\nfrom\n%s", fault ? fault : "a wrong answer", code, stmt_text(arena, trial->nest.root));
    trial->tally->reentering += rebuilt.iterators.count > trial->nest.loops.count;
    trial->tally->expanding += strstr(code, "long t1[") != NULL;
    PUSH(arena, trial->found, order_text(arena, &trial->nest, moves));
    return true;
}

static StringList enumerated(Pass *pass, const RandomNest *random, Tally *tally)
{
    Trial trial = {pass, random, .expected = interpret_nest(random->region, (SymbolList){0}), .tally = tally};
    assert_true(take_nest_apart(pass, random->region, random->region->body, &trial.nest));
    if (!state_constraints(pass, &trial.nest, &random->constraints, random->on_opencl, &trial.problem)) {
        tally->contradictory++;
        return trial.found;
    }
    state_dependences(pass, &trial.nest, random->constraints.tags, &trial.problem);
    Enumeration enumeration =
        enumerate_schedules(pass->arena, &trial.problem, &(ScheduleSink){run_and_keep, &trial, INT_MAX, NULL});
    assert_int_equal(enumeration.ending, ENDING_EXHAUSTED);
    tally->schedules += enumeration.count;
    tally->impossible += !enumeration.count;
    tally->repeating += enumeration.count && enumeration.repeating;
    return trial.found;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *sorted(Arena *arena, StringList lines)
{
    Text text = {.arena = arena};
    if (lines.count)
        qsort((void *)lines.items, (size_t)lines.count, sizeof *lines.items, by_text);
    FOR_EACH (line, lines)
        text_add(&text, "%s\n", *line);
    return text_string(&text);
}

static void the_enumeration_equals_brute_force_and_each_schedule_gives_the_same_answer(void **state)
{
    (void)state;
    Tally tally = {0};
    for (int seed = 0; seed < NESTS; seed++) {
        Arena *arena = arena_new();
        Pass pass = {.arena = arena, .analyzer = analyzer_new(arena, NULL), .refusal = {.message = ""}};
        RandomNest nest = random_nest(arena, &(Random){(uint64_t)seed});
        const char *found = sorted(arena, enumerated(&pass, &nest, &tally));
        const char *expected = sorted(arena, brute_force(arena, &nest));
        if (strcmp(found, expected) != 0)
            fail_msg("seed %d:\n%s%s\nthe scheduler:\n%s\nbrute force:\n%s", seed, stmt_text(arena, nest.region->body),
                     pass.refusal.message, found, expected);
        analyzer_free(pass.analyzer);
        arena_free(arena);
    }
    print_message("%d schedules, of which %d enter a loop again and %d make an array of a variable; %d nests need "
                  "repetition, %d have no schedule, %d are contradictory\n",
                  tally.schedules, tally.reentering, tally.expanding, tally.repeating, tally.impossible,
                  tally.contradictory);
    assert_true(tally.schedules > NESTS && tally.reentering > 100 && tally.expanding > 10);
    assert_true(tally.repeating > 5 && tally.impossible > 100 && tally.contradictory > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_enumeration_equals_brute_force_and_each_schedule_gives_the_same_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
