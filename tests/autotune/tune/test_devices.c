/* What --device means on a machine with several devices. */
#include "ast/text.h"
#include "autotune/tune/devices.h"
#include "tests/support/workspace.h"

static Device machine[] = {
    {.kind = DEVICE_CPU, .name = "Host", .driver = ""},
    {.kind = DEVICE_OPENCL, .index = 0, .name = "Host through OpenCL", .driver = "Free"},
    {.kind = DEVICE_OPENCL, .index = 1, .name = "Card", .driver = "Vendor", .gpu = true},
    {.kind = DEVICE_OPENCL, .index = 2, .name = "Card", .driver = "Vendor", .gpu = true},
};

/* The labels of the devices selected among the first `present`; or the error. */
static const char *selected(Arena *arena, int present, const char *name)
{
    const char *error = NULL;
    DeviceList devices = devices_select(arena, (DeviceList){machine, present}, name, &error);
    Text labels = {.arena = arena};
    FOR_EACH (device, devices)
        text_add(&labels, "%s ", device_label(arena, device));
    return devices.count ? text_string(&labels) : error;
}

static void names_select_devices(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    assert_string_equal(selected(arena, 4, "cpu"), "cpu ");
    assert_string_equal(selected(arena, 4, "opencl:2"), "opencl:2 ");
    assert_string_equal(selected(arena, 4, "opencl"), "opencl:1 ");
    assert_string_equal(selected(arena, 2, "opencl"), "opencl:0 ");
    assert_string_equal(selected(arena, 4, "all"), "cpu opencl:0 opencl:1 mixed ");
    assert_string_equal(selected(arena, 2, "mixed"), "mixed ");
    assert_string_equal(selected(arena, 1, "all"), "cpu ");
}

static void a_device_that_is_not_there_gets_the_list(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    assert_contains(selected(arena, 4, "opencl:3"), "opencl:2  Card");
    assert_contains(selected(arena, 1, "opencl"), "No OpenCL driver is installed");
    assert_contains(selected(arena, 1, "mixed"), "No OpenCL driver is installed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(names_select_devices),
        WORKSPACE_TEST(a_device_that_is_not_there_gets_the_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
