/* The Python subset: by example, against Python itself, and on damaged text. */
#include "ast/text.h"
#include "autotune/problem/python/python.h"
#include "autotune/search/dice.h"
#include "tests/support/workspace.h"

#include <string.h>

static const char *names[] = {"a", "b", "c"};
static const StringList NAMES = {names, 3};

/* As python_oracle.py shows values. */
static void show(Text *text, PyValue value)
{
    if (!py_is_sequence(value)) {
        text_add(text, value.kind == PY_STRING ? "'%s'" : "%s", py_text(text->arena, value));
        return;
    }
    text_add(text, "%c[", "ltr"[value.kind - PY_LIST]);
    for (int64_t index = 0; index < value.count && index < 100000; index++) {
        show(text, py_item(value, index));
        text_add(text, ",");
    }
    text_add(text, "]");
}

/* The value, or "error: " and the message. */
static const char *result_of(Arena *arena, const char *expression)
{
    PyMachine machine = {.arena = arena};
    PyValue slots[] = {py_int(7), py_int(-3), py_int(0)}, value;
    const PyFormula *formula = py_parse(arena, expression, NAMES, 0, &machine.error);
    if (!formula || !py_evaluate(&machine, formula, slots, &value))
        return arena_format(arena, "error: %s", machine.error);
    Text text = {.arena = arena};
    show(&text, value);
    return text_string(&text);
}

