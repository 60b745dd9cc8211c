/* The script language: what is read, what each line does, and what is refused. */
#include "autotune/record/file.h"
#include "autotune/search/space.h"
#include "autotune/specialize/script.h"
#include "autotune/specialize/steps.h"
#include "tests/support/specializing.h"

#include <string.h>

static const char SCALE[] = "void f(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }";
static const char ROWS[] = "void f(int n, float *x) { for (int i = 0; i < n; i++)\n"
                           "for (int j = 1; j < n; j++)\n"
                           "x[i * n + j] += x[i * n + j - 1]; }";
static const char TWO_REGIONS[] = "void g(void); void f(int n, float *x) { for (int i = 0; i < n; i++) x[i] += 1;\n"
                                  "g(); for (int k = 0; k < n; k++) x[k] *= 2; }";

static const Device GPU = {.kind = DEVICE_OPENCL,
                           .name = "GPU",
                           .driver = "",
                           .gpu = true,
                           .cores = 8,
                           .vector_bytes = 16,
                           .largest_group = 256,
                           .local_bytes = 48 << 10};

static VariantRequest scripted(Pass *pass, const char *source, const char *text)
{
    VariantRequest request = request_for(pass, source, 1000);
    const char *error = NULL;
    if (!(request.script = script_parse(pass->arena, "s", text, &error)))
        fail_msg("%s", error);
    return request;
}

/* Each ends in "; ". */
static const char *commands_of(Pass *pass, VariantRequest request)
{
    Variant variant = generate_variant(pass->arena, &request);
    Text text = {.arena = pass->arena};
    if (!variant.text)
        fail_msg("line %d: %s", variant.refused_line, variant.refusal.message);
    FOR_EACH (step, variant.steps)
        text_add(&text, "%s; ", step->command);
    return text_string(&text);
}

static void assert_line_refused(Pass *pass, VariantRequest request, int line, const char *reason)
{
    Variant variant = generate_variant(pass->arena, &request);
    assert_null(variant.text);
    assert_text_has(variant.refusal.message, reason);
    assert_int_equal(variant.refused_line, line);
}

static const char *read_source(Arena *arena, const char *path)
{
    Text text = {.arena = arena};
    assert_true(file_read(path, &text));
    return text_string(&text);
}

/* A pass is a function that takes a variant, and then a loop or an array. */
static void every_public_pass_has_a_verb_and_writes_its_line(void **state)
{
    Arena *arena = ((Pass *)*state)->arena;
    static const char OPENING[] = "(whet_variant *variant, const whet_";
    const char *header = read_source(arena, "include/whet/specializer.h");
    Text steps = {.arena = arena};
    const char *const files[] = {"", "algebra_", "contraction_", "irregular_", "stencil_", "table_"};
    for (int k = 0; k < COUNT_OF(files); k++)
        assert_true(file_read(arena_format(arena, "autotune/specialize/%ssteps.c", files[k]), &steps));
    int passes = 0, verbs = 0;
    for (const char *at = header; (at = strstr(at, OPENING)); at++) {
        const char *begin = at, *kind = at + strlen(OPENING);
        while (strncmp(begin, "whet_", strlen("whet_")) != 0)
            begin--;
        const char *name = arena_string(arena, begin + strlen("whet_"), (size_t)(at - begin) - strlen("whet_"));
        if ((strncmp(kind, "loop", 4) != 0 && strncmp(kind, "array", 5) != 0) || strcmp(name, "check_kernels") == 0)
            continue;
        const char *definition = strstr(text_string(&steps), arena_format(arena, "whet_%s%s", name, OPENING));
        if (!verb_named(name) || !definition || strncmp(strchr(definition, '{'), "{\n    SCRIPTED(", 15) != 0)
            fail_msg("whet_%s needs a row in verbs.c, and must open with SCRIPTED", name);
        assert_text_has(read_source(arena, "docs/scripts.md"),
                        arena_format(arena, "`%s %s`", name, verb_named(name)->parameters));
        passes++;
    }
    while (VERBS[verbs].name)
        verbs++;
    assert_int_equal(passes, verbs);
}

