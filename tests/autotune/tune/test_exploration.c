/* Counting spaces whose sizes are known, and finding the conditions of their choices. */
#include "autotune/search/conditions.h"
#include "autotune/specialize/variant.h"
#include "autotune/tune/exploration.h"
#include "tests/support/specializing.h"

#include <stdlib.h>

static whet_variant asker(Arena *arena, const VariantRequest *request)
{
    return (whet_variant){.arena = arena, .request = request, .region = NEW(arena, Region)};
}

/* With style 0, `width` and `depth` are asked, and one pair of them is refused; otherwise `lanes`. That makes 11 + 2 *
 * 3 combinations, each twice for `idle`, which changes nothing. */
static Variant small_space(Arena *arena, const VariantRequest *request)
{
    whet_variant variant = asker(arena, request);
    whet_choose(&variant, "idle", WHET_VALUES(0, 1), 1);
    int style = whet_choose(&variant, "style", WHET_VALUES(0, 1, 2), 0);
    int width = style ? 0 : whet_choose(&variant, "width", WHET_VALUES(1, 2, 4, 8), 4);
    int other = whet_choose(&variant, style ? "lanes" : "depth", WHET_VALUES(1, 2, 3), 2);
    if (width == 8 && other == 3)
        return (Variant){.refusal.message = "too large", .choices = variant.choices};
    return (Variant){arena_format(arena, "%d %d %d", style, width, other), .choices = variant.choices, .outlined = 1};
}

/* 4^8 combinations with `deep`, and 4^6 without. */
static Variant large_space(Arena *arena, const VariantRequest *request)
{
    whet_variant variant = asker(arena, request);
    for (int k = 0; k < 6; k++)
        whet_choose(&variant, arena_format(arena, "early%d", k), WHET_VALUES(1, 2, 3, 4), 1);
    for (int k = 0; k < 2 && whet_choose(&variant, "deep", WHET_VALUES(0, 1), 0); k++)
        whet_choose(&variant, arena_format(arena, "late%d", k), WHET_VALUES(1, 2, 3, 4), 1);
    return (Variant){"", .choices = variant.choices, .outlined = 1};
}

static Variant crash_in_style_2(Arena *arena, const VariantRequest *request)
{
    Variant variant = small_space(arena, request);
    if (choices_find(variant.choices, "style")->answer == 2)
        abort();
    return variant;
}

static Variant crash_by_default(Arena *arena, const VariantRequest *request)
{
    Variant variant = small_space(arena, request);
    if (choices_find(variant.choices, "style")->answer == 0)
        abort();
    return variant;
}

static Variant always_crash(Arena *arena, const VariantRequest *request)
{
    (void)arena, (void)request;
    abort();
}

static Exploration explored(Pass *pass, TuneRequest tuning, int probes)
{
    tuning.arguments = &(Arguments){0};
    return explore(pass->arena, &tuning, &CPU, 0, probes);
}

static Conditions conditions_of(Pass *pass, const Exploration *found, const char *name)
{
    return conditions_for(pass->arena, found->space, space_dimension(found->space, name), found->count.complete);
}

static void a_small_space_is_walked_once(void **state)
{
    Pass *pass = *state;
    Exploration found = explored(pass, (TuneRequest){.generate = small_space}, 0);
    assert_true(exploration_is_exact(&found));
    assert_int_equal((int)found.count.legal, 34);
    assert_int_equal((int)found.count.refused, 2);
    assert_int_equal(found.count.probes, 36);
    assert_int_equal(found.texts, 17);

    Conditions style = conditions_of(pass, &found, "style"), lanes = conditions_of(pass, &found, "lanes");
    assert_true(style.suffice && !style.all.count);
    assert_true(lanes.suffice && lanes.all.count == 1);
    assert_string_equal(lanes.all.items[0].dimension->name, "style");
    assert_memory_equal(lanes.all.items[0].values.items, ((int[]){1, 2}), 2 * sizeof(int));
}

static void pins_narrow_it(void **state)
{
    Pass *pass = *state;
    TuneRequest tuning = {.generate = small_space};
    PUSH(pass->arena, tuning.pins, (Answer){"width", 8});
    assert_int_equal((int)explored(pass, tuning, 0).count.legal, 2 * (2 + 6));
    tuning.pins.items[0].value = 7;
    assert_int_equal((int)explored(pass, tuning, 0).count.legal, 2 * 6);
}

static void a_large_space_is_estimated(void **state)
{
    Pass *pass = *state;
    Exploration found = explored(pass, (TuneRequest){.generate = large_space}, 100);
    assert_false(exploration_is_exact(&found));
    assert_int_equal(found.count.probes, 100);
    assert_in_range((long)found.count.legal, 69632 * 3 / 4, 69632 * 5 / 4);
    Conditions late = conditions_of(pass, &found, "late1");
    assert_true(late.suffice && late.all.count == 1);
    assert_string_equal(late.all.items[0].dimension->name, "deep");
}

static void crashes_cost_only_what_lies_behind_them(void **state)
{
    Pass *pass = *state;
    Exploration found = explored(pass, (TuneRequest){.generate = crash_in_style_2}, 0);
    assert_false(exploration_is_exact(&found));
    assert_int_equal((int)found.count.legal, 28);
    assert_text_has(found.failure, "Abort");
    assert_true(explored(pass, (TuneRequest){.generate = crash_by_default}, 0).count.legal >= 6);
    assert_int_equal(explored(pass, (TuneRequest){.generate = always_crash}, 0).count.probes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_small_space_is_walked_once),
        PASS_TEST(pins_narrow_it),
        PASS_TEST(a_large_space_is_estimated),
        PASS_TEST(crashes_cost_only_what_lies_behind_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
