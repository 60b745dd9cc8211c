/* Which entry a call runs, and why. */
#include "tests/support/calling.h"
#include "tests/support/device_run.h"
#include "tests/support/queues.h"
#include "tests/support/untimed_entry.h"

static const char *at_size(Workspace *workspace, whet_function *function, long n)
{
    return selected(workspace, function, ARGUMENTS(whet_integer(n)));
}

static const char *first_choice(Workspace *workspace, whet_options options)
{
    whet_function *function = open_or_fail(options);
    const char *choice = at_size(workspace, function, 1000);
    float x[] = {1, 2}, y[] = {10, 20};
    CALL(function, whet_integer(2), whet_real(3), WHET_ARRAY(x, 2), WHET_ARRAY(y, 2));
    assert_true(y[0] == 13 && y[1] == 26);
    whet_function_free(function);
    return choice;
}

static Entry cpu_entry(Arena *arena)
{
    return untimed_entry(arena, SAXPY, cpu_device(arena), 1000);
}

static void add_at(Arena *arena, Entry entry, long n)
{
    entry.sizes.items = arena_copy(arena, &(Size){"n", n}, sizeof(Size));
    add_entry(arena, "config.json", entry);
}

static void the_nearest_size_is_taken_by_ratio(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry entry = cpu_entry(arena);
    add_at(arena, entry, 100), add_at(arena, entry, 1000000), add_at(arena, entry, 10000);
    whet_function *saxpy = open_or_fail((whet_options){0});
    assert_contains(at_size(*state, saxpy, -5), "cpu 0 ");
    assert_contains(at_size(*state, saxpy, 999), "; it is the nearest in size, at n=100.");
    assert_contains(at_size(*state, saxpy, 1001), "cpu 2 ");
    assert_contains(at_size(*state, saxpy, 10000), "which is here; it is the fastest at n=10000.");
    assert_contains(at_size(*state, saxpy, 2000000000), "cpu 1 ");
    assert_contains(selected(*state, saxpy, NULL, 0), "cpu 2 "); /* the latest */
    whet_function_free(saxpy);
}

static void this_model_comes_first_and_then_the_closest_that_can_run(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry own = cpu_entry(arena), other = own;
    other.device.name = "A later CPU";
    other.device.instructions = "avx2,avx1024";
    add_at(arena, other, 1000);
    const char *choice = first_choice(*state, (whet_options){0});
#ifdef __x86_64__
    assert_contains(choice, "original -1 compiler : The original runs, since no entry can.\n"
                            "entries[0]: this processor lacks avx");
#endif
    other.device.name = "An earlier CPU";
    other.device.instructions = "";
    other.seconds /= 10;
    add_at(arena, other, 1000);
    assert_contains(first_choice(*state, (whet_options){0}),
                    "entries[1] was tuned on An earlier CPU, and is the closest that can run here");
    add_at(arena, own, 7);
    assert_contains(first_choice(*state, (whet_options){0}), "cpu 2 ");
    assert_contains(first_choice(*state, (whet_options){.entries = WHET_ORIGINAL_ONLY}), "the options ask for it");
}

static void entries_on_other_terms_than_the_latest_are_passed_over(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry latest = cpu_entry(arena), edited = latest, loose = latest;
    edited.hash = "another";
    loose.tolerance = 1e-3;
    add_at(arena, edited, 1000), add_at(arena, loose, 1001), add_at(arena, latest, 5);
    const char *choice = first_choice(*state, (whet_options){0});
    assert_contains(choice, "cpu 2 ");
    assert_contains(choice, "\nentries[0]: it is for another version of the function");
    assert_contains(choice, "\nentries[1]: it was tuned with another --math, --tolerance");
}

static void an_entry_from_another_architecture_does_not_run(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry entry = cpu_entry(arena);
    Loading loading = *entry.loading;
    loading.architecture = "pdp11";
    entry.loading = &loading;
    add_at(arena, entry, 1000);
    assert_contains(first_choice(*state, (whet_options){0}), "no entry can.\nentries[0]: it was tuned on pdp11");
}

static void an_entry_that_does_not_build_gives_way(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry broken = cpu_entry(arena);
    broken.text = "#error no good\n";
    add_at(arena, broken, 1000);
    const char *choice = first_choice(*state, (whet_options){0});
    assert_contains(choice, "original -1 ");
    assert_contains(choice, "entries[0]: `gcc` failed: kernel.c:");

    whet_error error;
    assert_null(try_open("config.json", NULL, (whet_options){.compiler = "no-such-cc"}, &error));
    assert_int_equal(error.status, WHET_NO_CODE);
    assert_contains(error.message, "\nthe original: cannot run `no-such-cc`: No such file or directory");
}

