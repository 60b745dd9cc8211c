/* whet/scheduler.h, as a specializer sees it. */
#include "ast/print.h"
#include "autotune/cli/constraint_flags.h"
#include "tests/support/device_variant.h"
#include "tests/support/open_variant.h"
#include "tests/support/workspace.h"

#include <string.h>

#include "examples/specializers/scheduled.c" /* NOLINT(bugprone-suspicious-include) */

#define TABLE(body) "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) { " body " }"

typedef struct {
    Specialized specialized;
    ScheduleSearch search;
    const char *orders; /* each ending in "; " */
} Listed;

/* `flags` is as in "tag i=threads priority j,i". The body is that of a DEVICE_FUNCTION, and starts on line 5. */
static Listed list_on(Arena *arena, Device device, const char *body, const char *flags, const char *answers)
{
    static const char *const KINDS[] = {"tag", "priority", "order", "apart"};
    ConstraintFlags constraints = {0};
    char *rest = NULL;
    for (const char *word = strtok_r(arena_format(arena, "%s", flags), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        for (ConstraintKind kind = FLAG_TAG; kind <= FLAG_APART; kind++)
            if (!strcmp(word, KINDS[kind]))
                assert_null(read_constraint(arena, kind, word, strtok_r(NULL, " ", &rest), &constraints));
    ScheduleListing listing = {40, -1, .user = &constraints};
    VariantRequest request = {.device = &device, .listing = &listing};
    PUSH(arena, request.loaded, &flag_specializer);
    PUSH(arena, request.only, flag_specializer.name);
    Listed listed = {.specialized = specialize_snippet(arena, request, 100, 100,
                                                       arena_format(arena, "%s return 0;", body), answers)};
    FOR_EACH (flag, constraints)
        assert_true(flag->met);
    assert_int_equal(listing.searches.count, 1);
    listed.search = listing.searches.items[0];
    Text orders = {.arena = arena};
    FOR_EACH (schedule, listed.search.schedules)
        text_add(&orders, "%s; ", schedule->order);
    listed.orders = text_string(&orders);
    return listed;
}

static Listed list(Arena *arena, const char *body, const char *flags)
{
    bool on_opencl = strstr(flags, "group") || strstr(flags, "local");
    return list_on(arena, on_opencl ? test_device(arena) : cpu_device(arena), body, flags, "");
}

static const char *dead_end_of(Arena *arena, const char *body, const char *flags)
{
    Listed listed = list(arena, body, flags);
    assert_int_equal(listed.search.found, 0);
    assert_non_null(listed.search.dead_end.order);
    return dead_end_text(arena, &listed.search.dead_end);
}

static void assert_right(Arena *arena, const Specialized *specialized)
{
    DeviceVariant variant = load_specialized(arena, specialized);
    assert_int_equal(specialized->variant.outlined, 1);
    assert_right_on_device(arena, &variant);
}

static void the_source_comes_first_and_nestings_before_orders(void **state)
{
    const char *body = TABLE("b[i * n + j] = 1;\n out[i * n + j] = 2;");
    assert_string_equal(list(*state, body, "").orders,
                        "i { j { S1 S2 } }; j { i { S1 S2 } }; i { j { S2 S1 } }; j { i { S2 S1 } }; ");
    assert_string_equal(list(*state, body, "priority j,i order 6,5").orders, "j { i { S2 S1 } }; ");
    assert_contains(list_on(*state, cpu_device(*state), body, "tag j=threads", "i.schedule=3").specialized.steps,
                    "schedule loop i as j { i { S2 S1 } }; run loop j on threads; ");
}

static void groups_do_not_interleave(void **state)
{
    const char *body = "for (int i = 0; i < m; i++) { b[2 * i] = 1;\n out[i] = 2;\n b[2 * i + 1] = b[2 * i]; }";
    assert_contains(list(*state, body, "").orders, "S1 S2 S3");
    assert_string_equal(list(*state, body, "apart 5,7:6").orders, "i { S1 S3 S2 }; i { S2 S1 S3 }; ");
    assert_contains(dead_end_of(*state, body, "apart 5,7:6 order 5,6 order 6,7"),
                    "left: S2 (line 6) out[i] = 2.0f;\n        must not interleave with a group that has begun, and "
                    "still lacks S3 (line 7)\n");
}

static void contradictions_are_refused_before_any_search(void **state)
{
    static const char *const CASES[][2] = {
        {"tag i=threads tag i=sequential", "loop `i` is tagged both threads and sequential"},
        {"tag i=vector:4 tag i=vector:8", "loop `i` has the sizes 4 and 8"},
        {"tag i=vector tag j=vector", "at most 1 nested loop can be tagged vector"},
        {"tag i=threads:2 tag j=threads:4", "loop `i` is tagged threads:2, and loop `j` in it threads:4"},
        {"tag i=group:32 tag j=group:64", "loop `i` is tagged group:32, and loop `j` in it group:64"},
        {"tag i=group:8 tag j=local:16", "loop `i` is tagged group:8, and loop `j` in it local:16"},
        {"tag i=local:16 tag j=group:8", "loop `i` is tagged local:16, and loop `j` in it group:8"},
        {"tag i=vector tag l=threads", "loop `l` is tagged threads, and cannot move out of loop `i`"},
        {"tag i=vector tag l=vector", "loop `l` is tagged vector, and cannot move out of loop `i`"},
        {"tag i=unroll:2", "cannot tag loop `i` unroll with a size of 2"},
        {"tag i=group tag j=threads", "cannot tag loop `j` threads on an OpenCL device"},
        {"tag i=group tag j=group tag k=group", "are tagged group, and cannot form one nest"},
        {"tag i=local tag j=group priority i,j", "the tags group and local put `j` outside `i`; a priority puts `i`"},
        {"priority k,i", "the bounds put `i` outside `k`; a priority puts `k` outside `i`"},
        {"priority j,k priority k,j", "a priority puts `j` before `k`; a priority puts `k` before `j`"},
        {"priority l,i", "loop `l`: a branch, or a loop that its data end, moves only as a whole"},
        {"apart 5:5", "cannot keep statements apart: this one is on both sides"},
    };
    for (int k = 0; k < COUNT_OF(CASES); k++) {
        ScheduleSearch search = list(*state,
                                     "for (int i = 0; i < m; i++) { for (int j = 0; j < n; j++) b[j] = 1;"
                                     "for (int k = 0; k < i; k++) out[k] = 2;"
                                     "if (a[i] > 0) for (int l = 0; l < n; l++) b[l] = 3; }",
                                     CASES[k][0])
                                    .search;
        assert_non_null(search.refusal.message);
        assert_contains(search.refusal.message, CASES[k][1]);
        assert_int_equal(search.depths.count, 0);
    }
}

static void an_ilp_loop_is_left_and_entered_again(void **state)
{
    const char *body = "for (int i = 0; i < m; i++) for (int j = 0; j < 4; j++) { float s = b[j];"
                       "for (int k = 0; k < n; k++) s += a[k] * (j + i); out[j] += s; }";
    Listed listed = list(*state, body, "tag j=ilp priority i,k,j");
    assert_string_equal(listed.orders, "i { j { S1 } k { j { S2 } } j { S3 } }; ");
    assert_contains(listed.search.schedules.items[0].code, "float s[4];");
    assert_int_equal(count_occurrences(listed.search.schedules.items[0].code, "4 copies"), 3);
    assert_right(*state, &listed.specialized);
    assert_int_equal(list(*state, body, "priority i,k,j").search.found, 0);
    assert_contains(dead_end_of(*state, replaced(*state, body, "j < 4", "j < m"), "tag j=ilp priority i,k,j"),
                    "needs loop `k`, which must stand outside loop `j`");
}

static void a_statement_is_repeated_only_as_a_last_resort(void **state)
{
    const char *body = "for (int i = 0; i < m; i++) { b[i] = 2 * a[i];"
                       "for (int j = 0; j < n; j++) out[i * n + j] = b[i] + j; }";
    assert_string_equal(list(*state, body, "").orders, "i { S1 j { S2 } }; ");
    Listed listed = list(*state, body, "priority j,i");
    assert_string_equal(listed.orders, "j { i { S1 S2 } }; ");
    assert_true(listed.search.repeating);
    assert_right(*state, &listed.specialized); /* also where n is 0, and the store would not run */
    assert_int_equal(list(*state, replaced(*state, body, "b[i] = ", "b[i] += "), "priority j,i").search.found, 0);
    assert_int_equal(list(*state, body, "priority j,i tag j=threads").search.found, 0);
}

static void a_declaration_moves_into_a_grid(void **state)
{
    Listed listed = list(*state,
                         "for (int i = 0; i < m; i++) { float s = 2 * a[i];"
                         "for (int j = 0; j < n; j++) out[i * n + j] = s + j; }",
                         "tag i=local tag j=local");
    assert_string_equal(listed.orders, "i { j { S1 S2 } }; j { i { S1 S2 } }; ");
    assert_right(*state, &listed.specialized);
}

static void bounds_stay_after_what_sets_them(void **state)
{
    const char *body = "for (int i = 0; i < m; i++) { int end = 1; if (a[i] > 3) end = 2;"
                       "for (int j = 0; j < end; j++) for (int k = 0; k < n; k++) out[i * n + k] += 1; }";
    assert_string_equal(list(*state, body, "").orders, "i { S1 S2 j { k { S3 } } }; i { S1 S2 k { j { S3 } } }; ");
}

static const char NEIGHBOURS[] = "for (int i = 0; i < m; i++) for (int j = 0; j < n - 1; j++) {\n"
                                 "out[i * n + j] = 2 * b[i * n + j + 1];\n"
                                 "b[i * n + j] = a[i * n + j] + j; }";

static void a_local_loop_is_divided_at_a_barrier(void **state)
{
    Listed listed = list(*state, NEIGHBOURS, "tag i=group tag j=local:16");
    assert_string_equal(listed.orders, "i { j { S1 } j { S2 } }; ");
    assert_contains(listed.search.schedules.items[0].code, "    }\n    barrier();\n    for (");
    assert_contains(listed.specialized.steps, "work-groups of 16");
    assert_int_equal(count_occurrences(listed.specialized.variant.text, "barrier(CLK"), 1);
    assert_right(*state, &listed.specialized);

    listed = list(*state, replaced(*state, NEIGHBOURS, " + j + 1]", " + j]"), "tag i=group tag j=local");
    assert_string_equal(listed.orders, "i { j { S1 S2 } }; i { j { S1 } j { S2 } }; ");
    assert_lacks(listed.search.schedules.items[1].code, "barrier");
}

static void a_global_barrier_is_named(void **state)
{
    static const char *const FLAGS[] = {"tag i=group tag j=group", "tag j=local", "tag j=threads"};
    for (int k = 0; k < COUNT_OF(FLAGS); k++)
        assert_contains(dead_end_of(*state, NEIGHBOURS, FLAGS[k]),
                        "needs a global barrier between S1 (line 6) and S2 (line 7), for `b`");
}

static void a_dead_end_says_what_blocks_each_statement(void **state)
{
    assert_string_equal(dead_end_of(*state,
                                    "for (int i = 1; i < m; i++) for (int j = 0; j < n - 1; j++) {\n"
                                    "float s = a[i * n + j];\n"
                                    "b[i * n + j] = s + b[(i - 1) * n + j + 1];\n"
                                    "out[i * n + j] = b[i * n + j]; }",
                                    "priority j,i"),
                        "    placed: j { i { S1\n"
                        "    left: S2 (line 7) b[i][j] = s + b[i - 1][j + 1];\n"
                        "        loop `j`, where it stands, would reverse the dependence on itself through `b`\n"
                        "    left: S3 (line 8) out[i][j] = b[i][j];\n"
                        "        waits for S2 (line 7), because of `b`");
}

static void what_a_pass_refuses_is_not_offered(void **state)
{
    const char *body = "for (int i = 0; i < m; i++) { out[i] = b[i];\n b[i + 1] = a[i]; }";
    assert_string_equal(list(*state, body, "").orders, "i { S1 S2 }; i { S2 S1 }; ");
    assert_string_equal(list(*state, body, "tag i=vector:4").orders, "i { S2 S1 }; ");
    assert_contains(dead_end_of(*state, body, "tag i=unroll"), "refused: cannot unroll loop `i`");
}

static void each_tag_reaches_its_pass(void **state)
{
    assert_contains(list(*state,
                         "for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) for (int k = 0; k < 2; k++)"
                         "for (int l = 0; l < n; l++) out[i * n + j] += a[l];",
                         "tag i=threads:2 tag j=threads tag l=sequential")
                        .specialized.steps,
                    "run loop i on threads, in 2 ranges for each; share those threads with loop j; ");
    assert_contains(list(*state, "for (int k = 0; k < 3; k++) for (int j = 0; j < n; j++) out[j] += a[j + k];",
                         "tag k=unroll tag j=vector:4")
                        .specialized.steps,
                    "as j { k { S1 } }; write out each iteration of loop k; run loop j in 1 vector of 4 lanes; ");
}

static void nested_loops_share_a_size_whichever_states_it(void **state)
{
    const char *body = TABLE("out[i * n + j] = 1;");
    assert_contains(list(*state, body, "tag i=threads tag j=threads:4").specialized.steps, "in 4 ranges for each");
    assert_int_equal(
        count_occurrences(list(*state, body, "tag i=group:16 tag j=group").specialized.steps, "work-groups of 16"), 2);
}

/* That many statements on a line each, in a loop, with no dependence between them. */
static const char *independent(Arena *arena, int count)
{
    Text body = {.arena = arena};
    text_add(&body, "for (int i = 0; i < m; i++) {");
    for (int k = 0; k < count; k++)
        text_add(&body, "out[%d * i + %d] = a[i];\n", count, k);
    text_add(&body, "}");
    return text_string(&body);
}

static void only_as_many_are_found_as_are_wanted(void **state)
{
    const char *body = independent(*state, 20);
    Listed listed = list(*state, body, "");
    assert_int_equal(listed.search.ending, ENDING_ENOUGH);
    assert_int_equal(listed.specialized.variant.choices.items[0].values.count, OFFERED_SCHEDULES);
    assert_contains(list_on(*state, cpu_device(*state), body, "", "i.schedule=39").specialized.steps,
                    listed.search.schedules.items[39].order);
}

static void a_limit_ends_a_hopeless_search(void **state)
{
    Listed listed = list(*state, independent(*state, 30), "order 5,6 order 6,5");
    assert_int_equal(listed.search.ending, ENDING_LIMIT);
    assert_int_equal(listed.search.dead_end.depth, 28);
    assert_contains(dead_end_text(*state, &listed.search.dead_end), "is constrained to follow S2 (line 6)");
    assert_contains(list(*state, independent(*state, SET_SIZE + 1), "").search.refusal.message,
                    "cannot schedule more than 64 statements");
}

static bool reject_and_interrupt(MoveList moves, void *data)
{
    *(sig_atomic_t *)data = moves.count;
    return false;
}

static void an_interrupt_leaves_the_longest_dead_end(void **state)
{
    Problem problem = {0};
    for (int k = 0; k < 5; k++)
        PUSH(*state, problem.statements, (ProblemStatement){0});
    sig_atomic_t flag = 0;
    Enumeration enumeration =
        enumerate_schedules(*state, &problem, &(ScheduleSink){reject_and_interrupt, &flag, 1, &flag});
    assert_int_equal(enumeration.ending, ENDING_INTERRUPTED);
    assert_int_equal(enumeration.dead_ends[5].moves.count, 5);
}

static void whole_nests_can_be_ordered_and_stray_handles_are_refused(void **state)
{
    OpenVariant open =
        open_variant(*state, "for (long i = 0; i < n; i++) x[i] = 1; for (long j = 0; j < m; j++) y[j] = 2;");
    const whet_statement *const *nests = whet_top_statements(open.region);
    whet_constraints *constraints = whet_constraints_for(open.region);
    whet_order(constraints, nests[1], nests[0]);
    whet_schedule(open.variant, constraints);
    assert_region(*state, open.variant->region,
                  "for (long j = 0; j < m; j++) { y[j] = 2.0f; } for (long i = 0; i < n; i++) { x[i] = 1.0f; }");

    whet_order(constraints, nests[0], NULL);
    whet_schedule(open.variant, constraints);
    assert_variant_refused(open.variant, "cannot order statements: one is not among those to schedule");
    constraints = whet_constraints_for(open.region);
    whet_tag(constraints, NULL, WHET_THREADS, 0);
    whet_schedule(open.variant, constraints);
    assert_variant_refused(open.variant, "it is not among those to schedule");
    constraints = whet_constraints_for(open.region);
    whet_order(constraints, nests[0], nests[1]);
    whet_order(constraints, nests[1], nests[0]);
    whet_schedule(open.variant, constraints);
    assert_variant_refused(open.variant, "there is no schedule for loop `i`. The longest dead end: placed: i {");
    whet_use_threads(open.variant, open.loop, 1);
    whet_schedule(open.variant, whet_constraints_for(open.region));
    assert_variant_refused(open.variant, "it is already scheduled");
}

static void a_nest_includes_the_tiles_of_its_outermost_loop(void **state)
{
    OpenVariant open = open_variant(*state, "for (long i = 0; i < n; i++) for (long j = 0; j < m; j++) x[i] += y[j];");
    const whet_loop *j = whet_inner_loops(open.loop)[0], *tiles = whet_split(open.variant, open.loop, 4);
    whet_constraints *constraints = whet_constraints_for(&(whet_region){open.variant, open.loop});
    whet_tag(constraints, tiles, WHET_THREADS, 0);
    whet_prioritize(constraints, j, tiles);
    whet_schedule(open.variant, constraints);
    assert_non_null(open.variant->region);
    assert_ptr_equal(whet_parent(tiles), j);
    assert_int_equal(count_occurrences(stmt_text(open.variant->arena, open.variant->region->body), "threads"), 1);
}

/* The lanes of `i` would all share the one array that `t` becomes. */
static void a_nest_may_stand_in_threads_but_not_in_lanes(void **state)
{
    OpenVariant open = open_variant(*state, "for (long i = 0; i < n; i++) for (long j = 0; j < 4; j++) {"
                                            "float t = y[i + j]; for (long l = 0; l < m; l++) t += y[l];"
                                            "x[4 * i + j] = t; }");
    const whet_loop *j = whet_inner_loops(open.loop)[0];
    whet_constraints *constraints = whet_constraints_for(&(whet_region){open.variant, j});
    whet_tag(constraints, j, WHET_ILP, 1);
    whet_prioritize(constraints, whet_inner_loops(j)[0], j);
    whet_use_lanes(open.variant, open.loop, 4, 1);
    whet_schedule(open.variant, constraints);
    assert_variant_refused(open.variant, "cannot change loop `j`: loop `i` is already scheduled");
    whet_use_threads(open.variant, open.loop, 1);
    whet_schedule(open.variant, constraints);
    assert_non_null(open.variant->region);
    assert_contains(stmt_text(open.variant->arena, open.variant->region->body), "float t[4];");
}

static void the_example_is_right_on_both_devices(void **state)
{
    const char *body =
        TABLE("float s = 0; for (int k = 0; k < m; k++) s += a[k] * (i + j); out[i * n + j] = s;") "return 0;";
    Device devices[] = {cpu_device(*state), cpu_device(*state), test_device(*state)};
    static const char *const CASES[][2] = {{"i.schedule=0", "as i { j.tiles { j { S1 k { S2 } S3 } } }; "},
                                           {"i.schedule=7 j.width=8", "run loop j.entry2 8 iterations at a time"},
                                           {"i.schedule=5", "run loop j.entry2 on work-items"}};
    for (int k = 0; k < COUNT_OF(CASES); k++) {
        VariantRequest request = {.device = &devices[k]};
        PUSH(*state, request.loaded, &whet_specializer_scheduled);
        PUSH(*state, request.only, "scheduled");
        Specialized specialized = specialize_snippet(*state, request, 100, 100, body, CASES[k][0]);
        assert_contains(specialized.steps, CASES[k][1]);
        assert_right(*state, &specialized);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_source_comes_first_and_nestings_before_orders),
        ARENA_TEST(groups_do_not_interleave),
        ARENA_TEST(contradictions_are_refused_before_any_search),
        ARENA_TEST(an_ilp_loop_is_left_and_entered_again),
        ARENA_TEST(a_statement_is_repeated_only_as_a_last_resort),
        ARENA_TEST(a_declaration_moves_into_a_grid),
        ARENA_TEST(bounds_stay_after_what_sets_them),
        ARENA_TEST(a_local_loop_is_divided_at_a_barrier),
        ARENA_TEST(a_global_barrier_is_named),
        ARENA_TEST(a_dead_end_says_what_blocks_each_statement),
        ARENA_TEST(what_a_pass_refuses_is_not_offered),
        ARENA_TEST(each_tag_reaches_its_pass),
        ARENA_TEST(nested_loops_share_a_size_whichever_states_it),
        ARENA_TEST(only_as_many_are_found_as_are_wanted),
        ARENA_TEST(a_limit_ends_a_hopeless_search),
        ARENA_TEST(an_interrupt_leaves_the_longest_dead_end),
        PASS_TEST(whole_nests_can_be_ordered_and_stray_handles_are_refused),
        PASS_TEST(a_nest_includes_the_tiles_of_its_outermost_loop),
        PASS_TEST(a_nest_may_stand_in_threads_but_not_in_lanes),
        ARENA_TEST(the_example_is_right_on_both_devices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
