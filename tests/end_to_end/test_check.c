/* `whet check`, on configs that the real program wrote. */
#include "tests/support/project.h"

#include <stdio.h>
#include <sys/stat.h>

#define TUNE TUNE_DOT "--device cpu --evaluations 1"

static const char *check(Workspace *workspace, int status, const char *options)
{
    return run_expecting(workspace, status, arena_format(workspace->arena, "whet check %s", options)).out;
}

/* Checks a config that has only this entry. */
static const char *check_alone(Workspace *workspace, Entry entry, int status, const char *options)
{
    remove("alone.json");
    add_entry(workspace->arena, "alone.json", entry);
    return check(workspace, status, arena_format(workspace->arena, "alone.json %s", options));
}

static void check_a_good_entry(Workspace *workspace)
{
    const char *config = read_file(workspace, "config.json"), *finding = NULL;
    json_t *root = json_loads(check(workspace, 0, "config.json --json --set n=7000"), 0, NULL);
    int checks = 0;
    double low = 0, high = 0, seconds = 0;
    const char *note = NULL;
    assert_false(json_unpack(root, "{s:[{s:s, s:i, s:F, s:{s:F, s:F}, s:[s]}]}", "entries", "finding", &finding,
                             "checks", &checks, "seconds", &seconds, "speedup_interval", "low", &low, "high", &high,
                             "notes", &note));
    assert_string_equal(finding, "fine");
    assert_string_equal(note, "run with n=7000, but tuned with 8000");
    assert_true(checks > 0 && seconds > 0 && low > 0 && low <= high);
    json_decref(root);
    assert_string_equal(read_file(workspace, "config.json"), config);
}

static void check_edits(Workspace *workspace)
{
    Arena *arena = workspace->arena;
    const char *source = read_file(workspace, "src/kernel.c");
    write_file("src/kernel.c", arena_format(arena, "/* A comment. */\n%s", replaced(arena, source, "+ 7", "+ 8")));
    assert_contains(check(workspace, 0, "config.json --no-run"), "1 entry: 1 fine\n");
    write_file("src/kernel.c", replaced(arena, source, "sum = 0", "sum = 1"));
    assert_contains(check(workspace, 1, "config.json"), ": stale\n  source: `weighted_dot` has been edited");
    write_file("src/kernel.c", replaced(arena, source, "weighted_dot", "weighted_dot_2"));
    assert_contains(check(workspace, 1, "config.json"), "source: `weighted_dot` is no longer in src/kernel.c");
    write_file("src/kernel.c", "/* weighted_dot has moved. */ int other;");
    assert_contains(check(workspace, 1, "config.json"), "source: `weighted_dot` is no longer in src/kernel.c");
    write_file("src/kernel.c", replaced(arena, source, "sum = 0", "sum = "));
    assert_contains(check(workspace, 2, "config.json"), "src/kernel.c:6:");
    assert_false(remove("src/kernel.c"));
    assert_contains(check(workspace, 2, "config.json"), "say where with --source");
    write_file("moved.c", source);
    check(workspace, 0, "config.json --no-run --source moved.c");
    write_file("src/kernel.c", source);
}

static void check_headers_and_flags(Workspace *workspace)
{
    assert_false(mkdir("other", 0777));
    write_file("other/weight.h", "#define WEIGHT 3\n");
    assert_contains(check(workspace, 1, "config.json -- -Iother"), "  header: a macro, a type or a helper");
    assert_false(rename("other/weight.h", "include/weight.h"));
    assert_contains(check(workspace, 1, "config.json --json"), "\"cause\": \"header\"");
    write_file("other/weight.h", "#define WEIGHT 2\n");
    check(workspace, 0, "config.json --no-run -- -Iother");
    assert_contains(check(workspace, 1, "config.json --no-run -- -Iother -fshort-enums"),
                    "  header: -fshort-enums has come or gone");
    assert_false(rename("other/weight.h", "include/weight.h"));
}

static void check_tools(Workspace *workspace, Entry tuned)
{
    Entry entry = tuned;
    entry.compiler = "gcc (Old) 4.9";
    entry.device.driver = "0.1";
    entry.invocation = NULL; /* as an older whet wrote it */
    const char *text = check_alone(workspace, entry, 1, "--no-timing");
    assert_contains(text, "  compiler: tuned with gcc (Old) 4.9, but this is ");
    assert_contains(text, "  driver: tuned with 0.1, but this is ");
    assert_contains(text, "  right in ");
    assert_lacks(text, "against the original's");

    entry = tuned;
    entry.cc = "no-such-compiler";
    assert_contains(check_alone(workspace, entry, 1, ""), "`no-such-compiler` does not run here");
    assert_contains(run_expecting(workspace, 2, "whet check config.json --cc no-such-compiler").err,
                    "no-such-compiler");
}