static void devices_compete_by_time_and_buffers_go_to_opencl(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry cpu = cpu_entry(arena), opencl = untimed_entry(arena, SAXPY, test_device(arena), 1000);
    add_at(arena, cpu, 1000);
    opencl.seconds = 2 * cpu.seconds;
    add_at(arena, opencl, 1000);
    assert_contains(first_choice(*state, (whet_options){0}), "cpu 0 ");
    assert_contains(first_choice(*state, (whet_options){.entries = WHET_OPENCL_ENTRIES}), "opencl 1 ");

    Queue queue = queue_open(0);
    whet_function *saxpy = open_or_fail((whet_options){.queue = queue.queue});
    cl_mem y = counting_buffer(arena, queue, 4, 0);
    const whet_selection *selection =
        whet_select_entry(saxpy, ARGUMENTS(whet_named("y", whet_buffer(WHET_FLOAT, y, 0, 4))), NULL);
    assert_contains(selection->kernels, "\nkernel void ");
    assert_lacks(selection->kernels, "\\n");
    assert_contains(selection->source, opencl.text);
    assert_string_equal(selection->sizes, "n=1000");
    whet_function_free(saxpy);
    assert_string_equal(selection->device, opencl.device.name);
    whet_selection_free(selection);
    clReleaseMemObject(y);
    queue_close(queue);

    opencl.seconds = cpu.seconds / 2;
    add_at(arena, opencl, 1000);
    assert_contains(first_choice(*state, (whet_options){0}), "opencl 1 ");
    assert_contains(first_choice(*state, (whet_options){.entries = WHET_CPU_ENTRIES}), "the options leave it out");
    opencl.data = "device"; /* so its time has no copies in it */
    add_at(arena, opencl, 1000);
    assert_contains(first_choice(*state, (whet_options){0}), "cpu 0 ");
}

static void a_mix_runs_only_where_all_its_devices_are(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Device members[] = {cpu_device(arena), test_device(arena)};
    const char *source = "void saxpy(int n, float a, const float *x, float *y) {\n"
                         "    for (int i = 0; i < n; i++) y[i] += a * x[i];\n"
                         "    for (int i = 2; i < n; i++) y[i] += x[n - i];\n}\n";
    Entry mixed = untimed_entry(arena, source, mixed_device(arena, (DeviceList){members, 2}), 1000), elsewhere = mixed;
    elsewhere.device.name = arena_format(arena, "%s + A GPU", members[0].name);
    add_at(arena, elsewhere, 1000);
    assert_contains(first_choice(*state, (whet_options){0}), "entries[0]: not all of its devices are here");
    add_at(arena, mixed, 1000);
    assert_contains(first_choice(*state, (whet_options){0}), "mixed 1 ");
}

static void static_variables_stay_in_one_entry(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    const char *source =
        "int f(int n, float *x) { static int calls; for (int i = 0; i < n; i++) x[i]++; return ++calls; }";
    add_cpu_entry(arena, source, 1), add_cpu_entry(arena, source, 1000);
    whet_function *f = open_or_fail((whet_options){0});
    float x[1000] = {0};
    int calls = 0;
    CALL(f, whet_integer(1), WHET_ARRAY(x, 1000));
    CALL(f, whet_integer(1000), WHET_ARRAY(x, 1000), WHET_RESULT(&calls));
    assert_int_equal(calls, 2);
    assert_contains(at_size(*state, f, 1000), "holds the function's static variables");
    whet_function_free(f);
}

static void functions_are_taken_by_name(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    Entry entry = cpu_entry(arena);
    add_entry(arena, "config.json", entry);
    entry.source = "other/kernel.c";
    add_entry(arena, "config.json", entry);
    add_cpu_entry(arena, "_Thread_local int seed;\nvoid g(int n, int *x) { for (int i = 0; i < n; i++) x[i] = seed; }",
                  9);

    static const char *const NAMES[][2] = {{NULL, "name the function; it has kernel.c:saxpy, other/kernel.c:saxpy, g"},
                                           {"h", "there is no function `h`"},
                                           {"saxpy", "several files have a `saxpy`"},
                                           {"g", "entries[2]: `g` cannot be loaded: line "}};
    whet_error error;
    for (int index = 0; index < COUNT_OF(NAMES); index++) {
        assert_null(try_open("config.json", NAMES[index][0], (whet_options){0}, &error));
        assert_int_equal(error.status, WHET_BAD_CONFIG);
        assert_contains(error.message, NAMES[index][1]);
    }
    whet_config *config = whet_config_load("config.json", NULL);
    for (size_t index = 0; index < 2; index++) {
        whet_function *saxpy = try_open("config.json", whet_config_function(config, index), (whet_options){0}, &error);
        assert_contains(at_size(*state, saxpy, 1), arena_format(arena, "cpu %zu ", index));
        whet_function_free(saxpy);
    }
    assert_null(whet_config_function(config, 3));
    whet_config_free(config);
}

static void options_from_a_later_header_are_taken_if_they_are_unset(void **state)
{
    add_cpu_entry(((Workspace *)*state)->arena, SAXPY, 10);
    struct {
        whet_options known;
        long later;
    } options = {{.cache = "cache"}, 1};
    whet_error error;
    whet_config *config = whet_config_load("config.json", NULL);
    assert_null(whet_function_open_sized(config, NULL, &options.known, sizeof options, &error));
    assert_contains(error.message, "an option is set that libwhet");
    options.later = 0;
    whet_function *saxpy = whet_function_open_sized(config, NULL, &options.known, sizeof options, &error);
    assert_non_null(saxpy);
    whet_function_free(saxpy);
    whet_config_free(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(the_nearest_size_is_taken_by_ratio),
        WORKSPACE_TEST(this_model_comes_first_and_then_the_closest_that_can_run),
        WORKSPACE_TEST(entries_on_other_terms_than_the_latest_are_passed_over),
        WORKSPACE_TEST(an_entry_from_another_architecture_does_not_run),
        WORKSPACE_TEST(an_entry_that_does_not_build_gives_way),
        WORKSPACE_TEST(devices_compete_by_time_and_buffers_go_to_opencl),
        WORKSPACE_TEST(a_mix_runs_only_where_all_its_devices_are),
        WORKSPACE_TEST(static_variables_stay_in_one_entry),
        WORKSPACE_TEST(functions_are_taken_by_name),
        WORKSPACE_TEST(options_from_a_later_header_are_taken_if_they_are_unset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
