/* Signatures, and how a call's arguments are matched to them. */
#include "tests/support/calling.h"
#include "tests/support/untimed_entry.h"

#include <math.h>

static whet_function *load(Workspace *workspace, const char *source)
{
    add_cpu_entry(workspace->arena, source, 100);
    return open_or_fail((whet_options){0});
}

/* "const float *x: pointer of 4 bytes, n, r" for each */
static const char *signature_of(Workspace *workspace, const whet_function *function)
{
    static const char *const ROLES[] = {"scalar", "pointer", "global", "callback", "external"};
    Text text = {.arena = workspace->arena};
    const whet_parameter *parameter;
    for (size_t index = 0; (parameter = whet_function_parameter(function, index)); index++)
        text_add(&text, "%s: %s %s[%s] %s%s%s\n", parameter->name, ROLES[parameter->role], type_word(parameter->type),
                 parameter->length ? parameter->length : "?", parameter->read ? "r" : "", parameter->written ? "w" : "",
                 parameter->bound ? " bound" : "");
    return text_string(&text);
}

static void the_signature_tells_types_lengths_and_uses(void **state)
{
    whet_function *function =
        load(*state, "typedef struct { float re, im; } Pair;\nvoid log_to(double *, int);\nlong calls;\n"
                     "double f(int n, const Pair *x, short *sums, float *out, const char *spare, double *notes,\n"
                     "         void (*hook)(void)) {\n"
                     "    for (int i = 0; i < n; i++) { out[2 * i] = x[i].re + x[i].im; sums[0] += 1; }\n"
                     "    log_to(notes, n); hook(); return (double)++calls;\n}\n");
    const char *signature = signature_of(*state, function);
    assert_contains(signature, "n: scalar int32[?] r\nx: pointer other[");
    assert_contains(signature, "] r\nsums: pointer int16[");
    assert_contains(signature, "] rw\nout: pointer float[n >= 1 ? 2 * n - 1 : 0]");
    assert_contains(signature,
                    "] w\nspare: pointer int8[0] \nnotes: pointer double[?] rw\nhook: callback other[?] r\n");
    assert_contains(signature, "calls: global int64[1] rw\n");
    assert_contains(signature, "log_to: external other[?] r\n");
    assert_string_equal(whet_function_parameter(function, 1)->declared, "const Pair *");
    assert_int_equal(whet_function_parameter(function, 1)->element_bytes, 8);
    assert_int_equal(whet_function_result(function)->type, WHET_DOUBLE);
    whet_function_free(function);
}

static void arguments_go_by_position_or_by_name(void **state)
{
    whet_function *saxpy = load(*state, SAXPY);
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    CALL(saxpy, whet_integer(3), whet_real(2), WHET_ARRAY(x, 3), WHET_ARRAY(y, 3));
    CALL(saxpy, whet_real(2), whet_named("y", WHET_ARRAY(y, 3)), whet_named("a", whet_integer(100)),
         whet_named("x", WHET_ARRAY(x, 2)));
    CALL(saxpy, whet_integer(0), whet_real(2), whet_null(), whet_null());
    CALL(saxpy, whet_unsigned(1), whet_real(1), whet_memory(WHET_OTHER, x, 4), WHET_ARRAY(y, WHET_ANY_LENGTH));
    assert_memory_equal(y, ((float[]){113, 224, 36}), sizeof y);
    assert_null(whet_function_result(saxpy));
    whet_function_free(saxpy);
}

