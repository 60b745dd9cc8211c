/* Energy counters, with files in the place of RAPL's and a small library in the place of NVML. */
#include "autotune/measure/meter.h"
#include "tests/support/workspace.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>

static void set_zone(Arena *arena, const char *zone, const char *name, const char *microjoules)
{
    const char *folder = arena_format(arena, "intel-rapl:%s", zone);
    mkdir(folder, 0777);
    write_file(arena_format(arena, "%s/name", folder), name);
    write_file(arena_format(arena, "%s/energy_uj", folder), microjoules);
    write_file(arena_format(arena, "%s/max_energy_range_uj", folder), "100000000\n");
}

static Meter *open_for(Arena *arena, Device device, bool needs_host, const char **error)
{
    setenv("WHET_POWERCAP", ".", true);
    return meter_open(arena, (DeviceList){&device, 1}, needs_host, error);
}

static void packages_and_memory_count_once_and_may_wrap(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    set_zone(arena, "0", "package-0\n", "90000000\n");
    set_zone(arena, "0:0", "core\n", "0\n");
    set_zone(arena, "0:1", "dram\n", "0\n");
    const char *error = NULL;
    Meter *meter = open_for(arena, (Device){.kind = DEVICE_CPU}, true, &error);
    meter_begin(meter, 10);
    set_zone(arena, "0", "package-0\n", "30000000\n");
    set_zone(arena, "0:0", "core\n", "30000000\n");
    assert_true(meter_end(meter, 12) == 0); /* the memory's has not moved */
    set_zone(arena, "0:1", "dram\n", "8000000\n");
    assert_float_equal(meter_end(meter, 12), 20 + 4, 1e-6);
    meter_close(meter);
}

static void a_processor_without_a_counter_is_refused(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    const char *error = NULL;
    assert_null(open_for(arena, (Device){.kind = DEVICE_CPU}, true, &error));
    assert_contains(error, "the processor has no energy counter: . has no RAPL zone");
    set_zone(arena, "0", "package-0\n", "");
    assert_null(open_for(arena, (Device){.kind = DEVICE_OPENCL}, false, &error));
    assert_contains(error, "cannot read ./intel-rapl:0/energy_uj");
}

/* Its counter moves by 30 J at every third reading. */
static const char NVML[] =
    "#include <string.h>\nstatic unsigned long long readings;\n"
    "int nvmlInit_v2(void) { return 0; }\nint nvmlShutdown(void) { return 0; }\n"
    "const char *nvmlErrorString(int status) { return \"Not Supported\"; }\n"
    "int nvmlDeviceGetCount_v2(unsigned *count) { *count = 2; return 0; }\n"
    "int nvmlDeviceGetHandleByIndex_v2(unsigned index, char **card) { *card = index ? \"New\" : \"Old\"; return 0; }\n"
    "int nvmlDeviceGetName(char *card, char *name, unsigned bytes) { strcpy(name, card); return 0; }\n"
    "int nvmlDeviceGetTotalEnergyConsumption(char *card, unsigned long long *millijoules)\n"
    "{ *millijoules = readings++ / 3 * 30000; return *card == 'O' ? 3 : 0; }\n";

static void a_cards_power_is_taken_between_its_counters_moves(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    write_file("nvml.c", NVML);
    run_expecting(workspace, 0, "gcc -shared -fPIC -Wl,-soname,libnvidia-ml.so.1 nvml.c -o nvml.so");
    assert_non_null(dlopen("./nvml.so", RTLD_NOW)); /* whoever asks for that name now gets this */

    const char *error = NULL;
    Device card = {.kind = DEVICE_OPENCL, .gpu = true, .name = "Old"};
    assert_null(open_for(arena, card, false, &error));
    assert_contains(error, "opencl:0 (Old) has no energy counter: NVML says: Not Supported");
    card.name = "Other";
    assert_null(open_for(arena, card, false, &error));
    assert_contains(error, "NVML lists no card of that name");

    card.name = "New";
    assert_null(open_for(arena, card, true, &error));
    Meter *meter = open_for(arena, card, false, &error);
    assert_false(meter_covers_host(meter));
    meter_begin(meter, 0);
    for (int poll = 1; poll < 10; poll++)
        meter_poll(meter, 0.1 * poll);
    assert_float_equal(meter_end(meter, 1), 100, 1e-4);
    meter_close(meter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORKSPACE_TEST(packages_and_memory_count_once_and_may_wrap),
                                       WORKSPACE_TEST(a_processor_without_a_counter_is_refused),
                                       WORKSPACE_TEST(a_cards_power_is_taken_between_its_counters_moves)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
