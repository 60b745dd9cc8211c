/* Expressions against plain loops. Where results must be equal, the inputs are small whole numbers, on which no order
 * of operations rounds. */
#include "tests/support/jitting.h"

#include <math.h>
#include <string.h>

enum { LONGEST = 5003 };

static float x[LONGEST], y[LONGEST], z[LONGEST], r[LONGEST];

static void fill(void)
{
    for (int i = 0; i < LONGEST; i++) {
        x[i] = (float)(i * 7 % 11 - 5);
        y[i] = (float)(i % 3);
        z[i] = (float)(i % 5 - 2);
        r[i] = 99;
    }
}

static const whet_specialization *check_combination(whet_callable *callable, int n)
{
    fill();
    float s = 99, expected = 0;
    const whet_specialization *ran =
        JIT_CALL(callable, VECTOR(x, n), VECTOR(y, n), VECTOR(z, n), VECTOR(r, n), SCALAR(s));
    for (int i = 0; i < LONGEST; i++) {
        float element = 2 * x[i] + 3 * y[i] + 4 * z[i];
        assert_true(r[i] == (i < n ? element : 99));
        expected += i < n ? element * element : 0;
    }
    assert_true(s == expected);
    return ran;
}

static void one_kernel_serves_a_class_of_lengths_and_later_programs(void **state)
{
    Workspace *workspace = *state;
    static const char TEXT[] = "r = 2*x + 3*y + 4*z; s = sum(r*r)";
    whet_jit *jit = plain_jit(workspace);
    whet_callable *callable = expressions_or_fail(jit, TEXT);
    assert_ptr_equal(expressions_or_fail(jit, arena_format(workspace->arena, "%s", TEXT)), callable);
    check_combination(callable, 0);
    assert_int_equal(runs_of_whet(workspace), 1);

    const whet_specialization *small = check_combination(callable, 1);
    for (int n = 2; n < 4096; n += n / 3 + 1)
        assert_ptr_equal(check_combination(callable, n), small);
    assert_int_equal(runs_of_whet(workspace), 2);
    assert_false(small->cached);
    assert_contains(small->source, "2*x[i] + 3*y[i] + 4*z[i]");

    float s = 0;
    JIT_CALL(callable, VECTOR(x, 100), VECTOR(y, 100), VECTOR(z, 100), whet_named("r", WHET_ARRAY(y, 100)), SCALAR(s));
    for (int i = 0; i < 100; i++)
        assert_true(y[i] == 2 * x[i] + 3 * (float)(i % 3) + 4 * z[i]);
    assert_is_variant(workspace, small);
    whet_jit_free(jit);

    jit = jit_or_fail(workspace, (whet_jit_options){0}, (whet_options){.never_compile = true});
    callable = expressions_or_fail(jit, TEXT);
    small = check_combination(callable, 777);
    assert_true(small->cached);
    assert_is_variant(workspace, small);
    assert_contains(check_combination(callable, LONGEST)->problem, "compiling is turned off");
    assert_int_equal(runs_of_whet(workspace), 2);
    whet_jit_free(jit);
}

static void a_later_statement_uses_reductions_and_overwrites_its_operand(void **state)
{
    Workspace *workspace = *state;
    whet_jit *jit = plain_jit(workspace);
    whet_callable *callable = expressions_or_fail(
        jit, "e = exp(a * (x - max(x))); x = e / sum(e); m = mean(y); y += m * i; l = norm(z); d = dot(z, z); r = m");
    fill();
    double m = 0, l = 0, d = 0, total = 0, mean = 0, squares = 0;
    for (int i = 0; i < LONGEST; i++) {
        total += exp(0.5 * (x[i] - 5));
        mean += y[i] / (double)LONGEST;
        squares += z[i] * z[i];
    }
    assert_is_variant(workspace, JIT_CALL(callable, whet_named("a", whet_as(WHET_FLOAT, whet_real(0.5))),
                                          VECTOR(x, LONGEST), VECTOR(y, LONGEST), VECTOR(z, LONGEST),
                                          VECTOR(r, LONGEST), SCALAR(m), SCALAR(l), SCALAR(d)));
    assert_true(fabs(m - mean) < 1e-12 && fabs(l - sqrt(squares)) < 1e-12 && d == squares);
    for (int i = 0; i < LONGEST; i++) {
        assert_true(fabs(x[i] * total / exp(0.5 * (i * 7 % 11 - 10)) - 1) < 1e-5);
        assert_true(fabs(y[i] - (i % 3 + mean * i)) < 1e-3);
        assert_true(r[i] == (float)m);
    }
    whet_jit_free(jit);
}

static void extremes_pass_over_nan(void **state)
{
    Workspace *workspace = *state;
    whet_jit *jit = plain_jit(workspace);
    fill();
    for (int i = 0; i < 100; i += 3)
        x[i] = y[i + 1 - i % 2] = NAN;
    float low = 0, high = 0;
    whet_callable *callable = expressions_or_fail(jit, "r = min(x, y); z = max(x, y); low = min(x); high = max(y)");
    assert_is_variant(workspace, JIT_CALL(callable, VECTOR(x, 99), VECTOR(y, 99), VECTOR(r, 99), VECTOR(z, 99),
                                          SCALAR(low), SCALAR(high)));
    assert_true(low == -5 && high == 2);
    for (int i = 0; i < 99; i++)
        assert_true(isnan(x[i]) && isnan(y[i]) ? isnan(r[i]) && isnan(z[i])
                                               : r[i] == fminf(x[i], y[i]) && z[i] == fmaxf(x[i], y[i]));
    whet_jit_free(jit);
}