static void a_wrong_argument_is_named_before_anything_runs(void **state)
{
    whet_function *saxpy = load(*state, SAXPY);
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    double wide[3] = {0};
    const float fixed[3] = {0};
    whet_argument n = whet_integer(3), a = whet_real(2), in = WHET_ARRAY(x, 3), out = WHET_ARRAY(y, 3);
    assert_refused(*state, "saxpy: `x` (const float *) has 2 elements, and needs 3: n", saxpy, n, a, WHET_ARRAY(x, 2),
                   out);
    assert_refused(*state, "`y` (float *) is NULL, and needs 3 elements", saxpy, n, a, in, whet_null());
    assert_refused(*state, "`x` (const float *) was given elements of type double", saxpy, n, a, WHET_ARRAY(wide, 3),
                   out);
    assert_refused(*state, "`y` (float *) is written, and was given constant", saxpy, n, a, in, WHET_ARRAY(fixed, 3));
    assert_refused(*state, "`x` (const float *) cannot have -2 elements", saxpy, n, a, WHET_ARRAY(x, -2), out);
    assert_refused(*state, "`y` (float *) is missing", saxpy, n, a, in);
    assert_refused(*state, "argument 5 is one too many", saxpy, n, a, in, out, out);
    assert_refused(*state, "there is no parameter `z`; it has n, a, x, y", saxpy, n, a, in, whet_named("z", out));
    assert_refused(*state, "`n` (int) is given twice", saxpy, n, a, in, out, whet_named("n", n));
    assert_refused(*state, "argument 2 has no name, and follows `n`", saxpy, whet_named("n", n), a, in, out);
    assert_refused(*state, "`a` (float) takes a number, and was given an array", saxpy, n, in, in, out);
    assert_refused(*state, "`x` (const float *) takes an array, and was given a number", saxpy, n, a, a, out);
    assert_refused(*state, "`a` (float) was given something that none", saxpy, n, (whet_argument){0}, in, out);
    assert_refused(*state, "`y` (float *) was given a buffer, so the function must be opened with a queue", saxpy, n, a,
                   in, whet_buffer(WHET_FLOAT, NULL, 0, 3));
    assert_int_equal(whet_call(saxpy, NULL, 4, NULL), WHET_BAD_ARGUMENT);
    assert_int_equal(whet_call(NULL, NULL, 0, NULL), WHET_BAD_ARGUMENT);
    assert_memory_equal(y, ((float[]){10, 20, 30}), sizeof y);
    whet_function_free(saxpy);
}

static void a_number_must_keep_its_value(void **state)
{
    whet_function *f = load(*state, "long double f(signed char c, unsigned long u, _Bool b, float x, long double y)\n"
                                    "{ return c + (long double)u + b + x + y; }\n");
    long double sum = 0, third = 1.0L / 3;
    whet_argument zero = whet_integer(0);
    CALL(f, whet_real(-128), whet_unsigned(~0UL), whet_integer(1), zero, zero, WHET_RESULT(&sum));
    assert_true(sum == (long double)~0UL - 127);
    CALL(f, zero, zero, zero, whet_real(0.1), WHET_ARRAY(&third, 1), WHET_RESULT(&sum));
    assert_true(sum == 0.1F + third);
    CALL(f, zero, zero, zero, whet_real(NAN), zero, WHET_RESULT(&sum));
    assert_true(isnan(sum));

    assert_refused(*state, "`c` (signed char) cannot hold 128", f, whet_integer(128), zero, zero, zero, zero);
    assert_refused(*state, "`c` (signed char) cannot hold 1.5", f, whet_real(1.5), zero, zero, zero, zero);
    assert_refused(*state, "`c` (signed char) cannot hold nan", f, whet_real(NAN), zero, zero, zero, zero);
    assert_refused(*state, "`u` (unsigned long) cannot hold -1", f, zero, whet_integer(-1), zero, zero, zero);
    assert_refused(*state, "`u` (unsigned long) cannot hold 1.8", f, zero, whet_real(0x1p64), zero, zero, zero);
    assert_refused(*state, "cannot hold 2", f, zero, zero, whet_integer(2), zero, zero);
    assert_refused(*state, "`x` (float) cannot hold 16777217", f, zero, zero, zero, whet_integer(16777217), zero);
    assert_refused(*state, "`x` (float) cannot hold 1e+39", f, zero, zero, zero, whet_real(1e39), zero);
    assert_refused(*state, "`return` (long double) was given elements of type float", f, zero, zero, zero, zero, zero,
                   WHET_RESULT(&(float){0}));
    whet_function_free(f);
}

