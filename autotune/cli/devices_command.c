/* `whet devices`: what --device can name, and the facts that defaults are drawn from. */
#include "autotune/cli/command.h"
#include "autotune/record/json.h"
#include "autotune/tune/devices.h"

#include <stdio.h>

enum { OPTION_JSON };

static const Option options[] = {
    [OPTION_JSON] = {"--json", NULL, "write JSON, for scripts", false},
};

static json_t *device_to_json(Arena *arena, const Device *device)
{
    const long *caches = device->cache_bytes;
    json_t *object = json_pack("{s:s, s:s, s:o, s:b, s:i, s:i, s:[I, I, I]}", "device", device_label(arena, device),
                               "kind", device_kind_name(device), "name", json_from_text(device->name), "gpu",
                               device->gpu, "cores", device->cores, "vector_bytes", device->vector_bytes, "cache_bytes",
                               (json_int_t)caches[0], (json_int_t)caches[1], (json_int_t)caches[2]);
    json_t *more =
        device->kind == DEVICE_CPU
            ? json_pack("{s:s}", "instructions", device->instructions)
            : json_pack("{s:o, s:i, s:I, s:I, s:b, s:b}", "driver", json_from_text(device->driver), "largest_group",
                        device->largest_group, "local_bytes", (json_int_t)device->local_bytes, "largest_buffer",
                        (json_int_t)device->largest_buffer, "doubles", device->doubles, "exact_floats",
                        device->exact_floats);
    json_object_update_new(object, more);
    return object;
}

static void print_device(Arena *arena, const Device *device)
{
    printf("%-9s %s\n%9s ", device_label(arena, device), device->name, "");
    if (device->kind == DEVICE_OPENCL) {
        printf("%s\n%9s %s%d compute units, groups of up to %d, %ld KiB of local memory, %s doubles\n", device->driver,
               "", device->gpu ? "GPU, " : "", device->cores, device->largest_group, device->local_bytes >> 10,
               device->doubles ? "with" : "no");
        return;
    }
    printf("%d thread%s, %d-bit vectors", device->cores, device->cores == 1 ? "" : "s", 8 * device->vector_bytes);
    for (int level = 0; level < COUNT_OF(device->cache_bytes); level++)
        if (device->cache_bytes[level])
            printf(", L%d %ld KiB", level + 1, device->cache_bytes[level] >> 10);
    putchar('\n');
}

static Status run(Arena *arena, const CommandLine *line)
{
    const char *warning = NULL;
    DeviceList devices = devices_present(arena, &warning);
    if (warning)
        complain(warning);
    if (!option_given(line, OPTION_JSON)) {
        FOR_EACH (device, devices)
            print_device(arena, device);
        return STATUS_DONE;
    }
    json_t *list = json_array();
    FOR_EACH (device, devices)
        json_array_append_new(list, device_to_json(arena, device));
    puts(json_print(arena, list, JSON_INDENT(2)));
    json_decref(list);
    return STATUS_DONE;
}

const Command devices_command = {
    "devices", "Lists the CPU and the OpenCL devices.", {NULL, options, COUNT_OF(options), false}, run};
