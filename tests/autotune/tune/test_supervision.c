/* Loaded specializers beside the built-in ones, and what becomes of those that fail. No variant is built. */
#include "autotune/search/space.h"
#include "autotune/tune/exclusions.h"
#include "autotune/tune/generation.h"
#include "tests/support/specializing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char SOURCE[] = "void f(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = x[i] + 1; }";

static const whet_pass COPYING = {"copying", "a statement is itself", true};

typedef enum { SOUND, IDLE, REFUSED, UNPAIRED, CRASHES, EXITS, INVALID } Way;

static bool applies(const whet_region *region)
{
    return whet_outermost(region);
}

static bool never_applies(const whet_region *region)
{
    return !region;
}

static bool crashes_if_asked(const whet_region *region)
{
    (void)region;
    abort();
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_loop *loop = whet_outermost(region);
    const whet_statement *old = whet_statements(loop)[0];
    Way way = (Way)whet_choose(variant, "way", whet_range(variant, SOUND, INVALID, 1), SOUND);
    if (way == CRASHES)
        abort();
    if (way == EXITS)
        _exit(3);
    if (way == INVALID) {
        whet_attempt(variant);
        whet_replace(variant, &COPYING, old, whet_assign(whet_target(old), whet_new_variable(variant, "t", "float")));
        whet_keep(variant);
    }
    if (way != IDLE)
        whet_split(variant, loop, 64);
    if (way == UNPAIRED) {
        whet_undo(variant);
        whet_undo(variant);
        whet_attempt(variant);
    }
    if (way == REFUSED || way == INVALID)
        whet_require(variant, false, "it has no wish to");
}

static void hang(whet_variant *variant, const whet_region *region)
{
    (void)variant;
    while (region)
        pause();
}

/* As a backend might, on a tree that no built-in specializer makes. */
static Variant crash_afterwards(Arena *arena, const VariantRequest *request)
{
    Variant variant = generate_variant(arena, request);
    if (variant.steps.items[0].specializer)
        abort();
    return variant;
}

static const whet_specializer NEST = {"mine", WHET_NEST, applies, specialize},
                              REGION = {"mine", WHET_REGION, applies, specialize};

typedef struct {
    Arena *arena;
    TuneRequest tuning;
    VariantRequest request;
    Text told;
    Variant variant;
    double seconds;
} Rig;

static void tell(void *user, bool is_warning, const char *message)
{
    text_add(&((Rig *)user)->told, "%s%s\n", is_warning ? "warning: " : "", message);
}

static Rig *rig_new(Pass *pass, const whet_specializer *specializer)
{
    Rig *rig = NEW(pass->arena, Rig);
    *rig = (Rig){pass->arena, .request = request_for(pass, SOURCE, 100000), .told.arena = pass->arena, .seconds = 60};
    PUSH(pass->arena, rig->request.loaded, specializer);
    rig->tuning = (TuneRequest){.generate = generate_variant,
                                .loaded = rig->request.loaded,
                                .supervision = supervision_new(pass->arena, (Listener){tell, rig})};
    return rig;
}

static ChildEnding generate(Rig *rig, const char *choice, int value)
{
    const char *cause = NULL;
    VariantRequest request = rig->request;
    if (choice)
        PUSH(rig->arena, request.answers, (Answer){choice, value});
    return generate_apart(rig->arena, &rig->tuning, &request, rig->seconds, &rig->variant, &cause);
}

static const char *text_with(Rig *rig, const char *choice, int value)
{
    assert_int_equal(generate(rig, choice, value), CHILD_DONE);
    assert_non_null(rig->variant.text);
    return rig->variant.text;
}

static const char *built_in_text(Pass *pass)
{
    VariantRequest request = request_for(pass, SOURCE, 100000);
    return generate_variant(pass->arena, &request).text;
}

