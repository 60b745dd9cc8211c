/* A binary is filed under its source, its options, and the device's model and driver. Drivers may crash on one that is
 * damaged, so the cache's seal matters here as much as for host code. */
#include "autotune/runtime/programs.h"

#include "autotune/record/digest.h"
#include "autotune/runtime/cache.h"
#include "autotune/runtime/failure.h"

#include <string.h>

typedef struct {
    const OpenCL *cl;
    const char *cache;
    const ProgramRequest *request;
    cl_program program;
} Build;

static const char *name_in_cache(Arena *arena, const OpenCL *cl, const ProgramRequest *request)
{
    static const cl_device_info FACTS[] = {CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_VERSION, CL_DRIVER_VERSION};
    char facts[COUNT_OF(FACTS) + 1][512] = {0};
    cl_platform_id platform = NULL;
    for (int index = 0; index < COUNT_OF(FACTS); index++)
        cl->GetDeviceInfo(request->device, FACTS[index], sizeof *facts, facts[index], NULL);
    cl->GetDeviceInfo(request->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL);
    cl->GetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof *facts, facts[COUNT_OF(FACTS)], NULL);

    unsigned long source = hash_more(HASH_START, request->options, strlen(request->options) + 1);
    for (unsigned line = 0; line < request->line_count; line++)
        source = hash_more(source, request->lines[line], strlen(request->lines[line]));
    return arena_format(arena, "kernels-%016lx-%s.bin", source, digest_of(arena, facts, sizeof facts));
}

/* Takes the program over, and keeps it if it builds. */
static bool finish(Build *build, cl_program program)
{
    const ProgramRequest *request = build->request;
    if (program && build->cl->BuildProgram(program, 1, &request->device, request->options, NULL, NULL) == CL_SUCCESS)
        build->program = program;
    else if (program)
        build->cl->ReleaseProgram(program);
    return build->program != NULL;
}

/* A program has a binary for each device of its context, of which only one was built. */
static bool read_binary(Arena *arena, const Build *build, Image *image)
{
    const OpenCL *cl = build->cl;
    cl_uint count = 0;
    cl->GetProgramInfo(build->program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL);
    cl_device_id *devices = NEW_ARRAY(arena, cl_device_id, count);
    size_t *lengths = NEW_ARRAY(arena, size_t, count);
    char **binaries = NEW_ARRAY(arena, char *, count);
    if (cl->GetProgramInfo(build->program, CL_PROGRAM_DEVICES, count * sizeof(cl_device_id), (void *)devices, NULL) ||
        cl->GetProgramInfo(build->program, CL_PROGRAM_BINARY_SIZES, count * sizeof *lengths, lengths, NULL))
        return false;
    *image = (Image){0};
    for (cl_uint index = 0; index < count; index++) {
        binaries[index] = arena_allocate(arena, lengths[index] + 1);
        if (devices[index] == build->request->device)
            *image = (Image){binaries[index], lengths[index]};
    }
    return image->length &&
           !cl->GetProgramInfo(build->program, CL_PROGRAM_BINARIES, count * sizeof *binaries, (void *)binaries, NULL);
}

static whet_status run(Arena *arena, void *data, whet_error *error)
{
    (void)error;
    Build *build = data;
    const OpenCL *cl = build->cl;
    const ProgramRequest *request = build->request;
    const char *name = name_in_cache(arena, cl, request);
    Image image;
    if (cache_fetch(arena, build->cache, name, &image) &&
        finish(build, cl->CreateProgramWithBinary(request->context, 1, &request->device, &image.length,
                                                  (const unsigned char **)&image.bytes, NULL, NULL)))
        return WHET_OK;
    if (finish(build, cl->CreateProgramWithSource(request->context, request->line_count, (const char **)request->lines,
                                                  NULL, NULL)) &&
        build->cache && read_binary(arena, build, &image))
        cache_store(arena, build->cache, name, image);
    return WHET_OK;
}

cl_program build_program(const OpenCL *cl, const char *cache, const ProgramRequest *request)
{
    Build build = {cl, cache, request, NULL};
    attempt_alone(run, &build, NULL);
    return build.program;
}
