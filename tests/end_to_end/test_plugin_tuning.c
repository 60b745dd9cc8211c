/* Tuning with a loaded specializer, and living with its winner once it is gone. */
#include "tests/support/installed.h"
#include "tests/support/plugins.h"

#include <string.h>

/* No compiler and no built-in specializer knows that the inner loop adds nothing, so no load can turn a race. */
static const char KERNEL[] = "void idle(int n, const unsigned *x, unsigned *y)\n"
                             "{\n"
                             "    for (int i = 0; i < n; i++) {\n"
                             "        y[i] = x[i];\n"
                             "        for (unsigned k = 0; k < 300; k++)\n"
                             "            y[i] += y[i] * (y[i] + 1) * (k + 1) % 2;\n"
                             "    }\n"
                             "}\n";

static const char PLUGIN[] =
    "#include <whet/specializer.h>\n"
    "static bool applies(const whet_region *region) { return whet_is_parallel(whet_outermost(region)); }\n"
    "static void specialize(whet_variant *variant, const whet_region *region)\n"
    "{\n"
    "    static const whet_pass PARITY = {\"parity\", \"<y * (y + 1)> is even\", true};\n"
    "    const whet_statement *inner = whet_statement_of(whet_inner_loops(whet_outermost(region))[0]);\n"
    "    whet_replace(variant, &PARITY, inner, whet_sequence(variant, 0, 0));\n"
    "    MORE;\n"
    "}\n"
    "WHET_SPECIALIZER(even, WHET_NEST, applies, specialize);\n";

#define TUNE "whet tune kernel.c --set n=300 --device cpu --threads 1 --without unrolling "
#define CREDIT "The specializer `even`, from even.so, shaped the winner."

static void build_even(Workspace *workspace, const char *more)
{
    write_file("even.c", replaced(workspace->arena, PLUGIN, "MORE", more));
    run_script(workspace, 0, "mkdir -p lib; gcc -shared -fPIC -I\"$repository/include\" even.c -o lib/even.so");
}

static void check_without_the_plugin(Workspace *workspace)
{
    const char *text = run_expecting(workspace, 0, "whet explain config.json --html page.html").out;
    assert_contains(text,
                    CREDIT "\nIts pass `parity` asserts, and whet has tested but not proved: <y * (y + 1)> is even");
    assert_contains(text, "That takes the specializer `even`; add --specializer even.so.");
    assert_contains(read_file(workspace, "page.html"), "&lt;y * (y + 1)&gt; is even");
    assert_contains(run_expecting(workspace, 0, "whet explain config.json --json").out, "\"file\": \"even.so\"");
    run_expecting(workspace, 0, "whet emit config.json --strict -o tuned.c");
    assert_contains(read_file(workspace, "tuned.c"), "idle_region1");
}

static void the_winner_is_credited_and_outlives_its_specializer(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c", KERNEL);
    build_even(workspace, "");
    assert_contains(
        run_script(workspace, 0, "\"$built\"/" TUNE "--evaluations 1 --specializer \"$PWD/lib/even.so\"").out, CREDIT);
    const char *config = read_file(workspace, "config.json");
    assert_contains(config, "\"specializer\": \"even\"");
    assert_contains(config, "\"i.even\": 1");
    assert_lacks(config, "lib/");
    assert_contains(read_file(workspace, "config.json.journal"), "\"specializers\":{\"even\":\"");
    assert_true(conforms_to_schema(workspace, "config.json"));
    check_without_the_plugin(workspace);

    Ran nightly = run_expecting(workspace, 0, TUNE "--evaluations 1");
    assert_contains(nightly.err, "made by the specializer `even`, from even.so, which is not loaded; it stays");
    assert_contains(nightly.out, CREDIT);
    assert_string_equal(read_file(workspace, "config.json"), config);

    /* Its times no longer hold, so it is written again, with all that it had. */
    write_file("config.json", replaced(workspace->arena, config, "\"compiler\": \"", "\"compiler\": \"an older "));
    run_expecting(workspace, 0, TUNE "--evaluations 1");
    const char *again = read_file(workspace, "config.json");
    assert_lacks(again, "an older");
    assert_string_equal(strstr(again, "\"choices\""), strstr(config, "\"choices\""));

    build_even(workspace, "whet_split(variant, whet_outermost(region), 64)");
    assert_contains(run_expecting(workspace, 0, TUNE "--evaluations 1 --specializer lib/even.so").err,
                    "the specializer `even` has changed since the config's entry was tuned");
    assert_contains(read_file(workspace, "config.json"), "\"pass\": \"split\"");
}

static void a_wrong_claim_and_a_crash_are_not_blamed_on_whet(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c", "void f(int n, const int *x, int *y) { for (int i = 0; i < n; i++) y[i] = x[i] / 3; }\n");
    build_plugin(workspace, "wrong.so", "'-DZERO=whet_long(variant, 1)'");
    build_plugin(workspace, "broken.so", "-DNAME=broken '-DBEFORE=__builtin_abort()'");
    Ran ran = run_expecting(workspace, 0, TUNE "--evaluations 2 --specializer broken.so --specializer wrong.so");
    assert_int_equal(count_occurrences(ran.err, "the specializer `broken` crashed in `specialize`"), 1);
    assert_contains(ran.err, "a variant gave a wrong answer");
    assert_contains(ran.err, "It rests on what the specializer `mine` asserts, in its pass `padding`");
    assert_lacks(ran.err, "bug in whet");
    assert_lacks(read_file(workspace, "config.json"), "\"claim\"");
    const char *built_in = strstr(read_file(workspace, "config.json.journal"), "\"i.mine\":0");
    assert_non_null(built_in);
    assert_contains(built_in, "\"status\":\"ok\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(the_winner_is_credited_and_outlives_its_specializer),
        WORKSPACE_TEST(a_wrong_claim_and_a_crash_are_not_blamed_on_whet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