static void check_other_processors(Workspace *workspace, Entry entry)
{
    entry.device.name = "Another\x1b[2J";
    add_entry(workspace->arena, "config.json", entry);
    assert_contains(check(workspace, 0, "config.json --no-run"),
                    "(Another?[2J): for another device\n  this processor has an entry of its own\n");
    entry.device.instructions = "some_extension";
    assert_contains(check_alone(workspace, entry, 1, ""), "it needs some_extension");
    check_alone(workspace, entry, 0, "--no-run");
}

static void each_way_to_go_bad_is_found(void **state)
{
    Workspace *workspace = project_create(state);
    Arena *arena = workspace->arena;
    run_expecting(workspace, 0, TUNE FLAGS);
    Entry tuned = load_entries(arena, "config.json").items[0], entry = tuned;
    check_a_good_entry(workspace);
    check_edits(workspace);
    check_headers_and_flags(workspace);
    check_tools(workspace, tuned);

    entry.text = replaced(arena, tuned.text, "return sum;", "return n == 1 ? 5 : sum;");
    assert_contains(check_alone(workspace, entry, 1, "--json"), "\"finding\": \"wrong\"");
    entry.text = replaced(arena, tuned.text, "return sum;", "for (volatile int k = 0; k < 1000000; k++); return sum;");
    assert_contains(check_alone(workspace, entry, 1, ""), ": slow\n  it is no longer 3% faster than the original\n");
    check_other_processors(workspace, tuned);
}

static void write_ones(const char *path, int count)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fwrite("\x93NUMPY\1\0\x76\0", 1, 10, file);
    fprintf(file, "{'descr': '<f4', 'fortran_order': False, 'shape': (%4d,), }%57s\n", count, "");
    for (int index = 0; index < count; index++)
        fwrite(&(float){1}, sizeof(float), 1, file);
    assert_false(fclose(file));
}

static void the_arguments_of_tuning_are_found_again(void **state)
{
    Workspace *workspace = *state;
    assert_false(mkdir("before", 0777));
    write_file("before/kernel.c", "typedef struct { int n; float *x; } Vector;\n"
                                  "float total(const Vector *v)\n"
                                  "{ float s = 0; for (int i = 0; i < v->n; i++) s += v->x[i]; return s; }\n");
    write_ones("before/x.npy", 8000);
    run_expecting(workspace, 0,
                  "whet tune before/kernel.c --set v.n=8000 --input v.x=before/x.npy --device cpu --evaluations 1 "
                  "-o before/config.json");
    assert_true(conforms_to_schema(workspace, "before/config.json"));
    assert_false(rename("before", "after") || rename("after/x.npy", "ones.npy"));
    const char *text = check(workspace, 2, "after/config.json");
    assert_contains(text, "after/x.npy");
    assert_contains(text, "--input says where it is now");
    assert_contains(check(workspace, 0, "after/config.json --no-timing --input v.x=ones.npy"), "  right in ");
}

static void a_config_gives_no_consent_to_io(void **state)
{
    Workspace *workspace = *state;
    write_file("kernel.c", "#include <stdio.h>\n"
                           "float total(int n, const float *x)\n"
                           "{ remove(\"victim\"); float s = 0; for (int i = 0; i < n; i++) s += x[i]; return s; }\n");
    run_expecting(workspace, 0, "whet tune kernel.c --set n=9000 --allow-io --device cpu --evaluations 1");
    write_file("victim", "");
    Entry entry = load_entries(workspace->arena, "config.json").items[0];
    entry.original_won = false;
    assert_contains(check_alone(workspace, entry, 2, ""), "add --allow-io");
    assert_contains(run_expecting(workspace, 0, "whet explain alone.json --html page.html").out, "add --allow-io");
    assert_true(file_exists("victim"));
}

static void bad_input_has_status_2(void **state)
{
    Workspace *workspace = *state;
    assert_contains(run_expecting(workspace, 2, "whet check config.json").err, "config.json");
    write_file("config.json", "{\"format\": 1, \"entries\": []}");
    assert_contains(run_expecting(workspace, 2, "whet check config.json").err, "has no entries");
    add_entry(workspace->arena, "config.json", sample_entry(workspace->arena, 10));
    assert_contains(run_expecting(workspace, 2, "whet check config.json --function other").err, "it has `scale`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(each_way_to_go_bad_is_found),
        WORKSPACE_TEST(the_arguments_of_tuning_are_found_again),
        WORKSPACE_TEST(a_config_gives_no_consent_to_io),
        WORKSPACE_TEST(bad_input_has_status_2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