static int count_told(const Rig *rig, const char *part)
{
    int count = 0;
    for (const char *at = text_string(&rig->told); (at = strstr(at, part)); at++)
        count++;
    return count;
}

static void in_either_scope_it_is_the_default_and_a_choice_turns_it_off(void **state)
{
    const whet_specializer *specializers[] = {&NEST, &REGION};
    const char *built_in = built_in_text(*state);
    for (int index = 0; index < COUNT_OF(specializers); index++) {
        Rig *rig = rig_new(*state, specializers[index]);
        const char *own = text_with(rig, NULL, 0);
        assert_string_not_equal(own, built_in);
        StepList steps = rig->variant.steps;
        assert_string_equal(steps.items[0].specializer, "mine");
        assert_null(steps.items[steps.count - 1].specializer);
        assert_string_equal(text_with(rig, "i.mine", 0), built_in);
        assert_string_equal(text_with(rig, "way", IDLE), built_in);
        assert_string_equal(text_with(rig, "way", UNPAIRED), own);
        assert_string_equal(text_string(&rig->told), "");

        assert_string_equal(text_with(rig, "way", REFUSED), built_in);
        assert_string_equal(text_with(rig, "way", REFUSED), built_in);
        assert_int_equal(count_told(rig, "it has no wish to"), 1);

        PUSH(rig->arena, rig->request.only, "mine");
        text_with(rig, NULL, 0);
        assert_null(choices_find(rig->variant.choices, "i.mine"));
        PUSH(rig->arena, rig->request.without, "mine");
        text_with(rig, NULL, 0);
        assert_int_equal(rig->variant.steps.count, 1);
    }
}

static void one_that_has_worked_loses_only_the_variants_in_which_it_fails(void **state)
{
    Rig *rig = rig_new(*state, &NEST);
    const char *own = text_with(rig, NULL, 0);
    assert_int_equal(generate(rig, "way", CRASHES), CHILD_CRASHED);
    assert_int_equal(generate(rig, "way", EXITS), CHILD_CRASHED);
    assert_string_equal(rig->tuning.supervision->fault,
                        "the specializer `mine` exited in `specialize` (exit status 3)");
    assert_string_equal(text_with(rig, NULL, 0), own);
    assert_null(rig->tuning.supervision->fault);
    assert_int_equal(count_told(rig, "warning: "), 1);
    assert_int_equal(count_told(rig, "the specializer `mine` crashed in `specialize` (Aborted)"), 1);
    assert_int_equal(count_told(rig, "way=4"), 1);
}

static void assert_retired(Pass *pass, Rig *rig, const char *message)
{
    const char *built_in = built_in_text(pass);
    assert_string_equal(text_with(rig, NULL, 0), built_in);
    assert_int_equal(supervision_in_service(rig->tuning.supervision, &rig->request).count, 0);
    assert_string_equal(text_with(rig, NULL, 0), built_in);
    supervision_conclude(rig->tuning.supervision, &rig->request);
    assert_int_equal(count_told(rig, message), 1);
    assert_int_equal(count_told(rig, "`mine`"), 1);
    assert_int_equal(count_told(rig, "bug in whet"), 0);
}

static void one_that_never_works_is_named_once_and_retired(void **state)
{
    static const whet_specializer CRASHING = {"mine", WHET_NEST, crashes_if_asked, specialize};
    assert_retired(*state, rig_new(*state, &CRASHING), "warning: the specializer `mine` crashed in `applies`");
    Rig *rig = rig_new(*state, &REGION);
    rig->tuning.generate = crash_afterwards;
    assert_retired(*state, rig, "whet crashed (Aborted) after the specializer `mine` had run");
}

static void a_hang_is_waited_for_only_once(void **state)
{
    static const whet_specializer HANGING = {"mine", WHET_REGION, applies, hang};
    Rig *rig = rig_new(*state, &HANGING);
    rig->seconds = 4.5;
    assert_true(supervision_limit(rig->tuning.supervision, "mine", 3000) > 999);
    assert_retired(*state, rig, "the specializer `mine` hung in `specialize` (no end after 1.5 s)");
    assert_true(supervision_limit(rig->tuning.supervision, "mine", 3000) < 20);
}