typedef struct {
    int held, left; /* it fails once none are left */
} Ledger;

static void *lend(void *user, size_t bytes)
{
    Ledger *ledger = user;
    assert_true(bytes > 0);
    if (ledger->left-- <= 0)
        return NULL;
    ledger->held++;
    return malloc(bytes);
}

static void take_back(void *user, void *memory)
{
    ((Ledger *)user)->held--;
    free(memory);
}

static void each_mix_of_types_has_its_kernel_and_results_come_from_the_allocator(void **state)
{
    Workspace *workspace = *state;
    Ledger ledger = {.left = 100};
    whet_jit *jit = jit_or_fail(
        workspace, (whet_jit_options){.allocate = lend, .deallocate = take_back, .user = &ledger}, (whet_options){0});
    whet_callable *callable = expressions_or_fail(jit, "wide = a + b; narrow = a + b; total = sum(narrow)");
    uint8_t a[300];
    int16_t b[300];
    long expected = 0;
    for (int i = 0; i < 300; i++) {
        a[i] = (uint8_t)i;
        b[i] = (int16_t)(200 * i - 30000);
        expected += (uint8_t)(a[i] + b[i]);
    }
    whet_jit_result results[] = {{.name = "wide"}, {.name = "narrow", .wanted = WHET_UINT8}, {.name = "total"}};
    assert_int_equal(whet_jit_evaluate(callable, ARGUMENTS(VECTOR(a, 300), VECTOR(b, 300)), results, 3, NULL), WHET_OK);
    assert_true(results[0].type == WHET_INT32 && results[1].type == WHET_UINT8 && results[2].type == WHET_INT64);
    assert_true(results[0].length == 300 && results[2].length == 1 && ledger.held == 3);
    for (int i = 0; i < 300; i++) {
        assert_int_equal(((int *)results[0].memory)[i], a[i] + b[i]);
        assert_int_equal(((uint8_t *)results[1].memory)[i], (uint8_t)(a[i] + b[i]));
    }
    assert_int_equal(*(long *)results[2].memory, expected);
    for (int index = 0; index < 3; index++)
        take_back(&ledger, results[index].memory);

    whet_error error;
    ledger.left = 1;
    assert_int_equal(whet_jit_evaluate(callable, ARGUMENTS(VECTOR(a, 300), VECTOR(b, 300)), results, 3, &error),
                     WHET_OUT_OF_MEMORY);
    assert_contains(error.message, "`narrow`");
    assert_true(!results[0].memory && ledger.held == 0);

    ledger.left = 1;
    whet_argument empty[] = {VECTOR(a, 0), whet_named("b", whet_real(1))};
    assert_int_equal(whet_jit_evaluate(callable, empty, 2, results, 1, NULL), WHET_OK);
    assert_true(results[0].type == WHET_DOUBLE && results[0].length == 0);
    take_back(&ledger, results[0].memory);
    whet_jit_free(jit);
}

static void reductions_of_integers_agree_with_loops_and_have_identities(void **state)
{
    Workspace *workspace = *state;
    whet_jit *jit = plain_jit(workspace);
    whet_callable *callable = expressions_or_fail(
        jit, "low = min(k); high = max(abs(k)); first = argmin(k); top = argmax(min(k, 7)); odd = count(k & 1);"
             "some = any(k > 40); every = all(k != 99); sign = prod(k < 0 ? -1 : 1); quotients = sum(k ? max(n / k, 0) "
             ": 0)");
    int k[1001], low = 0, high = 0;
    long first = 0, top = 0, odd = 0, sign = 0, quotients = 0, expected[5] = {0, -1, 0, 1, 0};
    bool some = true, every = false;
    for (int i = 0; i < 1001; i++) {
        k[i] = (i * 37 + 50) % 83 - 45;
        expected[0] = k[i] < k[expected[0]] ? i : expected[0];
        expected[1] = expected[1] < 0 && k[i] >= 7 ? i : expected[1];
        expected[2] += k[i] & 1;
        expected[3] *= k[i] < 0 ? -1 : 1;
        expected[4] += k[i] > 0 ? 1001 / k[i] : 0;
    }
    whet_argument arguments[] = {VECTOR(k, 1001), SCALAR(low),  SCALAR(high),      SCALAR(first), SCALAR(top),
                                 SCALAR(odd),     SCALAR(sign), SCALAR(quotients), SCALAR(some),  SCALAR(every)};
    assert_null(jit_call_or_fail(callable, arguments, 10)->problem);
    assert_memory_equal(((long[]){first, top, odd, sign, quotients}), expected, sizeof expected);
    assert_true(low == -45 && high == 45 && !some && every);

    arguments[0] = whet_named("k", whet_memory(WHET_INT32, NULL, 0));
    jit_call_or_fail(callable, arguments, 10);
    assert_memory_equal(((long[]){first, top, odd, sign, quotients}), ((long[]){-1, -1, 0, 1, 0}), sizeof expected);
    assert_true(low == INT_MAX && high == INT_MIN && !some && every);
    whet_jit_free(jit);
}

