/* Configs that are whole, damaged, old or new. */
#include "tests/support/calling.h"
#include "tests/support/untimed_entry.h"

#include <stdio.h>
#include <string.h>

static const char *problem_with(Workspace *workspace, const char *json)
{
    whet_error error = {0};
    write_file("damaged.json", json);
    assert_null(try_open("damaged.json", NULL, (whet_options){0}, &error));
    assert_int_equal(error.status, WHET_BAD_CONFIG);
    return arena_format(workspace->arena, "%s", error.message);
}

static void a_config_loads_from_memory(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena, SAXPY, 100);
    char *json = arena_format(arena, "%sgarbage", read_file(*state, "config.json"));
    assert_false(remove("kernel.c") || remove("config.json"));
    whet_config *config = whet_config_parse(json, strlen(json) - strlen("garbage"), NULL, NULL);
    memset(json, 0, strlen(json));
    assert_string_equal(whet_config_function(config, 0), "saxpy");
    whet_function *saxpy = whet_function_open(config, "saxpy", &(whet_options){.cache = "cache"}, NULL);
    whet_config_free(config);
    float y = 1;
    CALL(saxpy, whet_integer(1), whet_real(2), WHET_ARRAY(&(float){3}, 1), WHET_ARRAY(&y, 1));
    assert_true(y == 7);
    whet_function_free(saxpy);
}

static void damage_is_named_with_its_place(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    add_cpu_entry(arena, SAXPY, 100);
    const char *json = read_file(*state, "config.json");
    assert_contains(problem_with(*state, arena_string(arena, json, 40)), "damaged.json:5:2: not a whet config");
    assert_contains(problem_with(*state, ""), "damaged.json:1:0: not a whet config");
    assert_contains(problem_with(*state, replaced(arena, json, "\"format\": 1", "\"format\": 2")),
                    "damaged.json: has format 2, from a newer whet");
    assert_contains(problem_with(*state, replaced(arena, json, "a * x[i]", "a + x[i]")),
                    "entries[0].text has been edited");
    const char *retyped = replaced(arena, json, "\"int32\"", "\"uint32\"");
    assert_contains(problem_with(*state, retyped), "entries[0].loading has been edited");

    const char *unsealed = replaced(arena, json, "\"seals\"", "\"gone\"");
    assert_contains(problem_with(*state, replaced(arena, unsealed, "\"int32\"", "\"int64\"")),
                    "entries[0].loading.signature[0].element_bytes");
    assert_contains(problem_with(*state, replaced(arena, unsealed, "$0", "$9")),
                    "entries[0]: `saxpy` cannot be loaded: the formula for the length of `x` is damaged");
    assert_contains(problem_with(*state, replaced(arena, unsealed, "\"role\"", "\"default\": \"many\", \"role\"")),
                    "`n` cannot have the default many");

    whet_error error;
    assert_null(whet_config_load("missing.json", &error));
    assert_string_equal(error.message, "missing.json: cannot read: No such file or directory");
    assert_null(whet_config_load(NULL, &error));
    assert_int_equal(error.status, WHET_BAD_ARGUMENT);
}

static const char *mutated(Arena *arena, const char *json, unsigned *seed)
{
    static const char *const VALUES[] = {"null",
                                         "-1",
                                         "9223372036854775807",
                                         "1e308",
                                         "\"\"",
                                         "[]",
                                         "{}",
                                         "true",
                                         "\"? $0 @2 -1 #3\"",
                                         "\"/ 1 0\"",
                                         "\"global\"",
                                         "\"other\"",
                                         "\"mixed\"",
                                         "\"callback\"",
                                         "0",
                                         "{\"latin1\": \"\\u0100\"}"};
    size_t length = strlen(json), at = (size_t)rand_r(seed) % length;
    const char *line_end = json + at + strcspn(json + at, "\n"), *colon = strstr(json + at, "\": ");
    switch (rand_r(seed) % 8) {
    case 0:
        return arena_format(arena, "%.*s%c%s", (int)at, json, 1 + rand_r(seed) % 255, json + at + 1);
    case 1:
        return arena_format(arena, "%.*s%s", (int)(line_end - json), json, line_end + 1 + strcspn(line_end + 1, "\n"));
    default:
        if (!colon || strchr("[{", colon[3]))
            return json;
        line_end = colon + strcspn(colon, "\n");
        return arena_format(arena, "%.*s%s%s", (int)(colon + 3 - json), json, VALUES[rand_r(seed) % COUNT_OF(VALUES)],
                            line_end - (line_end[-1] == ','));
    }
}

/* Nothing is compiled, so the code that runs is the bundle's. It runs with n = 0, which is safe whatever the signature
 * has come to say. WHET_FUZZ_CONFIGS sets how many are tried. */