static void a_script_takes_the_place_of_the_specializers(void **state)
{
    Pass *pass = *state;
    const char *text = "\xef\xbb\xbf# tiles\r\n\n  split\ti  64   # of a cache line\r\nuse_threads i.tiles 2";
    assert_text(commands_of(pass, scripted(pass, SCALE, text)), "split i 64; use_threads i.tiles 2; region 1;");
    assert_string_equal(script_essence(pass->arena, scripted(pass, SCALE, text).script),
                        "split i 64\nuse_threads i.tiles 2");
    assert_text(commands_of(pass, scripted(pass, SCALE, "region 1")), "region 1;");
    assert_line_refused(pass, scripted(pass, SCALE, "split i 4 # a\r# b\r\n\nsplit j 2\r"), 4, "no loop `j`");
}

static void several_values_and_maybe_are_choices(void **state)
{
    Pass *pass = *state;
    VariantRequest request =
        scripted(pass, SCALE, "split i 64, 32,128\nmaybe use_threads i.tiles,i 1\nmaybe use_lanes i 8 1");
    ChoiceList choices = generate_variant(pass->arena, &request).choices;
    assert_int_equal(choices.count, 4);
    assert_int_equal(choices_find(choices, "i.split.size")->values.count, 3);
    assert_string_equal(choices_find(choices, "i.tiles.use_threads.LOOP")->labels.items[1], "i");
    assert_text(commands_of(pass, request), "split i 64; use_threads i.tiles 1; use_lanes i 8 1; region 1;");
    PUSH(pass->arena, request.answers, (Answer){"i.split.size", 128});
    PUSH(pass->arena, request.answers, (Answer){"i.tiles.use_threads.LOOP", 1});
    PUSH(pass->arena, request.answers, (Answer){"i.use_lanes.taken", 0});
    assert_text(commands_of(pass, request), "split i 128; use_threads i 1; region 1;");
}

static void repeated_steps_get_their_own_choices_and_loops(void **state)
{
    Pass *pass = *state;
    VariantRequest request = scripted(pass, SCALE, "split i 64,128\nsplit i 8,16\nuse_threads i.tiles@1 1");
    PUSH(pass->arena, request.answers, (Answer){"i.split.size:2", 16});
    assert_text(commands_of(pass, request), "split i 64; split i 16; use_threads i.tiles@1 1; region 1;");
    assert_line_refused(pass, scripted(pass, SCALE, "split i 64\nsplit i 8\nuse_threads i.tiles 1"), 3,
                        "there is no loop `i.tiles` at this point; the region has i.tiles@1, i.tiles@2, i");
}

static void regions_that_are_not_named_stay_as_written(void **state)
{
    Pass *pass = *state;
    assert_text(commands_of(pass, scripted(pass, TWO_REGIONS, "region 2\nsplit k 4")), "split k 4; region 2;");
    assert_text(commands_of(pass, scripted(pass, TWO_REGIONS, "split i 2\nregion 2\nsplit k 4")),
                "split i 2; region 1; split k 4; region 2;");
    assert_line_refused(pass, scripted(pass, TWO_REGIONS, "split k 4"), 1, "Its steps go after a line `region 2`");
    assert_line_refused(pass, scripted(pass, TWO_REGIONS, "region 1\nregion 3"), 2,
                        "`f` has only region 1 on line 1, region 2 on line 2");
}

static void each_device_takes_its_own_part(void **state)
{
    Pass *pass = *state;
    VariantRequest request = scripted(pass, SCALE, "device opencl\nuse_items i 64 2\ndevice cpu\nuse_threads i 1");
    assert_text(commands_of(pass, request), "use_threads i 1; region 1;");
    request.device = &GPU;
    assert_text(commands_of(pass, request), "use_items i 64 2; region 1;");
}