static void an_invalid_tree_is_a_warning_even_if_its_author_undoes_it(void **state)
{
    Rig *rig = rig_new(*state, &REGION);
    assert_string_equal(text_with(rig, "way", INVALID), built_in_text(*state));
    text_with(rig, "way", INVALID);
    assert_int_equal(count_told(rig, "warning: the specializer `mine` built an invalid tree"), 1);
    assert_int_equal(count_told(rig, "copying made an invalid tree"), 1);
}

static void the_author_hears_why_it_had_no_part(void **state)
{
    static const whet_specializer CHOOSY = {"mine", WHET_NEST, never_applies, specialize};
    Rig *rig = rig_new(*state, &CHOOSY);
    text_with(rig, NULL, 0);
    supervision_conclude(rig->tuning.supervision, &rig->request);
    assert_string_equal(text_string(&rig->told), "in `f`, the specializer `mine` applied to nothing\n");

    rig = rig_new(*state, &NEST);
    text_with(rig, "way", IDLE);
    assert_string_equal(supervision_idleness(rig->tuning.supervision, "mine"),
                        "applied, but no variant kept a step of it");
    text_with(rig, NULL, 0);
    assert_null(supervision_idleness(rig->tuning.supervision, "mine"));
}

static void copy_if_chosen(whet_variant *variant, const whet_region *region)
{
    const whet_statement *old = whet_statements(whet_outermost(region))[0];
    if (whet_choose_flag(variant, "copies", false))
        whet_replace(variant, &COPYING, old, whet_duplicate(old));
}

static const char *complaint_about(Rig *rig, const char *name)
{
    TuneRequest tuning = rig->tuning;
    tuning.arguments = &(Arguments){rig->request.program, .integers = rig->request.arguments};
    PUSH(rig->arena, tuning.devices, CPU);
    PUSH(rig->arena, tuning.only, "mine");
    PUSH(rig->arena, tuning.without, name);
    return check_own_passes(rig->arena, &tuning);
}

static void its_own_passes_can_be_left_out_by_name(void **state)
{
    static const whet_specializer COPIER = {"mine", WHET_NEST, applies, copy_if_chosen},
                                  CHOOSY = {"mine", WHET_NEST, never_applies, copy_if_chosen};
    Rig *rig = rig_new(*state, &COPIER);
    assert_null(complaint_about(rig, "copying"));
    assert_null(complaint_about(rig, "fusion"));
    assert_text_has(complaint_about(rig, "coping"), "--without coping: expected one of distribution,");
    assert_text_has(complaint_about(rig, "coping"), "mine, copying");
    assert_string_equal(text_string(&rig->told), "");
    assert_string_not_equal(text_with(rig, "copies", 1), built_in_text(*state));
    PUSH(rig->arena, rig->request.without, "copying");
    assert_string_equal(text_with(rig, "copies", 1), built_in_text(*state));

    rig = rig_new(*state, &CHOOSY);
    assert_null(complaint_about(rig, "copying"));
    assert_int_equal(count_told(rig, "warning: --without copying: no pass of that name was seen"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(in_either_scope_it_is_the_default_and_a_choice_turns_it_off),
        PASS_TEST(one_that_has_worked_loses_only_the_variants_in_which_it_fails),
        PASS_TEST(one_that_never_works_is_named_once_and_retired),
        PASS_TEST(a_hang_is_waited_for_only_once),
        PASS_TEST(an_invalid_tree_is_a_warning_even_if_its_author_undoes_it),
        PASS_TEST(the_author_hears_why_it_had_no_part),
        PASS_TEST(its_own_passes_can_be_left_out_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
