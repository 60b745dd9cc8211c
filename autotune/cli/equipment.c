#include "autotune/cli/equipment.h"

#include "autotune/cli/ranks.h"
#include "autotune/cli/scripting.h"
#include "autotune/tune/devices.h"

#include <string.h>

bool find_devices(Arena *arena, TuneSettings *settings, const char **error)
{
    if (settings->request.crew)
        return find_crew_devices(arena, settings, error) && !(*error = keep_scripted_devices(arena, settings));
    DeviceList present = {0};
    const char *warning = NULL;
    if (!strcmp(settings->device, "cpu"))
        PUSH(arena, present, cpu_device(arena));
    else
        present = devices_present(arena, &warning);
    if (warning)
        complain(warning);
    settings->request.devices = devices_select(arena, present, settings->device, error);
    /* Resident arrays lie on one device, and pins name the choices of one. */
    DeviceList *devices = &settings->request.devices;
    if (devices->count > 1 && (settings->request.device_data || settings->request.pins.count))
        devices->count -= devices->items[devices->count - 1].kind == DEVICE_MIXED;
    return devices->count > 0 && !(*error = keep_scripted_devices(arena, settings));
}

bool find_meter(Arena *arena, TuneRequest *request, const char **error)
{
    if (request->goal.objective != OBJECTIVE_ENERGY)
        return true;
    if (!(request->meter = meter_open(arena, request->devices, !request->forced, error)))
        *error = arena_format(arena, "--objective energy: %s", *error);
    return request->meter != NULL;
}