static void an_illegal_step_is_refused_on_its_line(void **state)
{
    static const struct {
        const Device *device;
        const char *script;
        int line;
        const char *reason;
    } CASES[] = {
        {&CPU, "use_threads i 1\nuse_lanes j 8 1", 2, "cannot run loop `j` in parallel: `x[i][j]` is written here"},
        {&CPU, "stage j z", 1, "there is no array `z` at this point; the region has x"},
        {&CPU, "split i 0\nsplit j 2", 1, "tiles of 0"},
        {&CPU, "split i 2147483647\nsplit i.tiles 2147483647", 2, "tiles of 2147483647"},
        {&CPU, "use_threads i 2147483647", 1, "ranges a thread"},
        {&CPU, "use_items i 64 1\nsplit j 2", 1, "on the CPU"},
        {&GPU, "use_threads i 1\nsplit j 2", 1, "on an OpenCL device"},
        {&GPU, "use_tasks i j", 1, "cannot run loops as tasks on an OpenCL device"},
        {&GPU, "stream_stores j", 1, "cannot bypass the cache on an OpenCL device"},
        {&GPU, "overlap_ends j", 1, "cannot let vectors overlap on an OpenCL device"},
        {&GPU, "use_items i -4 1", 1, "work-items"},
        {&GPU, "use_items i 512 1\nsplit j 2", 1, "at most 256 work-items"},
        {&GPU, "split j 2", 1, "no step runs any loop of this region in parallel"},
        {&CPU, "specialize absent", 1, "there is no specializer `absent`"},
        {&CPU, "specialize merging i", 1, "works on a whole region"},
        {&CPU, "specialize contraction", 1, "`contraction` does not apply here"},
        {&CPU, "specialize i.colour=1", 1, "`i.colour` is not asked"},
        {&CPU, "specialize i.ranges=77", 1, "77 is not offered for `i.ranges`"},
    };
    Pass *pass = *state;
    for (int k = 0; k < COUNT_OF(CASES); k++) {
        VariantRequest request = scripted(pass, ROWS, CASES[k].script);
        request.device = CASES[k].device;
        assert_line_refused(pass, request, CASES[k].line, CASES[k].reason);
    }
}

/* With threads on `i`, isolating `p` would give them one array of sums between them. */
static void a_schedule_is_not_broken_by_later_steps(void **state)
{
    static const char PRODUCT[] =
        "void f(int n, const float *a, const float *b, float *c) { for (int i = 0; i < n; i++)"
        " for (int j = 0; j < n; j++) { float sum = 0; for (int p = 0; p < n; p++)"
        " sum += 2 * a[i * n + p] * b[p * n + j]; c[i * n + j] = sum; } }";
    static const char TILES[] = "use_tiles i j 4 4 2 2 1 4 0";
    static const struct {
        const Device *device;
        const char *first, *second;
    } CASES[] = {
        {&CPU, "use_threads i 1", "isolate j p"},
        {&CPU, "use_threads i 1", "factor_out p"},
        {&CPU, "use_lanes j 8 1", "balance p"},
        {&CPU, "use_lanes j 8 1", "split p 4"},
        {&CPU, "use_lanes j 8 1", "use_lanes j 1 2"},
        {&CPU, "scan_in_lanes p 4", "reassociate_across p"},
        {&GPU, TILES, "split p 4"},
        {&GPU, TILES, "reassociate_across p"},
        {&GPU, TILES, "scan_in_lanes p 4"},
        {&GPU, TILES, "use_lanes j 1 2"},
    };
    Pass *pass = *state;
    for (int k = 0; k < COUNT_OF(CASES); k++) {
        VariantRequest request =
            scripted(pass, PRODUCT, arena_format(pass->arena, "%s\n%s", CASES[k].first, CASES[k].second));
        request.device = CASES[k].device;
        assert_line_refused(pass, request, 2, "already");
    }
    VariantRequest deep = scripted(pass, PRODUCT, "use_tiles i j 1 1 16 16 1 1024 0");
    deep.device = &GPU;
    assert_line_refused(pass, deep, 1, "would fetch over 2048 values");
    assert_text_has(commands_of(pass, scripted(pass, PRODUCT, "use_lanes j 8 1\nreassociate_across p")), "across p;");
    assert_text(commands_of(pass, scripted(pass, PRODUCT, "use_threads i 1\nsplit j 8")),
                "use_threads i 1; split j 8; region 1;");
}

static void mistakes_are_found_in_reading(void **state)
{
    static const char *const CASES[][2] = {
        {"# nothing\n", "s: the script has no steps"},
        {"\nsplat i 4", "s:2:1: unknown step `splat`; the steps are factor, expand"},
        {"split i", "s:1:1: expected `split LOOP size`"},
        {"split i 4 4", "expected `split LOOP size`"},
        {"split i 4.5", "expected a whole number of 32 bits for `size`, not `4.5`"},
        {"split i 4294967300", "not `4294967300`"},
        {"split i 4,", "a value is missing in `4,`"},
        {"split i 4,8,04", "`04` is given twice"},
        {"maybe", "expected a step after `maybe`"},
        {"region 0", "expected `region NUMBER`"},
        {"peel i\nregion 1", "s:2:1: the steps of region 1 began on line 1 already"},
        {"device mixed", "cannot place a function's parts on several devices"},
        {"device gpu", "expected `device cpu` or `device opencl`"},
        {"peel i\ndevice cpu", "the steps above are for no device"},
        {"device cpu\ndevice opencl\npeel i", "s:1:1: no step follows for this device"},
        {"device cpu\npeel i\ndevice cpu", "s:3:1: the steps for this device began on line 2 already"},
        {"specialize a b c", "expected CHOICE=NUMBER, not `c`"},
        {"specialize a=1 a=2", "`a` is given twice"},
    };
    for (int k = 0; k < COUNT_OF(CASES); k++) {
        const char *error = NULL;
        assert_null(script_parse(((Pass *)*state)->arena, "s", CASES[k][0], &error));
        assert_text_has(error, CASES[k][1]);
    }
}