static void a_bad_call_names_the_operand_and_compiles_nothing(void **state)
{
    Workspace *workspace = *state;
    whet_jit *jit = plain_jit(workspace);
    whet_callable *f = expressions_or_fail(jit, "r = x + y; z = -r");
    whet_argument three = VECTOR(x, 3), one = whet_named("y", whet_real(1)), result = VECTOR(r, 3);
    assert_jit_refuses(workspace, "lengths must agree: `y` has 4 elements, but `x` has 3", f, three, VECTOR(y, 4),
                       result);
    assert_jit_refuses(workspace, "`r` has 1 element, but `x` has 3", f, three, one, VECTOR(r, 1));
    assert_jit_refuses(workspace, "`x` has 3 elements, but `n` is 2", f, three, one, result,
                       whet_named("n", whet_integer(2)));
    assert_jit_refuses(workspace, "0 or more", f, three, one, result, whet_named("n", whet_integer(-3)));
    assert_jit_refuses(workspace, "give `n`", f, VECTOR(x, WHET_ANY_LENGTH), one, VECTOR(r, WHET_ANY_LENGTH));
    assert_jit_refuses(workspace, "cannot be", f, VECTOR(x, -2), one, VECTOR(r, -2));
    assert_jit_refuses(workspace, "the operand `y` is not given", f, three, result);
    assert_jit_refuses(workspace, "no result", f, three, one);
    assert_jit_refuses(workspace, "`x` is given twice", f, three, three);
    assert_jit_refuses(workspace, "argument 2 has no name", f, three, whet_real(1));
    assert_jit_refuses(workspace, "have no `w`", f, whet_named("w", whet_real(1)));
    assert_jit_refuses(workspace, "`i` is an element's index", f, whet_named("i", whet_real(1)));
    assert_jit_refuses(workspace, "`r` is a result", f, whet_named("r", whet_real(1)));
    assert_jit_refuses(workspace, "`x` is neither", f, whet_named("x", whet_memory(WHET_OTHER, x, 12)));
    assert_jit_refuses(workspace, "`r` overlaps `x`", f, three, one, whet_named("r", WHET_ARRAY(x + 1, 3)));
    assert_jit_refuses(workspace, "`r` overlaps `x`", f, three, one, whet_named("r", whet_memory(WHET_INT32, x, 3)));
    assert_jit_refuses(workspace, "`r` and `z` overlap", f, three, one, result, whet_named("z", WHET_ARRAY(r, 3)));
    assert_jit_refuses(workspace, "converts no array", f, whet_as(WHET_INT32, three), one, result);
    assert_jit_refuses(workspace, "`x` is NULL", f, whet_named("x", whet_memory(WHET_LONG_DOUBLE, NULL, 3)), one,
                       result);
    whet_callable *total = expressions_or_fail(jit, "r = sum(x)");
    assert_jit_refuses(workspace, "`r` is a scalar, so its array needs a length", total, three,
                       VECTOR(r, WHET_ANY_LENGTH));
    assert_jit_refuses(workspace, "give `n`", total, whet_named("x", whet_real(1)), VECTOR(r, 1));
    whet_error error;
    assert_int_equal(whet_jit_evaluate(f, &one, 1, &(whet_jit_result){.name = "x"}, 1, &error), WHET_BAD_ARGUMENT);
    assert_contains(error.message, "`x` is an operand");
    assert_int_equal(whet_jit_call(NULL, NULL, 0, NULL), WHET_BAD_ARGUMENT);
    assert_null(whet_jit_expressions(jit, "r = (x", &error));
    assert_int_equal(error.status, WHET_BAD_CONFIG);
    assert_int_equal(runs_of_whet(workspace), 0);

    assert_jit_refuses(workspace, "`y` (int8_t) cannot hold 300", f, three,
                       whet_named("y", whet_as(WHET_INT8, whet_integer(300))), result);
    assert_int_equal(whet_jit_call(expressions_or_fail(jit, "r = ~x"), ARGUMENTS(three, result), &error),
                     WHET_BAD_CONFIG);
    assert_memory_equal(error.message, "expression:1:5: invalid argument", 32);
    assert_int_equal(runs_of_whet(workspace), 2);
    whet_jit_free(jit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(one_kernel_serves_a_class_of_lengths_and_later_programs),
        WORKSPACE_TEST(a_later_statement_uses_reductions_and_overwrites_its_operand),
        WORKSPACE_TEST(extremes_pass_over_nan),
        WORKSPACE_TEST(each_mix_of_types_has_its_kernel_and_results_come_from_the_allocator),
        WORKSPACE_TEST(reductions_of_integers_agree_with_loops_and_have_identities),
        WORKSPACE_TEST(a_bad_call_names_the_operand_and_compiles_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
