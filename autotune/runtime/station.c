#include "autotune/runtime/station.h"

#include "autotune/runtime/pool.h"

#include <stdio.h>
#include <string.h>

enum { MOST_DEVICES = 64, NO_LIBRARY = 1 };

typedef struct {
    cl_device_id items[MOST_DEVICES];
    cl_uint count;
} Devices;

static Devices all_devices(const OpenCL *cl)
{
    Devices devices = {0};
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint platform_count = 0;
    if (cl->GetPlatformIDs(MOST_DEVICES, platforms, &platform_count) != CL_SUCCESS)
        return devices;
    for (cl_uint index = 0; index < platform_count && index < MOST_DEVICES; index++) {
        cl_uint room = MOST_DEVICES - devices.count, found = 0;
        if (room && cl->GetDeviceIDs(platforms[index], CL_DEVICE_TYPE_ALL, room, devices.items + devices.count,
                                     &found) == CL_SUCCESS)
            devices.count += found < room ? found : room;
    }
    return devices;
}

static bool is_named(const OpenCL *cl, cl_device_id device, const char *name, size_t length)
{
    char own[DEVICE_NAME_BYTES] = "";
    cl->GetDeviceInfo(device, CL_DEVICE_NAME, sizeof own - 1, own, NULL);
    return strlen(own) == length && !strncmp(own, name, length);
}

static bool is_gpu(const OpenCL *cl, cl_device_id device)
{
    cl_device_type type = 0;
    cl->GetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & CL_DEVICE_TYPE_GPU;
}

static cl_int settle_in(Station *station, cl_context context)
{
    const OpenCL *cl = &station->cl;
    cl_int status = cl->RetainContext(context);
    if (status != CL_SUCCESS)
        return status;
    station->context = context;
    station->gpu = is_gpu(cl, station->device);
    cl->GetDeviceInfo(station->device, CL_DEVICE_NAME, sizeof station->name - 1, station->name, NULL);
    station->side = cl->CreateCommandQueue(context, station->device, CL_QUEUE_PROFILING_ENABLE, &status);
    return status;
}

static cl_int adopt_context(Station *station, cl_context context)
{
    const OpenCL *cl = &station->cl;
    Devices devices = {0};
    cl_int status = cl->GetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices.items, (void *)devices.items, NULL);
    station->device = devices.items[0];
    if (status == CL_SUCCESS && (status = settle_in(station, context)) == CL_SUCCESS)
        station->queue = cl->CreateCommandQueue(context, station->device, CL_QUEUE_PROFILING_ENABLE, &status);
    station->in_order = station->direct = true;
    return status;
}

cl_int station_adopt(Station *station, const whet_options *options)
{
    const OpenCL *cl = &station->cl;
    cl_command_queue queue = options->queue;
    if (!opencl_load(&station->cl))
        return NO_LIBRARY;
    if (!queue)
        return adopt_context(station, options->context);

    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    cl_int status = cl->GetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
    if (status == CL_SUCCESS)
        status = cl->GetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&station->device, NULL);
    if (status == CL_SUCCESS)
        status = cl->GetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (status == CL_SUCCESS && options->context && options->context != context)
        status = CL_INVALID_CONTEXT;
    if (status != CL_SUCCESS || (status = cl->RetainCommandQueue(queue)) != CL_SUCCESS)
        return status;
    station->queue = queue;
    station->in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    station->direct = station->in_order && (!options->on_kernel || (properties & CL_QUEUE_PROFILING_ENABLE));
    return settle_in(station, context);
}

static cl_device_id best_device(const OpenCL *cl, StringList wanted)
{
    Devices devices = all_devices(cl);
    FOR_EACH (name, wanted)
        for (cl_uint index = 0; index < devices.count; index++)
            if (is_named(cl, devices.items[index], *name, strlen(*name)))
                return devices.items[index];
    for (cl_uint index = 0; index < devices.count; index++)
        if (is_gpu(cl, devices.items[index]))
            return devices.items[index];
    return devices.items[0];
}

cl_int station_find(Station *station, StringList wanted, whet_pool *pool)
{
    if (!opencl_load(&station->cl))
        return NO_LIBRARY;
    cl_int status = CL_DEVICE_NOT_FOUND;
    station->device = best_device(&station->cl, wanted);
    cl_context context = station->device ? pool_context(pool, &station->cl, station->device, &status) : NULL;
    return context ? settle_in(station, context) : status;
}

bool station_sees(const Station *station, const char *names)
{
    Devices devices = all_devices(&station->cl);
    for (;;) {
        const char *next = strstr(names, " + ");
        bool found = false;
        for (cl_uint index = 0; index < devices.count; index++)
            found |= is_named(&station->cl, devices.items[index], names, next ? (size_t)(next - names) : strlen(names));
        if (!found || !next)
            return found;
        names = next + strlen(" + ");
    }
}

const char *station_problem(cl_int status, char buffer[static 32])
{
    (void)snprintf(buffer, 32, "OpenCL error %d", status);
    return status == NO_LIBRARY            ? "libOpenCL.so.1 cannot be loaded"
           : status == CL_DEVICE_NOT_FOUND ? "there is no OpenCL device"
           : status == CL_INVALID_CONTEXT  ? "the context is not valid, or is not the queue's"
                                           : buffer;
}

void station_close(Station *station)
{
    if (station->side)
        station->cl.ReleaseCommandQueue(station->side);
    if (station->queue)
        station->cl.ReleaseCommandQueue(station->queue);
    if (station->context)
        station->cl.ReleaseContext(station->context);
}
