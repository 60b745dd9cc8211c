/* OpenCL's drivers are asked in a child. They start threads and take over signals, which would harm a process that
 * forks and handles Ctrl-C, and a broken one must not stop tuning on the CPU. */
#include "autotune/tune/devices.h"

#include "autotune/tune/child.h"

#include <string.h>

enum { DRIVER_SECONDS = 60 };

static void ask_drivers(Arena *arena, void *devices)
{
    *(DeviceList *)devices = opencl_devices(arena);
}

static void carry_devices(Wire *wire, void *data)
{
    DeviceList *devices = data;
    WIRE_LIST(wire, *devices);
    FOR_EACH (device, *devices) {
        wire_string(wire, &device->name);
        wire_string(wire, &device->driver);
        wire_string(wire, &device->instructions);
    }
}

DeviceList devices_present(Arena *arena, const char **warning)
{
    DeviceList present = {0}, opencl = {0};
    PUSH(arena, present, cpu_device(arena));
    ChildTask task = {.work = ask_drivers, .carry = carry_devices, .data = &opencl, .seconds = DRIVER_SECONDS};
    const char *cause = NULL;
    bool listed = child_run(arena, &task, &cause) == CHILD_DONE;
    *warning = listed ? NULL : arena_format(arena, "an OpenCL driver failed while listing its devices (%s)", cause);
    FOR_EACH (device, opencl)
        PUSH(arena, present, *device);
    return present;
}

/* A config has one entry for each model, so a second card of the same model would only replace the first's. */
static bool has_model(DeviceList devices, const Device *device)
{
    FOR_EACH (other, devices)
        if (other->kind == device->kind && !strcmp(other->name, device->name))
            return true;
    return false;
}

static const Device *default_opencl_device(DeviceList present)
{
    const Device *found = NULL;
    FOR_EACH (device, present)
        if (device->kind == DEVICE_OPENCL && (!found || (device->gpu && !found->gpu)))
            found = device;
    return found;
}

DeviceList devices_select(Arena *arena, DeviceList present, const char *name, const char **error)
{
    const Device *bare = strcmp(name, "opencl") != 0 ? NULL : default_opencl_device(present);
    DeviceList selected = {0};
    Text message = {.arena = arena};
    text_add(&message, "--device %s: there is no such device; there are", name);
    FOR_EACH (device, present) {
        const char *label = device_label(arena, device);
        if (device == bare || !strcmp(name, label) || (!strcmp(name, "all") && !has_model(selected, device)))
            PUSH(arena, selected, *device);
        text_add(&message, "\n    %-9s %s", label, device->name);
    }
    if (default_opencl_device(present) && (!strcmp(name, "all") || !strcmp(name, "mixed")))
        PUSH(arena, selected, mixed_device(arena, present));
    if (!default_opencl_device(present))
        text_add(&message,
                 "\nNo OpenCL driver is installed. The package pocl-opencl-icd has one that runs on the CPU.");
    if (!selected.count)
        *error = text_string(&message);
    return selected;
}
