/* From --set, --input and --extent to a value or a length for each parameter. */
#include "tests/support/measuring.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static const char SCALE[] = "void f(int n, float a, const float *x, float *y)\n"
                            "{ for (int i = 0; i < n; i++) y[i] = a * x[2 * i]; }\n";

static const char GATHER[] = "void f(int n, const int *start, const float *x, float *y)\n"
                             "{ for (int i = 0; i < n; i++) y[i] = x[start[i + 1]]; }\n";

static const Arguments *parsed(Rig *rig, ArgumentRequest request)
{
    const char *error = "";
    const Arguments *arguments = arguments_parse(rig->arena, rig->program, &request, &error);
    if (!arguments)
        fail_msg("%s", error);
    return arguments;
}

static const char *refusal(Rig *rig, ArgumentRequest request)
{
    const char *error = NULL;
    assert_null(arguments_parse(rig->arena, rig->program, &request, &error));
    return error;
}

static const char *input(Rig *rig, const char *name, const char *dtype, const void *numbers, size_t count)
{
    return arena_format(rig->arena, "%s=%s", name, rig_write_npy(rig, name, dtype, numbers, count));
}

static void reads_numbers_as_people_write_them(void **state)
{
    rig_import(*state, SCALE);
    const char *const spellings[] = {"n=1024", "n=1.024e3", "n=1_024", "n=0x400"};
    for (int i = 0; i < COUNT_OF(spellings); i++) {
        const Arguments *arguments = parsed(*state, (ArgumentRequest){.sets = WORDS(spellings[i], "a=2e-2f")});
        assert_int_equal(arguments->integers[0], 1024);
        assert_string_equal(arguments->values[0].text, "1024");
        assert_string_equal(arguments->values[1].text, "0.02");
        assert_true(arguments->values[1].real == 0.02F);
    }
}

