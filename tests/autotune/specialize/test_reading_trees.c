/* Walking, matching and asking, through whet/tree.h. */
#include "tests/support/open_variant.h"

#define EACH "for (long i = 0; i < n; i++) "
#define assert_is(expression, text) assert_string_equal(whet_expression_text(expression), text)

static void a_tree_is_walked_in_source_order(void **state)
{
    OpenVariant open = open_variant(*state, "for (long i = 1; i < n; i += 2) { float t = x[i] * 2; if (t > s) { y[i] = "
                                            "t; k[i] = 3; } else x[i] = sqrtf(t); }");
    assert_is(whet_counter(open.loop), "i");
    assert_is(whet_begin(open.loop), "1");
    assert_is(whet_end(open.loop), "n");
    assert_int_equal(whet_step(open.loop), 2);
    assert_ptr_equal(whet_loop_of(whet_top_statements(open.region)[0]), open.loop);
    assert_int_equal(whet_kind(open.statements[0]), WHET_DECLARATION);
    assert_int_equal(whet_kind(open.statements[1]), WHET_BRANCH);
    assert_null(open.statements[2]);
    assert_is(whet_value(open.statements[1]), "t > s");
    assert_is(whet_target(whet_body(open.statements[1])[1]), "k[i]");
    assert_string_equal(whet_operator(whet_value(whet_otherwise(open.statements[1])[0])), "sqrt");

    const whet_statement *const *all = whet_assignments(open.region);
    assert_true(whet_is_variable(whet_target(all[0])) && whet_is_float(whet_target(all[0])));
    assert_text(whet_statement_text(all[1]), "y[i] = t;");
    assert_ptr_equal(whet_loop_around(all[3]), open.loop);
    assert_null(all[4]);

    const whet_expression *const *parts = whet_parts(whet_value(all[0]));
    double value = 0;
    assert_ptr_equal(whet_array_of(parts[1]), whet_array_of(whet_target(all[3])));
    assert_true(whet_same(parts[2], whet_counter(open.loop)) && whet_contains(parts[0], parts[2]));
    assert_true(whet_is_constant(parts[3], &value) && value == 2);
    assert_null(parts[4]);
    assert_null(whet_operand(parts[0], 2));
}

static void null_handles_get_empty_answers(void **state)
{
    (void)state;
    assert_int_equal(whet_kind(NULL), WHET_NO_STATEMENT);
    assert_false(whet_statements(NULL)[0] || whet_body(NULL)[0] || whet_otherwise(NULL)[0] || whet_parts(NULL)[0] ||
                 whet_assignments(NULL)[0] || whet_top_statements(NULL)[0]);
    assert_false(whet_target(NULL) || whet_value(NULL) || whet_counter(NULL) || whet_begin(NULL) || whet_end(NULL) ||
                 whet_step(NULL) || whet_loop_around(NULL));
    assert_false(whet_operator(NULL) || whet_operand(NULL, 0) || whet_array_of(NULL) || whet_is_constant(NULL, NULL) ||
                 whet_same(NULL, NULL) || whet_type_name(NULL));
    assert_false(whet_is_invariant(NULL, NULL) || whet_coefficient(NULL, NULL) || whet_estimate(NULL) ||
                 whet_conflict(NULL, NULL) || whet_obstacle(NULL));
    assert_false(whet_distance_of(NULL, NULL, NULL).any || whet_footprint(NULL, NULL, 0).first ||
                 whet_match(NULL, NULL));
}

static void a_match_takes_back_an_order_that_fails_later(void **state)
{
    OpenVariant open = open_variant(*state, EACH "y[i] = x[i] * s - (s + y[i]);");
    const whet_expression *value = whet_value(open.statements[0]), *a = NULL, *b = NULL, *c = NULL;
    assert_true(whet_match(value, WHET_OPERATION("-", WHET_OPERATION("*", WHET_ANY(&a), WHET_ANY(&b)),
                                                 WHET_OPERATION("+", WHET_ANY(&c), WHET_ANY(&a)))));
    assert_is(a, "s");
    assert_is(b, "x[i]");
    assert_is(c, "y[i]");
    assert_false(whet_match(value, WHET_OPERATION("-", WHET_OPERATION("+", WHET_ANY(&a), WHET_ANY(&b)), WHET_ANY(&c))));
    assert_false(whet_match(value, WHET_OPERATION("-", WHET_ANY(&a), WHET_LIKE(b))));
    assert_false(whet_match(value, WHET_OPERATION("-", WHET_ANY(&a))));
    assert_false(whet_match(value, WHET_LIKE(NULL)));
    assert_is(a, "s");
    assert_non_null(open.variant->region);

    assert_false(whet_match(value, WHET_OPERATION("/", WHET_ANY(&a), WHET_OPERATION("expf", WHET_ANY(&b)))));
    assert_variant_refused(open.variant, "there is no operator `expf` with 1 operand");
}