static void lengths_follow_products_and_index_arrays(void **state)
{
    whet_function *f =
        load(*state, "void f(long m, long n, const int *ends, const float *a, const float *v, float *y,\n"
                     "       const float *bias) {\n"
                     "    for (long i = 0; i < m; i++)\n"
                     "        for (long j = 0; j < n; j++) y[i] += a[i * n + j] + (bias ? bias[i] : 0);\n"
                     "    for (int k = 0; k < ends[1]; k++) y[0] += v[k];\n}\n");
    float a[6] = {1, 2, 3, 4, 5, 6}, y[2] = {0};
    int ends[] = {0, 4};
    whet_argument two = whet_integer(2), three = whet_integer(3), huge = whet_integer(1L << 40);
    whet_argument index = WHET_ARRAY(ends, 2), all = WHET_ARRAY(a, 6), out = WHET_ARRAY(y, 2);
    CALL(f, two, three, index, all, WHET_ARRAY(a, 4), out, whet_null());
    assert_memory_equal(y, ((float[]){16, 15}), sizeof y);
    assert_refused(*state, "`a` (const float *) has 5 elements, and needs 6", f, two, three, index, WHET_ARRAY(a, 5),
                   all, out, whet_null());
    assert_refused(*state, "`v` (const float *) has 3 elements, and needs 4: ends[1]", f, two, three, index, all,
                   WHET_ARRAY(a, 3), out, whet_null());
    assert_refused(*state, "`ends` (const int *) has 1 element, and needs 2", f, two, three, WHET_ARRAY(ends, 1), all,
                   all, out, whet_null());
    assert_refused(*state, "`bias` (const float *) has 1 element,", f, two, three, index, all, all, out,
                   WHET_ARRAY(a, 1));
    assert_refused(*state, "overflows", f, huge, huge, index, all, all, out, whet_null());
    whet_function_free(f);
}

/* No formula gives these lengths exactly, and a bound that is too high must not be held against the caller. */
static void an_array_that_is_just_long_enough_is_taken(void **state)
{
    whet_function *f =
        load(*state, "void f(int n, int step, const float *packed, float *y) {\n"
                     "    for (int i = 0; i < n; i++)\n"
                     "        for (int j = i; j < n; j++) y[i * step] += packed[i * n - i * (i + 1) / 2 + j];\n}\n");
    float packed[6] = {1, 2, 3, 4, 5, 6}, y[5] = {0};
    CALL(f, whet_integer(3), whet_integer(2), WHET_ARRAY(packed, 6), WHET_ARRAY(y, 5));
    CALL(f, whet_integer(0), whet_integer(-2), whet_null(), whet_null());
    assert_memory_equal(y, ((float[]){6, 0, 9, 0, 6}), sizeof y);
    assert_refused(*state, "has 5 elements, and needs 6", f, whet_integer(3), whet_integer(2), WHET_ARRAY(packed, 5),
                   WHET_ARRAY(y, 5));
    assert_refused(*state, "has 4 elements, and needs 5", f, whet_integer(3), whet_integer(2), WHET_ARRAY(packed, 6),
                   WHET_ARRAY(y, 4));
    whet_function_free(f);
}

typedef struct {
    int count;
    double *values;
} Row;

static double twice(double x)
{
    return 2 * x;
}

static void structs_and_callbacks_pass_through(void **state)
{
    add_cpu_entry(((Workspace *)*state)->arena,
                  "typedef struct { int count; double *values; } Row;\n"
                  "Row f(Row row, const Row *other, double (*g)(double)) {\n"
                  "    for (int i = 0; i < row.count; i++) row.values[i] = other->values[i] + 1;\n"
                  "    row.values[0] = g(row.values[0]); row.count--; return row;\n}\n",
                  100);
    for (int original = 0; original < 2; original++) {
        whet_function *f = open_or_fail((whet_options){.entries = original ? WHET_ORIGINAL_ONLY : WHET_ANY_ENTRY});
        double from[] = {3, 4}, to[2] = {0};
        Row row = {2, to}, other = {2, from}, result = {0};
        CALL(f, WHET_ARRAY(&row, 1), WHET_ARRAY(&other, 1), WHET_FUNCTION(twice), WHET_RESULT(&result));
        assert_true(to[0] == 8 && to[1] == 5 && result.count == 1 && result.values == to && row.count == 2);
        assert_refused(*state, "`row` (Row) was given NULL", f, whet_null(), WHET_ARRAY(&other, 1),
                       WHET_FUNCTION(twice));
        assert_refused(*state, "`row` (Row) needs 16 bytes, and has 0", f, WHET_ARRAY(&row, 0), WHET_ARRAY(&other, 1),
                       WHET_FUNCTION(twice));
        assert_refused(*state, "`other` (const Row *) was given elements of type double", f, WHET_ARRAY(&row, 1),
                       WHET_ARRAY(from, 2), WHET_FUNCTION(twice));
        assert_refused(*state, "takes a function", f, WHET_ARRAY(&row, 1), WHET_ARRAY(&other, 1), whet_integer(0));
        whet_function_free(f);
    }
}