static void the_loader_survives_random_damage(void **state)
{
    Workspace *workspace = *state;
    add_cpu_entry(workspace->arena, SAXPY, 100);
    run_expecting(workspace, 0, "whet build config.json");
    const char *json = replaced(workspace->arena, read_file(workspace, "config.json"), "\"seals\"", "\"gone\"");
    const char *wanted = getenv("WHET_FUZZ_CONFIGS");
    long count = wanted ? strtol(wanted, NULL, 10) : 1500, refused = 0, called = 0;
    for (unsigned seed = 1; count-- > 0;) {
        Arena *arena = arena_new();
        const char *damaged = mutated(arena, mutated(arena, json, &seed), &seed);
        whet_error error = {0};
        whet_config *config = whet_config_parse(damaged, strlen(damaged), "config.bundle", &error);
        whet_function *saxpy =
            config ? whet_function_open(config, NULL, &(whet_options){.never_compile = true, .cache = "cache"}, &error)
                   : NULL;
        assert_true(saxpy || (error.status != WHET_OK && *error.message));
        whet_selection_free(whet_select_entry(saxpy, NULL, 0, NULL));
        float x[1] = {0};
        refused += !saxpy;
        called += !whet_call(saxpy, ARGUMENTS(whet_integer(0), whet_real(1), WHET_ARRAY(x, 1), WHET_ARRAY(x, 1)), NULL);
        whet_function_free(saxpy);
        whet_config_free(config);
        arena_free(arena);
    }
    assert_true(refused > 100 && called > 100);
}

static void copy_release(Workspace *workspace, const char *release, const char *name)
{
    write_file(name, read_file(workspace, arena_format(workspace->arena, "%s/tests/end_to_end/inputs/%s/%s",
                                                       workspace->repository, release, name)));
}

/* What the entry of each release's `norms` gives, and which it is. */
static const char *run_norms(Workspace *workspace, whet_entries entries)
{
    whet_function *norms = open_or_fail((whet_options){.entries = entries});
    float first[] = {3, 4}, second[] = {6, 8}, *rows[] = {first, second}, out[2] = {0}, total = 0;
    CALL(norms, whet_integer(2), whet_integer(2), WHET_ARRAY(rows, 2), WHET_ARRAY(out, 2), WHET_RESULT(&total));
    assert_true(out[0] == 5 && out[1] == 10 && total == 125);
    const char *choice = selected(workspace, norms, NULL, 0);
    whet_function_free(norms);
    return choice;
}

static void a_config_from_before_libwhet_is_brought_up_to_date(void **state)
{
    Workspace *workspace = *state;
    copy_release(workspace, "release-1", "config.json");
    EntryList before = load_entries(workspace->arena, "config.json");
    const char *json = read_file(workspace, "config.json");
    assert_contains(problem_with(workspace, json), "`whet build` brings it up to date");
    assert_contains(run_expecting(workspace, 1, "whet build config.json").err, "no longer has `norms` as it was tuned");
    assert_string_equal(read_file(workspace, "config.json"), json);

    copy_release(workspace, "release-1", "released.c");
    assert_contains(run_expecting(workspace, 0, "whet build config.json").err, "is brought up to date");
    assert_true(conforms_to_schema(workspace, "config.json"));
    EntryList after = load_entries(workspace->arena, "config.json");
    assert_int_equal(after.count, before.count);
    for (int index = 0; index < before.count && index < after.count; index++)
        assert_string_equal(after.items[index].text, before.items[index].text);
    assert_false(remove("released.c"));
    assert_contains(run_norms(workspace, WHET_ANY_ENTRY), " bundle ");
}

/* The first release with libwhet wrote inputs/release-2, which stays as it is. Its source is not needed. */
static void a_released_config_is_called_on_each_device(void **state)
{
    copy_release(*state, "release-2", "config.json");
    assert_true(conforms_to_schema(*state, "config.json"));
    for (whet_entries entries = WHET_CPU_ENTRIES; entries <= WHET_ORIGINAL_ONLY; entries++) {
        float gain = 3, x[] = {1, 2}, y[2] = {0}, total = 0;
        whet_function *general = open_or_fail((whet_options){.entries = entries});
        whet_function *scaled =
            BIND(general, whet_named("gain", WHET_ARRAY(&gain, 1)), whet_named("x", WHET_ARRAY(x, 2)));
        CALL(scaled, whet_integer(2), whet_named("y", WHET_ARRAY(y, 2)), WHET_RESULT(&total));
        assert_true(y[0] == 3.5 && y[1] == 6.5 && total == 10 && !whet_function_fallbacks(scaled));
#ifdef __x86_64__
        if (entries == WHET_OPENCL_ENTRIES)
            assert_contains(selected(*state, scaled, NULL, 0), "opencl 1 ");
#endif
        whet_function_free(general), whet_function_free(scaled);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_config_loads_from_memory),
        WORKSPACE_TEST(damage_is_named_with_its_place),
        WORKSPACE_TEST(the_loader_survives_random_damage),
        WORKSPACE_TEST(a_config_from_before_libwhet_is_brought_up_to_date),
        WORKSPACE_TEST(a_released_config_is_called_on_each_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