static void values_are_invariant_or_have_a_coefficient(void **state)
{
    OpenVariant open =
        open_variant(*state, EACH "for (long j = 0; j < 4; j++) y[i] += x[3 * i - j + n] * x[i] * y[0];");
    const whet_loop *inner = whet_inner_loops(open.loop)[0];
    const whet_expression *a, *b, *c, *sum;
    assert_true(
        whet_match(whet_value(whet_statements(inner)[0]),
                   WHET_OPERATION("+", WHET_ANY(&sum),
                                  WHET_OPERATION("*", WHET_OPERATION("*", WHET_ANY(&a), WHET_ANY(&b)), WHET_ANY(&c)))));
    assert_true(whet_is_invariant(b, inner));
    assert_false(whet_is_invariant(b, open.loop) || whet_is_invariant(a, inner) || whet_is_invariant(c, inner));
    assert_is(whet_coefficient(whet_operand(a, 0), whet_counter(open.loop)), "3");
    assert_is(whet_coefficient(whet_operand(a, 0), whet_counter(inner)), "-1");
    assert_null(whet_coefficient(a, whet_counter(inner)));
    assert_int_equal(whet_estimate(whet_binary("*", whet_end(open.loop), whet_end(inner))), 4000);
}

static void dependences_have_distances(void **state)
{
    OpenVariant open =
        open_variant(*state, EACH "{ x[i + 3] = s; y[i] = x[i] + x[i + 1]; if (k[i]) y[i] = 0; s += 1; }");
    const whet_statement *const *all = whet_assignments(open.region) + 1; /* past the copy of s */
    whet_distance forward = whet_distance_of(open.loop, all[0], all[1]),
                  variable = whet_distance_of(open.loop, all[3], all[0]);
    assert_true(forward.any && forward.bounded && forward.least == 2 && forward.most == 3);
    assert_true(variable.any && !variable.bounded);
    assert_false(whet_distance_of(open.loop, all[1], all[0]).any || whet_distance_of(open.loop, all[1], all[2]).any);
    assert_true(whet_conflict(all[1], all[2]) && whet_conflict(all[0], all[3]));
    assert_false(whet_conflict(all[0], all[1]) || whet_conflict(all[2], all[3]));
    assert_text_has(whet_obstacle(open.loop), "`s` is set here");

    const whet_statement *stranger = whet_assign(whet_target(all[1]), whet_long(open.variant, 0));
    assert_true(whet_conflict(stranger, all[3]) && whet_distance_of(open.loop, stranger, all[3]).any);
}

static void what_an_iteration_declares_carries_nothing(void **state)
{
    OpenVariant open =
        open_variant(*state, EACH "{ float t = x[i] * s; y[i] = t * t; } " EACH "k[i] = y[n - 1 - i] > 0;");
    const whet_statement *const *all = whet_assignments(open.region);
    assert_true(whet_conflict(all[0], all[1]) && whet_conflict(all[1], all[2]));
    assert_false(whet_conflict(all[0], all[2]) || whet_distance_of(open.loop, all[0], all[1]).any);
    assert_null(whet_obstacle(open.loop));
}

static void a_footprint_is_for_one_run_of_the_loop(void **state)
{
    OpenVariant open =
        open_variant(*state, EACH "for (long j = 0; j < 5; j++) y[i] += x[i + j] * x[i - 2] * k[k[j] * m];");
    const whet_loop *inner = whet_inner_loops(open.loop)[0];
    const whet_array *x = whet_arrays(inner)[1], *k = whet_arrays(inner)[2];
    assert_is(whet_footprint(inner, x, 0).first, "i - 2");
    assert_is(whet_footprint(inner, x, 0).last, "i + 4");
    assert_is(whet_footprint(open.loop, x, 0).first, "-2");
    assert_is(whet_footprint(open.loop, x, 0).last, "n + 3");
    assert_null(whet_footprint(inner, k, 0).last);
    assert_null(whet_footprint(inner, x, 1).first);
}

static void a_footprint_allows_for_what_a_variable_holds_on_entry(void **state)
{
    OpenVariant open = open_variant(*state, "long at = m; " EACH "{ y[i] = x[at]; if (k[i]) at = i; }\n"
                                            "void use(long); use(at);");
    const whet_array *x = whet_array_of(whet_value(open.statements[0]));
    assert_non_null(x);
    assert_null(whet_footprint(open.loop, x, 0).last);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_tree_is_walked_in_source_order),
        PASS_TEST(null_handles_get_empty_answers),
        PASS_TEST(a_match_takes_back_an_order_that_fails_later),
        PASS_TEST(values_are_invariant_or_have_a_coefficient),
        PASS_TEST(dependences_have_distances),
        PASS_TEST(what_an_iteration_declares_carries_nothing),
        PASS_TEST(a_footprint_is_for_one_run_of_the_loop),
        PASS_TEST(a_footprint_allows_for_what_a_variable_holds_on_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
