/* Lists the OpenCL devices of every platform, through the ICD loader. */
#include "backends/device.h"

#include <CL/cl.h>
#include <limits.h>
#include <string.h>

/* A GPU's drivers prefer scalars, since its arithmetic has no vectors; but its loads and stores move this much. */
enum { NARROWEST_VECTOR_BYTES = 16 };

enum { LONGEST_NAME = 1024 };

/* A query of cl_nv_device_attribute_query, and the first answer with which PTX has a 16 by 8 product of doubles. */
enum { COMPUTE_CAPABILITY_MAJOR = 0x4000, FIRST_WITH_MATRIX_UNITS = 9 };

static const char *platform_text(Arena *arena, cl_platform_id platform, cl_platform_info name)
{
    char text[LONGEST_NAME] = "";
    clGetPlatformInfo(platform, name, sizeof text - 1, text, NULL);
    return arena_format(arena, "%s", text);
}

static const char *device_text(Arena *arena, cl_device_id device, cl_device_info name)
{
    char text[LONGEST_NAME] = "";
    clGetDeviceInfo(device, name, sizeof text - 1, text, NULL);
    return arena_format(arena, "%s", text);
}

/* Any number or bit field; 0 if the device does not know it. */
static long device_number(cl_device_id device, cl_device_info name)
{
    union {
        cl_ulong wide;
        cl_uint narrow;
    } value = {0};
    size_t bytes = 0;
    if (clGetDeviceInfo(device, name, sizeof value, &value, &bytes) != CL_SUCCESS)
        return 0;
    if (bytes == sizeof value.narrow)
        return value.narrow;
    return value.wide > LONG_MAX ? LONG_MAX : (long)value.wide;
}

static bool has_extension(Arena *arena, cl_device_id device, const char *name)
{
    size_t bytes = 0;
    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes);
    char *names = NEW_ARRAY(arena, char, bytes + 1);
    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, bytes, names, NULL);
    return strstr(names, name);
}

static Device describe(Arena *arena, cl_platform_id platform, cl_device_id id, int index)
{
    const long exact = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    int vector_bytes = (int)device_number(id, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT) * (int)sizeof(cl_float);
    return (Device){
        .kind = DEVICE_OPENCL,
        .index = index,
        .name = device_text(arena, id, CL_DEVICE_NAME),
        .driver = arena_format(arena, "%s %s", platform_text(arena, platform, CL_PLATFORM_NAME),
                               device_text(arena, id, CL_DRIVER_VERSION)),
        .gpu = (device_number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
        .cores = (int)device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .vector_bytes = vector_bytes > NARROWEST_VECTOR_BYTES ? vector_bytes : NARROWEST_VECTOR_BYTES,
        .cache_bytes = {device_number(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)},
        .instructions = "",
        .largest_group = (int)device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .local_bytes = device_number(id, CL_DEVICE_LOCAL_MEM_SIZE),
        .largest_buffer = device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .doubles = device_number(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
        .exact_floats = (device_number(id, CL_DEVICE_SINGLE_FP_CONFIG) & exact) == exact,
        .wide_atomics = has_extension(arena, id, "cl_khr_int64_base_atomics"),
        .matrix_units = device_number(id, COMPUTE_CAPABILITY_MAJOR) >= FIRST_WITH_MATRIX_UNITS,
    };
}

static void add_platform(Arena *arena, cl_platform_id platform, DeviceList *devices)
{
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count) != CL_SUCCESS)
        return;
    cl_device_id *ids = NEW_ARRAY(arena, cl_device_id, count);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids, NULL) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count; i++) {
        Device device = describe(arena, platform, ids[i], devices->count);
        FOR_EACH (earlier, *devices)
            device.namesakes += strcmp(earlier->name, device.name) == 0;
        PUSH(arena, *devices, device);
    }
}

DeviceList opencl_devices(Arena *arena)
{
    DeviceList devices = {0};
    cl_uint count = 0;
    if (clGetPlatformIDs(0, NULL, &count) != CL_SUCCESS)
        return devices;
    cl_platform_id *platforms = NEW_ARRAY(arena, cl_platform_id, count);
    if (clGetPlatformIDs(count, platforms, NULL) != CL_SUCCESS)
        return devices;
    for (cl_uint i = 0; i < count; i++)
        add_platform(arena, platforms[i], &devices);
    return devices;
}
