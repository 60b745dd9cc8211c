/* Building trees through whet/tree.h, and putting them in by a pass of one's own. */
#include "tests/support/open_variant.h"

#define EACH "for (long i = 0; i < n; i++) "
#define COPY EACH "y[i] = x[i] * s;"

static const whet_pass OWN = {"own", "it is the same", true}, ROUNDS = {"rounds", "it is nearly the same", false};

#define TYPE_NAME(value)                                                                                               \
    _Generic((value),                                                                                                  \
        int: "int",                                                                                                    \
        unsigned: "unsigned int",                                                                                      \
        long: "long",                                                                                                  \
        unsigned long: "unsigned long",                                                                                \
        float: "float",                                                                                                \
        double: "double")
#define AS_IN_C(A, op, B)                                                                                              \
    assert_string_equal(                                                                                               \
        whet_type_name(whet_binary(#op, whet_new_variable(variant, "a", #A), whet_new_variable(variant, "b", #B))),    \
        TYPE_NAME((A)1 op(B) 1))

static void operands_are_converted_as_in_c(void **state)
{
    whet_variant *variant = open_variant(*state, COPY).variant;
    AS_IN_C(unsigned char, +, unsigned short);
    AS_IN_C(short, *, unsigned int);
    AS_IN_C(unsigned int, -, long);
    AS_IN_C(unsigned long, /, long);
    AS_IN_C(unsigned long, +, float);
    AS_IN_C(float, *, double);
    AS_IN_C(signed char, <<, long);
    AS_IN_C(float, <, double);
    AS_IN_C(float, &&, long);

    const whet_expression *f = whet_new_variable(variant, "f", "float"),
                          *c = whet_new_variable(variant, "c", "unsigned char");
    assert_text(whet_expression_text(whet_binary("*", f, whet_long(variant, 2))), "f * 2.0f");
    assert_text(whet_expression_text(whet_unary("-", c)), "-(int)c");
    assert_text(whet_expression_text(whet_unary("exp", f)), "expf(f)");
    assert_text(whet_expression_text(whet_binary("pow", f, c)), "pow((double)f, (double)c)");
    assert_text(whet_expression_text(whet_conditional(f, c, f)), "f != 0.0f ? (float)c : f");
    double value = 0;
    assert_true(whet_is_constant(whet_cast("unsigned char", whet_long(variant, 300)), &value) && value == 44);
    assert_true(whet_is_constant(whet_cast("unsigned long", whet_long(variant, -1)), &value) && value == 0x1p64);
}

static void what_c_would_reject_is_refused(void **state)
{
    OpenVariant open = open_variant(*state, COPY);
    whet_variant *variant = open.variant;
    const whet_expression *f = whet_value(open.statements[0]), *i = whet_counter(open.loop);
    const whet_array *y = whet_array_of(whet_target(open.statements[0]));
#define REFUSED(call, reason) (assert_null(call), assert_variant_refused(variant, "invalid tree: " reason))
    REFUSED(whet_binary("%", i, f), "`%` needs integers, and has `x[i] * s`");
    REFUSED(whet_unary("~", f), "`~` needs an integer");
    REFUSED(whet_unary("cast", f), "a cast needs a type");
    REFUSED(whet_binary("lane", i, i), "there is no operator `lane`");
    REFUSED(whet_cast("unsigned", f), "there is no type `unsigned`");
    REFUSED(whet_element(y, WHET_LIST(f)), "the subscript `x[i] * s` is no integer");
    REFUSED(whet_element(y, WHET_LIST(i, i)), "`y` takes 1 subscript");
    REFUSED(whet_new_variable(variant, "for", "int"), "`for` cannot be a name");
    REFUSED(whet_new_counter(open.loop, "a b"), "`a b` cannot be a name");
    REFUSED(whet_new_array(variant, "t", "float", WHET_LIST(i)), "the length `i` of `t` is not known before");
    REFUSED(whet_new_array(variant, "t", "float", WHET_LIST(NULL)), "`t` must have from 1 to 8 dimensions");
    REFUSED(whet_declare(i, i), "`i` is no local variable");
    REFUSED(whet_for(f, i, i, 1, open.statements[0]), "`x[i] * s` is no counter");
    REFUSED(whet_for(i, i, i, 0, open.statements[0]), "the step of loop `i` must be positive");
    REFUSED(whet_substitute(f, i, f), "`x[i] * s` has type float, so it cannot stand for `i`");
}

static void a_replacement_brings_its_loops_and_arrays(void **state)
{
    OpenVariant open = open_variant(*state, COPY);
    whet_variant *variant = open.variant;
    const whet_expression *i = whet_counter(open.loop), *j = whet_new_counter(open.loop, "j"), *n = whet_end(open.loop),
                          *zero = whet_long(variant, 0);
    const whet_expression *value = whet_value(open.statements[0]);
    const whet_array *scaled = whet_new_array(variant, "scaled", "double", WHET_LIST(n));
    const whet_statement *store = whet_assign(whet_element(scaled, WHET_LIST(j)), whet_substitute(value, i, j));
    const whet_statement *fill = whet_for(j, zero, n, 1, store),
                         *load = whet_assign(whet_target(open.statements[0]), whet_element(scaled, WHET_LIST(i)));
    whet_replace(variant, &OWN, whet_statement_of(open.loop),
                 WHET_SEQUENCE(variant, fill, whet_for(i, zero, n, 1, load)));
    assert_region(*state, variant->region,
                  "for (long j = 0; j < n; j++) { scaled[j] = (double)(x[j] * s); } for (long i = 0; i < n; i++) { "
                  "y[i] = (float)scaled[i]; }");
    assert_string_equal(variant->steps.items[0].pass, "own");
    assert_string_equal(variant->steps.items[0].description, "rewrite loop i");
    assert_string_equal(variant->steps.items[0].claim, "it is the same");
    assert_string_equal(whet_at(whet_loop_around(store), "lanes"), "i.j.lanes");
    assert_ptr_equal(whet_temporaries(open.region)[0], scaled);
    assert_false(variant->pass.exact);

    whet_fuse(variant, whet_loop_of(fill), open.loop);
    whet_contract(variant, scaled);
    assert_non_null(variant->region);
    assert_null(whet_temporaries(open.region)[0]);
}

static void copies_and_new_loops_have_labels_of_their_own(void **state)
{
    OpenVariant open = open_variant(*state, COPY);
    whet_variant *variant = open.variant;
    const whet_statement *loop = whet_statement_of(open.loop), *body = open.statements[0];
    whet_replace(variant, &OWN, loop, WHET_SEQUENCE(variant, loop, whet_duplicate(loop), whet_duplicate(loop)));
    assert_string_equal(whet_at(whet_nests(open.region)[1], ""), "i.copy.");
    assert_string_equal(whet_at(whet_nests(open.region)[2], ""), "i.copy:2.");
    whet_replace(variant, &OWN, body, WHET_SEQUENCE(variant, body, body));
    StmtList twice = variant->region->body->block.statements.items[0]->loop.body->block.statements;
    assert_true(twice.count == 2 && twice.items[0] != twice.items[1]);
    assert_string_equal(variant->steps.items[1].description, "rewrite line 4 in loop i");
}

static void an_invalid_tree_is_refused(void **state)
{
    OpenVariant open = open_variant(*state, COPY);
    whet_variant *variant = open.variant;
    const whet_statement *body = open.statements[0], *loop = whet_statement_of(open.loop);
    const whet_expression *v = whet_new_variable(variant, "v", "long"), *one = whet_long(variant, 1),
                          *i = whet_counter(open.loop);
#define REFUSES(old, replacement, reason)                                                                              \
    (whet_replace(variant, &OWN, old, replacement), assert_variant_refused(variant, reason))
    REFUSES(body, whet_assign(whet_target(body), v), "own made an invalid tree: symbol out of scope: `v`");
    REFUSES(loop, body, "symbol out of scope: `i`");
    REFUSES(loop, WHET_SEQUENCE(variant, loop, loop), "symbol declared twice: `i`");
    REFUSES(body, whet_assign(i, one), "ill-formed statement");
    REFUSES(body, whet_assign(whet_value(body), one), "ill-formed statement");
    REFUSES(body, whet_assign(whet_operand(whet_value(body), 0), one), "it sets `x`, which the region only read");
    REFUSES(loop, WHET_SEQUENCE(variant, whet_declare(v, one), whet_for(i, one, v, 1, whet_assign(v, i))),
            "loop `i` changes its own bounds");
    REFUSES(body, whet_assign(whet_target(body), whet_operand(i, 0)), "own was given a null statement");
    REFUSES(whet_assign(v, one), body, "is not in the region");
    whet_replace(variant, &(whet_pass){"own", NULL, true}, body, body);
    assert_variant_refused(variant, "needs a pass with a name and a claim");
    whet_use_threads(variant, open.loop, 1);
    REFUSES(body, body, "already scheduled");
    PUSH(variant->arena, open.request->without, "own");
    REFUSES(body, body, "--without leaves own out");
}

static void roundings_are_kept_where_they_must_be(void **state)
{
    OpenVariant open = open_variant(*state, COPY);
    whet_variant *variant = open.variant;
    const whet_statement *body = open.statements[0];
    whet_replace(variant, &ROUNDS, body, whet_assign(whet_target(body), whet_cast("int", whet_value(body))));
    assert_true(variant->region && variant->pass.exact);
    body = whet_statements(open.loop)[0];
    whet_replace(variant, &OWN, body, body);
    assert_non_null(variant->region);
    whet_replace(variant, &ROUNDS, body, body);
    assert_variant_refused(variant, "rounds would change roundings");
}

static void an_assumption_becomes_a_test_before_the_region(void **state)
{
    OpenVariant open = open_variant(*state, COPY);
    whet_variant *variant = open.variant;
    const whet_expression *n = whet_end(open.loop);
    whet_assume(variant, whet_binary("%", n, whet_long(variant, 2)));
    assert_variant_refused(variant, "`n % 2 != 0` does not hold at the tuned sizes");
    whet_assume(variant, whet_binary("<", whet_counter(open.loop), n));
    assert_variant_refused(variant, "cannot test `i < n` before the region");
    whet_assume(variant, whet_new_variable(variant, "v", "int"));
    assert_variant_refused(variant, "cannot test `v != 0`");
    int before = variant->region->assumptions.count;
    whet_assume(variant, whet_binary(">", n, whet_long(variant, 10)));
    assert_int_equal(variant->region->assumptions.count, before + 1);
    assert_string_equal(variant->steps.items[0].description, "test at run time that n > 10");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(operands_are_converted_as_in_c),
        PASS_TEST(what_c_would_reject_is_refused),
        PASS_TEST(a_replacement_brings_its_loops_and_arrays),
        PASS_TEST(copies_and_new_loops_have_labels_of_their_own),
        PASS_TEST(an_invalid_tree_is_refused),
        PASS_TEST(roundings_are_kept_where_they_must_be),
        PASS_TEST(an_assumption_becomes_a_test_before_the_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