static void specializers_go_on_from_a_script(void **state)
{
    Pass *pass = *state;
    assert_string_equal(commands_of(pass, scripted(pass, SCALE, "specialize")),
                        commands_of(pass, request_for(pass, SCALE, 1000)));
    VariantRequest request = scripted(pass, SCALE, "split i 512\nspecialize elementwise i.tiles i.copies=4");
    assert_text_has(commands_of(pass, request), "split i 512; use_lanes i 8 4;");
    ChoiceList open = generate_variant(pass->arena, &request).choices;
    assert_null(choices_find(open, "i.copies"));
    assert_non_null(choices_find(open, "i.lanes"));
}

static bool always(const whet_region *region)
{
    return region != NULL;
}

/* Its second step is not that of a public pass. */
static void take_own_step(whet_variant *variant, const whet_region *region)
{
    const whet_loop *loop = whet_outermost(region);
    whet_split(variant, loop, whet_choose(variant, whet_at(loop, "strip"), WHET_VALUES(16, 48), 16));
    end_step(variant, region_copy(&variant->pass, variant->region), "magic", "work magic");
}

static void a_step_with_no_command_is_scripted_through_its_specializer(void **state)
{
    Pass *pass = *state;
    static const whet_specializer wizard = {"wizard", WHET_NEST, always, take_own_step};
    VariantRequest request = request_for(pass, SCALE, 1000);
    PUSH(pass->arena, request.loaded, &wizard);
    PUSH(pass->arena, request.answers, (Answer){"i.strip", 48});
    Variant variant = generate_variant(pass->arena, &request);
    const char *text = script_of_steps(pass->arena, "cpu", variant.steps), *error = NULL;
    assert_text_has(text, "specialize wizard i i.strip=48 # cut loop i into tiles of 48\n # work magic");
    request.answers = (AnswerList){0};
    request.script = script_parse(pass->arena, "s", text, &error);
    assert_string_equal(generate_variant(pass->arena, &request).text, variant.text);
    request.loaded = (SpecializerList){0};
    assert_line_refused(pass, request, 3, "there is no specializer `wizard`; --specializer loads one");

    variant.steps.items[1].command = NULL;
    assert_null(script_parse(pass->arena, "s", script_of_steps(pass->arena, "cpu", variant.steps), &error));
    assert_text_has(error, "s:4:1: no script can take this step");
}

static void a_lenient_script_goes_on_without_a_pass(void **state)
{
    Pass *pass = *state;
    VariantRequest request = scripted(pass, SCALE, "split i 64\nuse_threads i.tiles 1\nuse_lanes i 8 1");
    PUSH(pass->arena, request.without, "split");
    assert_line_refused(pass, request, 1, "--without leaves split out");
    ((Script *)request.script)->lenient = true;
    assert_text(commands_of(pass, request), "use_lanes i 8 1; region 1;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(every_public_pass_has_a_verb_and_writes_its_line),
        PASS_TEST(a_script_takes_the_place_of_the_specializers),
        PASS_TEST(several_values_and_maybe_are_choices),
        PASS_TEST(repeated_steps_get_their_own_choices_and_loops),
        PASS_TEST(regions_that_are_not_named_stay_as_written),
        PASS_TEST(each_device_takes_its_own_part),
        PASS_TEST(an_illegal_step_is_refused_on_its_line),
        PASS_TEST(a_schedule_is_not_broken_by_later_steps),
        PASS_TEST(mistakes_are_found_in_reading),
        PASS_TEST(specializers_go_on_from_a_script),
        PASS_TEST(a_step_with_no_command_is_scripted_through_its_specializer),
        PASS_TEST(a_lenient_script_goes_on_without_a_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
