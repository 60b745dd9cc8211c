#include "backends/device.h"

#include "ast/text.h"

Device mixed_device(Arena *arena, DeviceList members)
{
    Text names = {.arena = arena}, drivers = {.arena = arena};
    FOR_EACH (member, members) {
        text_add(&names, "%s%s", names.length ? " + " : "", member->name);
        text_add(&drivers, "%s%s", drivers.length ? " + " : "", member->driver);
    }
    Device mixed = members.items[0];
    mixed.kind = DEVICE_MIXED;
    mixed.index = members.items[1].index;
    mixed.name = text_string(&names);
    mixed.driver = text_string(&drivers);
    mixed.members = members.items;
    mixed.member_count = members.count;
    return mixed;
}

const char *device_kind_name(const Device *device)
{
    return device->kind == DEVICE_CPU ? "cpu" : device->kind == DEVICE_OPENCL ? "opencl" : "mixed";
}

const char *device_label(Arena *arena, const Device *device)
{
    return device->kind == DEVICE_OPENCL ? arena_format(arena, "opencl:%d", device->index) : device_kind_name(device);
}