static void checks_a_value_against_its_type(void **state)
{
    rig_import(*state, "void f(int n, unsigned long u, float a, _Bool b) {}");
    const char *const cases[][2] = {
        {"n=3e9", "--set n=3e9: `3e9` is outside the range of `int`"},
        {"n=1.5", "not a whole number"},
        {"n=nan", "not a whole number"},
        {"n=12abc", "not a number"},
        {"u=-1", "outside the range"},
        {"u=18446744073709551616", "outside the range"},
        {"a=1e39", "outside the range of `float`"},
        {"b=2", "not 0, 1, false or true"},
        {"n", "expected NAME=VALUE"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_mentions(refusal(*state, (ArgumentRequest){.sets = WORDS(cases[i][0])}), cases[i][1]);
    ArgumentRequest extremes = {.sets = WORDS("n=-2147483648", "u=0xffffffffffffffff", "a=inf", "b=true")};
    assert_string_equal(parsed(*state, extremes)->values[1].text, "18446744073709551615");
}

static void names_a_missing_or_misspelt_parameter(void **state)
{
    rig_import(*state, SCALE);
    assert_mentions(refusal(*state, (ArgumentRequest){.sets = WORDS("n=4")}), "add --set a=VALUE");
    assert_mentions(refusal(*state, (ArgumentRequest){.sets = WORDS("N=4")}),
                    "`f` has no parameter `N`; the scalar parameters are: n, a");
    assert_mentions(refusal(*state, (ArgumentRequest){.sets = WORDS("x=4")}), "`x` is an array");
    assert_mentions(refusal(*state, (ArgumentRequest){.sets = WORDS("n=4", "n=5")}), "given twice");
    assert_mentions(refusal(*state, (ArgumentRequest){.extents = WORDS("z=n")}), "the array parameters are: x, y");
}

static void infers_lengths(void **state)
{
    rig_import(*state, SCALE);
    const Arguments *arguments = parsed(*state, (ArgumentRequest){.sets = WORDS("n=10", "a=1")});
    assert_true(arguments->values[0].is_size);
    assert_int_equal(arguments->values[2].elements, 19);
    assert_int_equal(arguments->values[3].elements, 10);
}

static void needs_no_length_for_an_unused_array(void **state)
{
    rig_import(*state, "void f(int n, float *unused, float *y) { for (int i = 0; i < n; i++) y[i] = 1; }");
    assert_int_equal(parsed(*state, (ArgumentRequest){.sets = WORDS("n=3")})->values[1].elements, 0);
}

static void asks_for_a_length_that_it_cannot_infer(void **state)
{
    Rig *rig = *state;
    rig_import(rig, GATHER);
    ArgumentRequest request = {.sets = WORDS("n=2")};
    assert_mentions(refusal(rig, request), "add --extent x=");
    request.extents = WORDS("x=start[n]+1");
    assert_mentions(refusal(rig, request), "--input start=FILE.npy");
    request.inputs = WORDS(input(rig, "start", "<i8", (long[]){0, 5, 41}, 3));
    assert_int_equal(parsed(rig, request)->values[2].elements, 42);
    request.extents = WORDS("x=start[n+1]");
    assert_mentions(refusal(rig, request), "`start[3]`, but the --input for `start` has 3 elements");
}

static void takes_a_supplied_arrays_own_length(void **state)
{
    Rig *rig = *state;
    rig_import(rig, GATHER);
    ArgumentRequest request = {.sets = WORDS("n=2"), .inputs = WORDS(input(rig, "x", "<f4", (float[5]){0}, 5))};
    assert_int_equal(parsed(rig, request)->values[2].elements, 5);
}

static void refuses_a_supplied_array_that_is_too_short(void **state)
{
    Rig *rig = *state;
    rig_import(rig, SCALE);
    ArgumentRequest request = {.sets = WORDS("n=4", "a=1"), .inputs = WORDS(input(rig, "x", "<f4", (float[6]){0}, 6))};
    assert_mentions(refusal(rig, request), "`x` is too short: it has 6 elements, and the function uses 7");
}

static void fills_structs_of_one_type_from_a_flat_array(void **state)
{
    Rig *rig = *state;
    rig_import(rig, "struct point { float x, y, z; }; struct pair { int key; float value; };\n"
                    "void f(int n, struct point *p, struct pair *q)\n"
                    "{ for (int i = 0; i < n; i++) p[i].x = p[i].z + q[i].value; }\n");
    ArgumentRequest request = {.sets = WORDS("n=2"), .inputs = WORDS(input(rig, "p", "<f4", (float[6]){0}, 6))};
    assert_int_equal(parsed(rig, request)->values[1].elements, 2);
    request.inputs = WORDS(input(rig, "p", "<f4", (float[7]){0}, 7));
    assert_mentions(refusal(rig, request), "whole structs of 3");
    request.inputs = WORDS(input(rig, "q", "<f4", (float[4]){0}, 4));
    assert_mentions(refusal(rig, request), "all their fields have one type");
}

static void refuses_arrays_that_do_not_fit_in_memory(void **state)
{
    rig_import(*state, SCALE);
    assert_mentions(refusal(*state, (ArgumentRequest){.sets = WORDS("n=1e6", "a=1"), .memory_limit = 1000000}),
                    "need 36 MB of memory, and 1 MB is free");
    assert_mentions(refusal(*state, (ArgumentRequest){.sets = WORDS("n=1", "a=1"), .extents = WORDS("x=1L<<62")}),
                    "the largest, `x`");
}

static void refuses_a_parameter_that_it_cannot_make_up(void **state)
{
    rig_import(*state, "void f(void (*callback)(void)) { callback(); }");
    assert_mentions(refusal(*state, (ArgumentRequest){0}), "cannot make up a value for `callback`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(reads_numbers_as_people_write_them),          RIG_TEST(checks_a_value_against_its_type),
        RIG_TEST(names_a_missing_or_misspelt_parameter),       RIG_TEST(infers_lengths),
        RIG_TEST(needs_no_length_for_an_unused_array),         RIG_TEST(asks_for_a_length_that_it_cannot_infer),
        RIG_TEST(takes_a_supplied_arrays_own_length),          RIG_TEST(refuses_a_supplied_array_that_is_too_short),
        RIG_TEST(fills_structs_of_one_type_from_a_flat_array), RIG_TEST(refuses_arrays_that_do_not_fit_in_memory),
        RIG_TEST(refuses_a_parameter_that_it_cannot_make_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