static void values_are_pythons(void **state)
{
    static const char *const cases[][2] = {
        {"a / 2, a // b, a % b, -a % 3, 7.5 // -2", "t[3.5,-3,-2,2,-4.0,]"},
        {"-2 ** 2, 2 ** -1, 2 ** 3 ** 2, (-2) ** 63", "t[-4,0.5,512,-9223372036854775808,]"},
        {"1 < a <= 7 != c, 9 < a < 1 / c", "t[True,False,]"},
        {"c or 'x', a and [], c and 1 / c, not a == 7", "t['x',l[],0,False,]"},
        {"[1, 2] + list(range(32, 96 + 1, 32))", "l[1,2,32,64,96,]"},
        {"[a * b for a in range(3) for b in (1, 2) if a != b] + [a]", "l[0,0,2,2,7,]"},
        {"10 ** 11 in range(0, 10 ** 18, 10), len(range(10 ** 18))", "t[True,1000000000000000000,]"},
        {"any(1 // (2 - i) for i in range(10 ** 12))", "True"},
        {"9007199254740993 > 9007199254740992.0, 9007199254740993 / 3", "t[True,3002399751580331.0,]"},
        {"round(2.5), int(-2.7), 1e16, 0.0001, 1e-5, len('\xc3\xa9')", "t[2,-2,1e+16,0.0001,1e-05,1,]"},
        {"'float' + str(4) if a else 1 / c", "'float4'"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++)
        assert_string_equal(result_of(*state, cases[index][0]), cases[index][1]);
}

static void the_rest_is_refused_by_name(void **state)
{
    static const char *const cases[][2] = {
        {"__import__('os')", "the function `__import__` is not supported"},
        {"math.log2(a)", "at column 5, attributes (`.log2`) are not supported"},
        {"lambda p: 1", "`lambda` is not supported"},
        {"a is None", "`is` is not supported"},
        {"a in {1, 2}", "sets and dictionaries"},
        {"[1, 2][:1]", "slices"},
        {"f'{a}'", "strings with a prefix"},
        {"'\\n'", "escapes other than"},
        {"'open", "a string is not closed"},
        {"[*range(3)]", "unpacking"},
        {"[1 for x, y in []]", "unpacking"},
        {"(i for i in [])", "a generator is supported only"},
        {"max(a, key=b)", "keyword arguments"},
        {"a && b", "write `and`"},
        {"1 or d", "the name `d` is not known"},
        {"true", "Python has True and False"},
        {"a(1)", "`a` is a value"},
        {"[1 for x in [1] if a for a in [1]]", "`a` is used before its `for`"},
        {"pow(1, 2, 3)", "`pow` with 3 arguments"},
        {"2j", "`2j` is not a number"},
        {"010", "a leading zero"},
        {"a b", "at column 3, expected an operator, and found `b`"},
        {"(a", "expected `)`, and found the end"},
        {" ", "expected a value"},
        {"'x' < 1", "cannot compare a string with an int"},
        {"a % c", "division by zero"},
        {"0 ** -1", "division by zero"},
        {"(-8) ** .5", "complex numbers"},
        {"[1][1]", "the index 1 is outside a list of 1"},
        {"range(1, 2, 0)", "step is zero"},
        {"2 ** 63", "does not fit in 64 bits"},
        {"9 ** 9 ** 9", "does not fit in 64 bits"},
        {"1 << 10 ** 18", "does not fit in 64 bits"},
        {"(-2) ** 63 // -1", "does not fit in 64 bits"},
        {"99999999999999999999", "does not fit in 64 bits"},
        {"1e308 * 10", "too large for a float"},
        {"list(range(10 ** 12))", "more than 1000000 items"},
        {"[0] * 10 ** 18", "more than 1000000 items"},
        {"[i for i in range(10 ** 12)]", "more than 1000000 items"},
        {"[i for i in range(10 ** 12) if 0]", "more than 5000000 steps"},
        {"[[[0] * 9999] * 9999] * 9999 == [[[0] * 9999] * 9999] * 9999", "more than 5000000 steps"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++)
        assert_contains(result_of(*state, cases[index][0]), cases[index][1]);
}

static void depth_is_bounded(void **state)
{
    static const char *const pieces[] = {"(",    "[",  "-",  "not ",        "2**", "1 if 1 else ",
                                         "abs(", "a[", "1+", "[a for a in "};
    for (int index = 0; index < COUNT_OF(pieces); index++) {
        Text text = {.arena = *state};
        for (int count = 0; count < 20000; count++)
            text_add_raw(&text, pieces[index], strlen(pieces[index]));
        assert_contains(result_of(*state, text_string(&text)),
                        strcmp(pieces[index], "1+") ? "nested more than 100 deep" : "more than 500 operations");
    }
}

/* Where Python has a value and whet has none. */
static bool is_known_limit(const char *result)
{
    static const char *const limits[] = {"64 bits",          "too large for a float", "complex numbers",
                                         "`sum` of a float", "before its `for`",      "`*` of a",
                                         "`str` of a"};
    for (int index = 0; index < COUNT_OF(limits); index++)
        if (strstr(result, limits[index]))
            return true;
    return false;
}

/* Sanitizers find what goes wrong here. */
static void damage(Arena *arena, Dice *dice, const char *expression)
{
    static const char bytes[] = "()[],'\"\\.*-_e0x9 a\n\x80";
    char *text = arena_format(arena, "%s", expression);
    for (int count = 1 + dice_below(dice, 3); count > 0; count--)
        text[dice_below(dice, (int)strlen(expression))] = bytes[dice_below(dice, sizeof bytes)];
    assert_lacks(result_of(arena, text), "(null)");
}

static void random_expressions_agree_with_python(void **state)
{
    enum { COUNT = 12000 };
    Workspace *workspace = *state;
    const char *oracle =
        arena_format(workspace->arena, "%s/tests/autotune/problem/python_oracle.py", workspace->repository);
    write_file("oracle.py", read_file(workspace, oracle));
    Ran ran = run_expecting(workspace, 0, arena_format(workspace->arena, WHET_PYTHON " oracle.py 1 %d", COUNT));
    Dice dice = dice_from(1);
    int agreed = 0, errors = 0;
    for (char *rest = arena_format(workspace->arena, "%s", ran.out); *rest;) {
        const char *expression = strsep(&rest, "\t"), *expected = strsep(&rest, "\n");
        Arena *arena = arena_new();
        const char *result = result_of(arena, expression);
        bool both_fail = !strcmp(expected, "error") && !strncmp(result, "error: ", 7);
        if (!both_fail && strcmp(result, expected) != 0 && !is_known_limit(result))
            fail_msg("%s gives %s, and in Python %s", expression, result, expected);
        agreed += !strcmp(result, expected);
        errors += both_fail;
        damage(arena, &dice, expression);
        arena_free(arena);
    }
    assert_true(agreed > COUNT / 2 && errors > COUNT / 20 && agreed + errors > COUNT * 9 / 10);
}

static const char *random_condition(Arena *arena, Dice *dice, int depth)
{
    static const char *const leaves[] = {"a", "b", "c", "a", "b", "0", "1", "3", "-2", "4611686018427387904"};
    static const char *const operators[] = {"+",  "-",  "*",  "//", "%",  "/",   "<",
                                            "<=", "==", "!=", ">",  ">=", "and", "or"};
    if (!depth || !dice_below(dice, 6))
        return leaves[dice_below(dice, COUNT_OF(leaves))];
    Text text = {.arena = arena};
    text_add(&text, "(%s", dice_below(dice, 8) ? "" : "not ");
    for (int count = 1 + dice_below(dice, 2); count > 0; count--) {
        text_add(&text, "%s", random_condition(arena, dice, depth - 1));
        text_add(&text, " %s ", operators[dice_below(dice, COUNT_OF(operators))]);
    }
    text_add(&text, "%s)", random_condition(arena, dice, depth - 1));
    return text_string(&text);
}

static void what_bounds_foresee_holds_for_every_value(void **state)
{
    Dice dice = dice_from(2);
    int settled = 0;
    for (int round = 0; round < 10000; round++) {
        PyMachine machine = {.arena = *state};
        const char *text = random_condition(*state, &dice, 2);
        const PyFormula *formula = py_parse(*state, text, NAMES, 0, &machine.error);
        assert_non_null(formula);
        PyBounds bounds[3];
        for (int slot = 0; slot < 3; slot++) {
            int least = dice_below(&dice, 9) - 4;
            bounds[slot] = (PyBounds){true, least, least + dice_below(&dice, 4)};
        }
        PyVerdict verdict = py_foresee(&machine, formula, bounds);
        settled += verdict != PY_UNSURE;
        for (int point = 0; point < 64 && verdict != PY_UNSURE; point++) {
            PyValue slots[3], value;
            for (int slot = 0; slot < 3; slot++)
                slots[slot] =
                    py_int(bounds[slot].least + (point >> 2 * slot & 3) % (bounds[slot].most - bounds[slot].least + 1));
            if (!py_evaluate(&machine, formula, slots, &value) || py_truth(value) != (verdict == PY_ALWAYS))
                fail_msg("%s was foreseen wrongly", text);
        }
    }
    assert_true(settled > 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(values_are_pythons),
        ARENA_TEST(the_rest_is_refused_by_name),
        ARENA_TEST(depth_is_bounded),
        WORKSPACE_TEST(random_expressions_agree_with_python),
        ARENA_TEST(what_bounds_foresee_holds_for_every_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
