/* The variant is built as a shared object, together with its original, and loaded into the test. */
#include "tests/support/device_run.h"

#include "autotune/measure/process.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

Device test_device(Arena *arena)
{
    DeviceList devices = opencl_devices(arena);
    if (!devices.count) {
        fail_msg("there is no OpenCL device: install pocl-opencl-icd");
        return (Device){0};
    }
    FOR_EACH (device, devices)
        if (!device->gpu)
            return *device;
    return devices.items[0];
}

static void *build_library(Arena *arena, const char *code)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = arena_format(arena, "%s/device-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(folder));
    const char *path = arena_format(arena, "%s/variant.c", folder),
               *built = arena_format(arena, "%s/variant.so", folder);
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(code, file) >= 0 && fclose(file) == 0);

    const char *words[] = {"cc",
                           "-Wall",
                           "-Wextra",
                           "-Werror",
                           "-Wno-unused-parameter",
                           "-Wno-misleading-indentation",
                           "-I.",
                           "-shared",
                           "-fPIC",
                           path,
                           "-o",
                           built,
                           "-lOpenCL",
                           "-lm"};
    ProcessResult result = process_run(arena, (StringList){words, COUNT_OF(words)}, 120, NULL);
    void *library = result.succeeded ? dlopen(built, RTLD_NOW) : NULL;
    unlink(path);
    unlink(built);
    rmdir(folder);
    if (!library)
        fail_msg("%s", result.succeeded ? dlerror() : result.output);
    return library;
}

DeviceVariant load_device_variant(Arena *arena, const Program *program, const char *text)
{
    const char *code =
        arena_format(arena,
                     "#include \"tests/backends/opencl/inputs/faults.h\"\n"
                     "#define f original\n%s\n#undef f\n%s\n"
                     "void *const entries[] = {original, f, whet_f_prepare, whet_f_run, whet_f_release, &faults};\n",
                     program->source, text);
    void *const *entries = dlsym(build_library(arena, code), "entries");
    return (DeviceVariant){entries[0], entries[1], entries[2], entries[3], entries[4], entries[5]};
}

DeviceCall device_call(Arena *arena, int m, int n)
{
    int length = m * n + m + n + 2 * SLACK;
    float *memory = NEW_ARRAY(arena, float, 3 * length);
    unsigned random = 1;
    for (int k = 0; k < 3 * length; k++) {
        random = random * 1103515245U + 12345U;
        memory[k] = (float)((random >> 16) % 7 + 1);
    }
    float *a = memory + SLACK;
    return (DeviceCall){m, n, a, a + length, a + 2 * length, 0, memory, 3 * (size_t)length * sizeof(float)};
}

void run_device_call(const DeviceVariant *variant, whet_context_1 *context, DeviceCall *call)
{
    variant->run(context, (void *const[]){&call->m, &call->n, call->a, call->b, call->out}, &call->result);
}

void assert_as_original(const DeviceVariant *variant, const DeviceCall *call, DeviceCall fresh)
{
    fresh.result = variant->original(fresh.m, fresh.n, fresh.a, fresh.b, fresh.out);
    assert_memory_equal(&call->result, &fresh.result, sizeof fresh.result);
    assert_memory_equal(call->memory, fresh.memory, fresh.bytes);
}

static void fail_on_error(void *user, const char *message)
{
    (void)user;
    fail_msg("%s", message);
}

void assert_right_on_device(Arena *arena, const DeviceVariant *variant)
{
    static const int SIZES[][2] = {{0, 0}, {1, 1}, {0, 5}, {5, 0}, {2, 3}, {32, 64}, {37, 301}, {301, 37}, {3, 2}};
    whet_context_1 context = {.on_error = fail_on_error};
    assert_int_equal(variant->prepare(&context), 0);
    for (int k = 0; k < COUNT_OF(SIZES); k++) {
        int m = SIZES[k][0], n = SIZES[k][1];
        DeviceCall call = device_call(arena, m, n);
        context.fallbacks = 0;
        run_device_call(variant, &context, &call);
        assert_as_original(variant, &call, device_call(arena, m, n));
        assert_true(m * n == 0 || context.fallbacks == 0);
    }
    variant->release(&context);
}
