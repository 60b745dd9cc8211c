/* The choices and constraints of whet/choices.h. */
#include "tests/support/open_variant.h"

#define COPY "for (long i = 0; i < n; i++) y[i] = x[i];"

static bool divides(int value, void *data)
{
    return *(int *)data % value == 0;
}

static void a_constraint_narrows_the_values(void **state)
{
    whet_variant *variant = open_variant(*state, COPY).variant;
    whet_values values = whet_where(variant, whet_range(variant, 2, 13, 2), divides, &(int){24});
    assert_int_equal(values.count, 5);
    assert_memory_equal(values.values, ((int[]){2, 4, 6, 8, 12}), sizeof(int[5]));
    assert_int_equal(whet_where(variant, values, divides, &(int){7}).count, 0);
    assert_variant_refused(variant, "a constraint leaves a choice no value");
    assert_int_equal(whet_range(variant, 0, 1 << 20, 1).count, 0);
    assert_variant_refused(variant, "must have from 1 to 4096 values");
    assert_int_equal(whet_range(variant, 0, 4, 0).count, 0);
    assert_variant_refused(variant, "in steps of 0");
    assert_true(whet_require(variant, true, "never"));
    assert_false(whet_require(variant, false, "%d is too many", 9));
    assert_false(whet_require(variant, false, "a later reason"));
    assert_variant_refused(variant, "9 is too many");
}

static void flags_and_names_take_their_answers(void **state)
{
    OpenVariant open = open_variant(*state, COPY);
    PUSH(open.variant->arena, open.request->answers, (Answer){"scheme", 2});
    assert_true(whet_choose_flag(open.variant, "flag", true));
    assert_int_equal(whet_choose_name(open.variant, "scheme", WHET_NAMES("horner", "estrin", "table"), 1), 2);
    const Choice *scheme = &open.variant->choices.items[1];
    assert_int_equal(scheme->preferred, 1);
    assert_string_equal(scheme->labels.items[scheme->answer], "table");
}

static bool three_before_zero(int first, int second, void *data)
{
    return (first == 3 && second == 0) || (data && first == 0 && second == 3);
}

/* Every answer at every place, whether it is offered or not. */
static void the_orders_are_all_those_that_keep_the_constraints(void **state)
{
    OpenVariant open = open_variant(*state, COPY);
    bool seen[256] = {0};
    int distinct = 0, order[4];
    whet_choose_order(open.variant, "loops", order, 4, three_before_zero, NULL);
    assert_memory_equal(order, ((int[]){1, 2, 3, 0}), sizeof order);
    for (int answers = 0; answers < 64; answers++) {
        open.variant->choices = (ChoiceList){0};
        open.request->answers = (AnswerList){0};
        for (int place = 0; place < 3; place++)
            PUSH(open.variant->arena, open.request->answers,
                 (Answer){arena_format(open.variant->arena, "loops.%d", place + 1), answers >> 2 * place & 3});
        whet_choose_order(open.variant, "loops", order, 4, three_before_zero, NULL);
        int placed = 0, code = 0;
        for (int k = 0; k < 4; k++) {
            assert_true(order[k] != 0 || placed & 8);
            placed |= 1 << order[k];
            code = 4 * code + order[k];
        }
        assert_int_equal(placed, 15);
        distinct += !seen[code];
        seen[code] = true;
    }
    assert_int_equal(distinct, 12);
    open.request->answers = (AnswerList){0};
    whet_choose_order(open.variant, "other", order, 4, three_before_zero, order);
    assert_variant_refused(open.variant, "the constraints on the order `other` form a cycle");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_constraint_narrows_the_values),
        PASS_TEST(flags_and_names_take_their_answers),
        PASS_TEST(the_orders_are_all_those_that_keep_the_constraints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
