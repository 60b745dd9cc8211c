/* Building trees through whet/tree.h, and putting them in by a pass of one's own. */
#include "ast/simplify.h"
#include "ast/walk.h"
#include "autotune/specialize/handles.h"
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
    assert_text(whet_expression_text(whet_fma(f, f, f)), "fmaf(f, f, f)");
    assert_text(whet_expression_text(whet_fma(f, f, c)), "fma((double)f, (double)f, (double)c)");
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

static void a_length_must_exist_before_the_region(void **state)
{
    OpenVariant open = open_variant(*state, COPY), other = open_variant(*state, COPY);
    whet_variant *variant = open.variant;
    const whet_expression *n = whet_end(open.loop), *half = whet_new_variable(variant, "half", "long");
    REFUSED(whet_new_array(variant, "t", "float", WHET_LIST(n, half)),
            "the length `half` of `t` is not known before the region: it uses `half`");
    assert_null(whet_new_array(variant, "t", "float", WHET_LIST(whet_binary("/", n, n))));
    assert_variant_refused(variant, "divide only by positive constants");
    const whet_array *foreign = whet_new_array(other.variant, "t", "float", WHET_LIST(whet_end(other.loop)));
    REFUSES(open.statements[0], whet_assign(whet_element(foreign, WHET_LIST(whet_counter(open.loop))), n),
            "a length of `t` is not known before the region");
}

static void a_subscript_must_stay_inside_its_dimension(void **state)
{
    OpenVariant open = open_variant(*state, EACH "for (long j = 0; j < 8; j++) y[8 * i + j] = s;");
    whet_variant *variant = open.variant;
    const whet_statement *nest = whet_statement_of(open.loop), *store = whet_body(open.statements[0])[0];
    const whet_expression *i = whet_counter(open.loop), *n = whet_end(open.loop), *zero = whet_long(variant, 0),
                          *two = whet_long(variant, 2), *s = whet_value(store);
    const whet_expression *flat = whet_element(whet_array_of(whet_target(store)), WHET_LIST(zero, i));
    REFUSES(nest, whet_for(i, zero, whet_binary("*", n, whet_long(variant, 8)), 1, whet_assign(flat, s)),
            "own made an invalid tree: in `y[0][i]`, `i` does not stay from 0 to below `8`");
    const whet_array *halves = whet_new_array(variant, "t", "float", WHET_LIST(whet_binary("/", n, two)));
    REFUSES(store, whet_assign(whet_element(halves, WHET_LIST(whet_binary("-", i, two))), s), "in `t[i - 2]`");

    /* This fits only if n is even, as it is in tuning. */
    int before = variant->region->assumptions.count;
    whet_replace(variant, &OWN, store, whet_assign(whet_element(halves, WHET_LIST(whet_binary("/", i, two))), s));
    assert_int_equal(variant->region->assumptions.count, before + 1);
    for (long size = 2; size < 6; size++) {
        const Expr *test = expr_replace(variant->arena, variant->region->assumptions.items[before], n->expr,
                                        expr_index(variant->arena, size));
        assert_true(expr_is_integer(simplify(variant->arena, test), size % 2 == 0));
    }
}

static void what_was_substituted_is_not_matched_again(void **state)
{
    OpenVariant open = open_variant(*state, EACH "y[i + 1] = x[k[k[i]]];");
    const whet_statement *store = open.statements[0];
    const whet_expression *i = whet_counter(open.loop), *outer = whet_operand(whet_value(store), 0),
                          *inner = whet_operand(whet_operand(outer, 0), 0);
    assert_text(whet_expression_text(whet_substitute(outer, inner, i)), "(long)k[i]");
    assert_text(whet_statement_text(whet_substitute_in(store, inner, i)), "y[i + 1] = x[(long)k[i]];");
    const whet_expression *earlier = whet_binary("-", i, whet_long(open.variant, 1));
    assert_text(whet_expression_text(whet_substitute(whet_target(store), i, earlier)), "y[i]");
}

static void a_name_that_a_header_may_define_is_changed(void **state)
{
    whet_variant *variant = open_variant(*state, COPY).variant;
    assert_text(whet_expression_text(whet_new_variable(variant, "errno", "int")), "my_errno");
    assert_text(whet_expression_text(whet_new_variable(variant, "err", "int")), "err");
}

static void roundings_are_kept_where_they_must_be(void **state)
{
    OpenVariant open = open_variant(*state, COPY);
    whet_variant *variant = open.variant;
    const whet_statement *body = open.statements[0];
    const whet_expression *y = whet_target(body), *value = whet_value(body);
    variant->running = "first";
    whet_replace(variant, &ROUNDS, body, whet_assign(y, whet_conditional(whet_binary("<", value, y), y, value)));
    assert_true(variant->region && !variant->pass.exact);
    whet_replace(variant, &ROUNDS, whet_statements(open.loop)[0], whet_assign(y, whet_cast("int", value)));
    assert_true(variant->region && variant->pass.exact);
    body = whet_statements(open.loop)[0];
    whet_replace(variant, &ROUNDS, body, body);
    variant->running = "second";
    whet_keep_roundings(variant);
    whet_replace(variant, &OWN, body, body);
    assert_non_null(variant->region);
    whet_replace(variant, &ROUNDS, body, body);
    assert_variant_refused(variant, "rounds would change roundings, and the specializer `first` needs them kept");

    /* That undid the passes, and their need with them. */
    assert_false(variant->pass.exact);
    open.request->exact = variant->pass.exact = true;
    whet_keep_roundings(variant);
    whet_replace(variant, &ROUNDS, open.statements[0], body);
    assert_variant_refused(variant, "rounds would change roundings, and --math exact keeps them");
    assert_true(variant->pass.exact);
}

static void a_specializer_can_have_its_sums_left_as_written(void **state)
{
    OpenVariant open = open_variant(*state, EACH "y[i] = x[i] + s + y[i] + 12582912.0f;");
    whet_balance(open.variant, open.loop);
    assert_int_equal(open.variant->steps.count, 1);
    whet_undo(open.variant);
    whet_keep_roundings(open.variant);
    whet_balance(open.variant, open.loop);
    assert_refused(&open.variant->pass, open.variant->region, "must keep their bits");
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
        PASS_TEST(a_length_must_exist_before_the_region),
        PASS_TEST(a_subscript_must_stay_inside_its_dimension),
        PASS_TEST(what_was_substituted_is_not_matched_again),
        PASS_TEST(a_name_that_a_header_may_define_is_changed),
        PASS_TEST(roundings_are_kept_where_they_must_be),
        PASS_TEST(a_specializer_can_have_its_sums_left_as_written),
        PASS_TEST(an_assumption_becomes_a_test_before_the_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
