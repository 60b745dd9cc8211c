/* Finds an entry's device and compiler. */
#include "autotune/report/machine.h"

#include "autotune/tune/devices.h"

#include <stdlib.h>
#include <string.h>

/* The first of the comma-separated `wanted` that is not among those `offered`; or NULL. */
static const char *lacking_instruction(Arena *arena, const char *wanted, const char *offered)
{
    for (size_t length = 0; *wanted; wanted += length + (wanted[length] != 0)) {
        length = strcspn(wanted, ",");
        if (!strstr(arena_format(arena, ",%s,", offered), arena_format(arena, ",%.*s,", (int)length, wanted)))
            return arena_string(arena, wanted, length);
    }
    return NULL;
}

static DeviceList devices_of_kind(Machine *machine, const char *kind)
{
    Arena *arena = machine->arena;
    DeviceList found = {0};
    if (!strcmp(kind, "cpu")) {
        PUSH(arena, found, cpu_device(arena));
        return found;
    }
    if (!machine->devices.count)
        machine->devices = devices_present(arena, &machine->driver_fault);
    FOR_EACH (device, machine->devices)
        if (!strcmp(device_kind_name(device), kind))
            PUSH(arena, found, *device);
    if (!strcmp(kind, "mixed") && machine->devices.count > 1)
        PUSH(arena, found, mixed_device(arena, machine->devices));
    return found;
}

const Device *machine_device(Machine *machine, const Entry *entry, const char **absence)
{
    Arena *arena = machine->arena;
    DeviceList devices = devices_of_kind(machine, entry->device.kind);
    *absence = arena_format(arena, "%s is not here", entry->device.name);
    if (machine->driver_fault && strcmp(entry->device.kind, "cpu") != 0)
        *absence = machine->driver_fault;
    FOR_EACH (device, devices) {
        if (device->kind != DEVICE_CPU && strcmp(device->name, entry->device.name) != 0)
            continue;
        const char *lacking = lacking_instruction(arena, entry->device.instructions, device->instructions);
        if (!lacking)
            return device;
        *absence = arena_format(arena, "it needs %s, which this processor lacks", lacking);
    }
    return NULL;
}

bool is_tuned_for(const Entry *entry, const Device *device)
{
    return !strcmp(entry->device.kind, device_kind_name(device)) && !strcmp(entry->device.name, device->name) &&
           !strcmp(entry->device.instructions, device->instructions);
}

bool machine_compiler(Arena *arena, const Machine *machine, const Entry *entry, Toolchain *toolchain,
                      const char **error)
{
    const Amendments *given = &machine->amendments;
    /* The record has no folders, and $CC may supply them. */
    if (!given->compiler && entry->cc && getenv("CC") &&
        toolchain_find(arena, NULL, entry->flags, (StringList){0}, toolchain, error) &&
        !strcmp(toolchain->command, entry->cc))
        return true;
    return toolchain_find(arena, given->compiler ? given->compiler : entry->cc, entry->flags, (StringList){0},
                          toolchain, error);
}

SpecializerList machine_specializers(Arena *arena, const Machine *machine, const Entry *entry)
{
    SpecializerList shapers = {0};
    FOR_EACH (specializer, machine->amendments.loaded)
        if (origins_find(entry->specializers, (*specializer)->name))
            PUSH(arena, shapers, *specializer);
    return shapers;
}
