/* A group's barriers stand where two work-items could race, and nowhere else. */
#include "ast/analysis/dependence.h"
#include "ast/evaluate.h"
#include "ast/print.h"
#include "ast/walk.h"
#include "backends/opencl/waits.h"
#include "tests/support/device_run.h"
#include "tests/support/device_schedule.h"
#include "tests/support/random_nest.h"
#include "tests/support/workspace.h"

#include <string.h>

#define GROUPS {"i", {SPREAD_GROUPS, .grain = 8}}
#define ITEMS(label)                                                                                                   \
    {                                                                                                                  \
        label,                                                                                                         \
        {                                                                                                              \
            .spread = SPREAD_ITEMS                                                                                     \
        }                                                                                                              \
    }

/* `body` is that of a loop over `i`. It must hold that many barriers; one that is `run` must also be right. */
static void assert_barriers(Arena *arena, const char *body, const LoopSchedule *schedules, int count, bool run)
{
    Device device = test_device(arena);
    ScheduledSnippet snippet = schedule_snippet(
        arena, &device, false, arena_format(arena, "for (int i = 0; i < m; i++) { %s }", body), schedules);
    if (!snippet.text || count_occurrences(snippet.kernels, "barrier(") != count)
        fail_msg("expected %d barriers: %s", count, snippet.text ? snippet.kernels : snippet.refusal);
    if (run) {
        DeviceVariant variant = load_device_variant(arena, snippet.program, snippet.text);
        assert_right_on_device(arena, &variant);
    }
}

static const char *two_loops(Arena *arena, const char *start, const char *read)
{
    return arena_format(arena,
                        "for (int j = 0; j < n; j++) b[i * n + j] = 2 * a[i * n + j];"
                        "for (int k = %s; k < n; k++) out[i * n + k] = b[i * n + %s];",
                        start, read);
}

static void an_item_that_reads_what_it_wrote_does_not_wait(void **state)
{
    assert_barriers(*state, two_loops(*state, "0", "k"), SCHEDULES(GROUPS, ITEMS("j"), ITEMS("k")), 0, true);
    assert_barriers(*state, two_loops(*state, "1", "k - 1"), SCHEDULES(GROUPS, ITEMS("j"), ITEMS("k")), 0, false);
}

static void items_wait_for_what_others_wrote(void **state)
{
    const LoopSchedule *plain = SCHEDULES(GROUPS, ITEMS("j"), ITEMS("k"));
    assert_barriers(*state, two_loops(*state, "0", "n - 1 - k"), plain, 1, true);
    assert_barriers(*state, two_loops(*state, "1", "k"), plain, 1, false);
    assert_barriers(*state, two_loops(*state, "0", "k"),
                    SCHEDULES(GROUPS, ITEMS("j"), {"k", {SPREAD_ITEMS, .lanes = 4}}), 1, false);
}

static void elements_that_lie_apart_need_no_barrier(void **state)
{
    assert_barriers(
        *state, "out[i * n] = a[i * n]; out[i * n] += 1; for (int j = 1; j < n; j++) out[i * n + j] = a[i * n + j];",
        SCHEDULES(GROUPS, ITEMS("j")), 0, false);
}

static void a_group_of_one_never_waits(void **state)
{
    assert_barriers(*state, two_loops(*state, "0", "n - 1 - k"),
                    SCHEDULES({"i", {SPREAD_GROUPS, .grain = 1}}, ITEMS("j"), ITEMS("k")), 0, false);
}

static void a_round_waits_for_the_last_only_if_its_start_meets_that_end(void **state)
{
    const LoopSchedule *schedules = SCHEDULES(GROUPS, ITEMS("j"), ITEMS("k"));
    const char *rounds = "for (int t = 0; t < 3; t++) { for (int j = 0; j < n; j++) b[i * n + j] += out[i * n + j];"
                         "for (int k = 0; k < n; k++) out[i * n + k] += b[i * n + k]; }";
    assert_barriers(*state, rounds, schedules, 0, false);
    assert_barriers(*state, replaced(*state, rounds, "b[i * n + k]", "b[i * n + n - 1 - k]"), schedules, 2, true);
    assert_barriers(*state, replaced(*state, rounds, "int j = 0", "int j = t"), schedules, 2, false);
}

/* The tree of 8 work-items has two barriers of its own. */
static void a_total_that_all_read_is_kept_from_the_next_round(void **state)
{
    assert_barriers(*state,
                    "for (int t = 0; t < 3; t++) { float s = 0; for (int j = 0; j < n; j++) s += a[i * n + j] * t;"
                    "for (int k = 0; k < n; k++) out[i * n + k] += s; }",
                    SCHEDULES(GROUPS, ITEMS("j"), ITEMS("k")), 3, true);
}

enum { ITEM_COUNT = 3, EVERY_ITEM = (1 << ITEM_COUNT) - 1 };