static void what_is_bound_is_left_out(void **state)
{
    whet_function *saxpy = load(*state, SAXPY);
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    whet_function *of_x = BIND(saxpy, whet_named("x", WHET_ARRAY(x, 3)));
    whet_error error;
    assert_null(whet_function_bind(of_x, ARGUMENTS(whet_integer(4)), &error));
    assert_contains(error.message, "`x` (const float *) has 3 elements, and needs 4");
    assert_lacks(signature_of(*state, saxpy), "bound");
    whet_function_free(saxpy);
    whet_function *of_three = BIND(of_x, whet_integer(3));
    assert_contains(signature_of(*state, of_three), "n: scalar int32[?] r bound\na: scalar float[?] r\n");

    CALL(of_x, whet_integer(2), whet_real(1), WHET_ARRAY(y, 3));
    whet_function_free(of_x);
    CALL(of_three, whet_real(100), WHET_ARRAY(y, 3));
    assert_memory_equal(y, ((float[]){111, 222, 330}), sizeof y);
    assert_refused(*state, "`x` (const float *) is bound already", of_three, whet_real(1), WHET_ARRAY(y, 3),
                   whet_named("x", WHET_ARRAY(x, 3)));
    assert_refused(*state, "since calls leave out what is bound", of_three, whet_real(1), WHET_ARRAY(x, 3),
                   WHET_ARRAY(y, 3));
    whet_function_free(of_three);
}

static void globals_and_external_functions_are_the_programs_own(void **state)
{
    whet_function *f = load(*state, "int size; static double table[4]; static const double SCALE = 10;\n"
                                    "double outside(double);\n"
                                    "void f(const double *x) {\n"
                                    "    for (int i = 0; i < size; i++) table[i] += SCALE * x[i];\n"
                                    "    table[3] = outside(table[0]);\n}\n");
    int size = 2;
    double x[] = {1, 2, 3}, table[4] = {0}, second_table[4] = {0};
    assert_refused(*state, "must be bound before a call", f, WHET_ARRAY(x, 3));
    assert_refused(*state, "`size` (int) is the program's own, so give it to whet_function_bind()", f, WHET_ARRAY(x, 3),
                   whet_named("size", WHET_ARRAY(&size, 1)));
    whet_error error;
    assert_null(whet_function_bind(f, ARGUMENTS(whet_named("size", whet_integer(2))), &error));
    assert_contains(error.message, "`size` (int) takes an address, and was given a number");
    assert_null(whet_function_bind(f, ARGUMENTS(whet_named("table", WHET_ARRAY(x, 3))), &error));
    assert_contains(error.message, "`table` (double[4]) has 3 elements, and needs 4");

    whet_function *half =
        BIND(f, whet_named("size", WHET_ARRAY(&size, 1)), whet_named("outside", WHET_FUNCTION(twice)));
    whet_function *first = BIND(half, whet_named("table", WHET_ARRAY(table, 4)));
    whet_function *second = BIND(half, whet_named("table", WHET_ARRAY(second_table, 4)));
    CALL(first, WHET_ARRAY(x, 2));
    size = 3;
    assert_refused(*state, "`x` (const double *) has 2 elements, and needs 3: size", first, WHET_ARRAY(x, 2));
    CALL(first, WHET_ARRAY(x, 3));
    CALL(second, WHET_ARRAY(x, 3));
    assert_memory_equal(table, ((double[]){20, 40, 30, 40}), sizeof table);
    assert_memory_equal(second_table, ((double[]){10, 20, 30, 20}), sizeof table);
    whet_function_free(f), whet_function_free(half), whet_function_free(first), whet_function_free(second);
}