/* Which work-items have touched each element since the last barrier. */
typedef struct {
    Arena *arena;
    const Region *region;
    SymbolList own;
    long counters[NEST_LOOPS];
    unsigned char touched[NEST_ARRAYS][NEST_SIDE * NEST_SIDE][2];
    bool raced;
} Simulation;

static bool look_up_counter(const Symbol *symbol, long offset, long *value, void *data)
{
    *value = ((const Simulation *)data)->counters[*symbol->name - 'i'] + offset;
    return true;
}

static long value_of(Simulation *simulation, const Expr *expr)
{
    long value = 0;
    assert_true(evaluate(expr, look_up_counter, simulation, &value));
    return value;
}

static void simulate(Simulation *simulation, const Stmt *stmt, int items)
{
    Role role = items == EVERY_ITEM ? role_in_group(simulation->arena, simulation->own, stmt) : ROLE_CONTROL;
    items = role == ROLE_FIRST ? 1 : items;
    if (stmt->kind == STMT_BARRIER) {
        memset(simulation->touched, 0, sizeof simulation->touched);
    } else if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            simulate(simulation, *inner, items);
    } else if (stmt->kind == STMT_FOR) {
        long lower = value_of(simulation, stmt->loop.lower), upper = value_of(simulation, stmt->loop.upper);
        for (long counter = lower; counter < upper; counter++) {
            simulation->counters[*stmt->loop.iterator->name - 'i'] = counter;
            simulate(simulation, stmt->loop.body, role == ROLE_SHARED ? 1 << (counter - lower) % ITEM_COUNT : items);
        }
    } else {
        AccessList accesses = stmt_accesses(simulation->arena, stmt, NULL);
        FOR_EACH (access, accesses) {
            const Expr *element = access->element;
            long offset =
                value_of(simulation, element->operands[0]) * NEST_SIDE + value_of(simulation, element->operands[1]);
            unsigned char *touched = simulation->touched[*element->symbol->name - 'a'][offset];
            int earlier = touched[true] | (access->write ? touched[false] : 0);
            simulation->raced |= earlier && __builtin_popcount((unsigned)(earlier | items)) > 1;
            touched[access->write] |= (unsigned char)items;
        }
    }
}

static bool has_race(Arena *arena, const Region *region, const Stmt *body)
{
    Simulation simulation = {arena, region, .own = stmt_declared(arena, body)};
    simulate(&simulation, body, EVERY_ITEM);
    return simulation.raced;
}

/* Most of the parallel loops that stand in no shared one. */
static const Stmt *share_some(Pass *pass, const Region *region, const Stmt *stmt, Random *random)
{
    if (stmt->kind == STMT_FOR && chance(random, 70) &&
        !carried_dependence(pass->analyzer, region, stmt_find_loop(region->body, stmt->loop.iterator), (SymbolList){0})
             .symbol) {
        Stmt *copy = stmt_copy(pass->arena, stmt);
        copy->loop.schedule.spread = SPREAD_ITEMS;
        return copy;
    }
    StmtList loops = stmt_outer_loops(pass->arena, stmt->kind == STMT_FOR ? stmt->loop.body : stmt);
    FOR_EACH (loop, loops)
        stmt = stmt_replace(pass->arena, stmt, *loop, share_some(pass, region, *loop, random));
    return stmt;
}

static void random_groups_have_no_races(void **state)
{
    Pass pass = {.arena = *state, .analyzer = analyzer_new(*state, NULL)};
    int racy = 0, waiting = 0;
    for (int seed = 0; seed < 1000; seed++) {
        Random random = {(uint64_t)seed};
        const Region *region = random_nest(pass.arena, &random).region;
        const Stmt *body = share_some(&pass, region, region->body, &random), *placed = with_barriers(&pass, body);
        const char *text = stmt_text(pass.arena, placed);
        if (has_race(pass.arena, region, placed))
            fail_msg("seed %d has a race:\n%s", seed, text);
        racy += has_race(pass.arena, region, body);
        waiting += strstr(text, "barrier") != NULL;
    }
    analyzer_free(pass.analyzer);
    print_message("%d groups would race without barriers, and %d got some\n", racy, waiting);
    assert_true(racy > 100);
    assert_true(waiting <= racy + racy / 50); /* counters that differ by the size of the group are the same item too */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(an_item_that_reads_what_it_wrote_does_not_wait),
        ARENA_TEST(items_wait_for_what_others_wrote),
        ARENA_TEST(elements_that_lie_apart_need_no_barrier),
        ARENA_TEST(a_group_of_one_never_waits),
        ARENA_TEST(a_round_waits_for_the_last_only_if_its_start_meets_that_end),
        ARENA_TEST(a_total_that_all_read_is_kept_from_the_next_round),
        ARENA_TEST(random_groups_have_no_races),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