static void defaults_are_set_when_tuning(void **state)
{
    write_file("kernel.c", "void f(int n, float a, double b, const float *bias, float *y) {\n"
                           "    for (int i = 0; i < n; i++) y[i] = a + b + (bias ? bias[i] : 0);\n}\n");
    const char *tune = "env OMP_WAIT_POLICY=passive whet tune kernel.c --device cpu --evaluations 1 --set n=50 "
                       "--set a=0.1 --set b=1";
    Arena *arena = ((Workspace *)*state)->arena;
    static const char *const MISTAKES[][2] = {{"z=1", "`f` has no parameter `z`"},
                                              {"n=1.5", "--default n=1.5: 1.5"},
                                              {"y=3", "only a number can have a default"},
                                              {"a --default a=2", "it is given twice"}};
    for (int index = 0; index < COUNT_OF(MISTAKES); index++)
        assert_contains(run_expecting(*state, 2, arena_format(arena, "%s --default %s", tune, MISTAKES[index][0])).err,
                        MISTAKES[index][1]);
    run_expecting(*state, 0, tune); /* its winner may well hold */
    run_expecting(*state, 0, arena_format(arena, "%s --default a --default b=-2e3 --default bias=NULL", tune));
    assert_true(conforms_to_schema(*state, "config.json"));

    whet_function *f = open_or_fail((whet_options){0});
    float y[1] = {0};
    assert_string_equal(whet_function_parameter(f, 1)->default_value, "0.1");
    CALL(f, whet_integer(1), whet_named("y", WHET_ARRAY(y, 1)));
    assert_true(y[0] == (float)(0.1F - 2e3));
    CALL(f, whet_integer(1), whet_real(5), whet_named("y", WHET_ARRAY(y, 1)), whet_named("b", whet_real(2)));
    assert_true(y[0] == 7);
    assert_refused(*state, "`n` (int) is missing", f, whet_named("y", WHET_ARRAY(y, 1)));
    whet_function_free(f);
}

static void lines_and_recursion_mean_what_they_did(void **state)
{
    add_cpu_entry(((Workspace *)*state)->arena,
                  "static int above(void) { return __LINE__; }\n\n"
                  "int f(int n, int *x) {\n"
                  "    for (int i = 0; i < n; i++) x[i] += i;\n"
                  "    return n ? f(n - 1, x) : 10 * above() + __LINE__;\n}\n",
                  100);
    for (int original = 0; original < 2; original++) {
        whet_function *f = open_or_fail((whet_options){.entries = original ? WHET_ORIGINAL_ONLY : WHET_ANY_ENTRY});
        int x[3] = {0}, result = 0;
        CALL(f, whet_integer(3), WHET_ARRAY(x, 3), WHET_RESULT(&result));
        assert_true(result == 15 && x[1] == 2 && x[2] == 2);
        whet_function_free(f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(the_signature_tells_types_lengths_and_uses),
        WORKSPACE_TEST(arguments_go_by_position_or_by_name),
        WORKSPACE_TEST(a_wrong_argument_is_named_before_anything_runs),
        WORKSPACE_TEST(a_number_must_keep_its_value),
        WORKSPACE_TEST(lengths_follow_products_and_index_arrays),
        WORKSPACE_TEST(an_array_that_is_just_long_enough_is_taken),
        WORKSPACE_TEST(structs_and_callbacks_pass_through),
        WORKSPACE_TEST(what_is_bound_is_left_out),
        WORKSPACE_TEST(globals_and_external_functions_are_the_programs_own),
        WORKSPACE_TEST(defaults_are_set_when_tuning),
        WORKSPACE_TEST(lines_and_recursion_mean_what_they_did),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
