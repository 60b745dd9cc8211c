/* Variants that are built as libwhet builds them, and run under a mock of it. */
#include "autotune/runtime/embedded/hosted.h"
#include "tests/support/device_variant.h"
#include "tests/support/workspace.h"

#include <CL/cl.h>
#include <stdlib.h>

enum { M = 9, N = 40 };

#define EACH "for (int i = 0; i < m * n; i++) "
#define SHIFT EACH "out[i] = a[i] + a[i + 1]; return 0;"
#define DOT "float s = 0;" EACH "s += a[i] * b[i]; return s;"

typedef struct {
    whet_hosted_1 hooks;
    whet_context_1 context;
    cl_context opencl;
    cl_device_id device;
    int fallbacks, builds, errors, borrowed, lent, buffers_left;
    int begun, ended, announced, launched;
    double operations, bytes;
    unsigned long allocated_bytes;
} Host;

static void fall_back(void *user)
{
    ((Host *)user)->fallbacks++;
}

static void announce(void *user, double operations, double bytes)
{
    Host *host = user;
    host->announced++;
    host->operations += operations;
    host->bytes += bytes;
}

static void begin(void *user, const char *name, double operations, double bytes)
{
    assert_contains(name, "whet_f_region1");
    ((Host *)user)->begun++;
    announce(user, operations, bytes);
}

static void end(void *user)
{
    ((Host *)user)->ended++;
}

static void *build(void *user, void *context, void *device, const char *const *lines, unsigned count,
                   const char *options)
{
    ((Host *)user)->builds++;
    cl_program program = clCreateProgramWithSource(context, count, (const char **)lines, NULL, NULL);
    assert_int_equal(clBuildProgram(program, 1, (cl_device_id *)&device, options, NULL, NULL), CL_SUCCESS);
    return program;
}

static void *borrow(void *user, unsigned long bytes)
{
    Host *host = user;
    if (host->buffers_left-- <= 0)
        return NULL;
    host->borrowed++;
    host->lent++;
    return clCreateBuffer(host->opencl, CL_MEM_READ_WRITE, bytes, NULL, NULL);
}

static void give_back(void *user, void *buffer)
{
    ((Host *)user)->lent--;
    assert_int_equal(clReleaseMemObject(buffer), CL_SUCCESS);
}

static void on_launch(void *user, const char *kernel, void *event)
{
    (void)kernel;
    Host *host = user;
    cl_command_queue queue = NULL;
    clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), (void *)&queue, NULL);
    assert_ptr_equal(queue, host->context.queue);
    host->launched++;
}

static void on_error(void *user, const char *message)
{
    (void)message;
    ((Host *)user)->errors++;
}

static Host *host_new(Arena *arena)
{
    Host *host = NEW(arena, Host);
    *host = (Host){{.fall_back = fall_back,
                    .begin = begin,
                    .end = end,
                    .announce = announce,
                    .build = build,
                    .borrow = borrow,
                    .give_back = give_back},
                   {.on_launch = on_launch, .on_error = on_error, .user = host},
                   .buffers_left = 1000};
    return host;
}

static DeviceVariant hosted(Arena *arena, Device device, const char *body, const char *answers)
{
    Specialized made = specialize_snippet(arena, (VariantRequest){.device = &device}, 300, 400, body, answers);
    assert_non_null(made.variant.text);
    made.variant.text = arena_format(arena, "#include \"autotune/runtime/embedded/hosted.h\"\n%s", made.variant.text);
    return load_specialized(arena, &made);
}

static DeviceVariant prepared(Arena *arena, Host *host, const char *body, const char *answers)
{
    DeviceVariant variant = hosted(arena, test_device(arena), body, answers);
    cl_platform_id platform = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &host->device, NULL);
    host->opencl = clCreateContext(NULL, 1, &host->device, NULL, NULL, NULL);
    host->context.queue = clCreateCommandQueue(host->opencl, host->device, 0, NULL);
    assert_int_equal(variant.prepare(&host->context), 0);
    return variant;
}

static void release(Host *host, const DeviceVariant *variant)
{
    variant->release(&host->context);
    clReleaseCommandQueue(host->context.queue);
    clReleaseContext(host->opencl);
}

static void assert_call_is_right(Arena *arena, Host *host, const DeviceVariant *variant, int m, int n)
{
    DeviceCall call = device_call(arena, m, n);
    run_device_call(variant, &host->context, &call);
    assert_as_original(variant, &call, device_call(arena, m, n));
}

static void a_fallback_is_told_of_but_not_by_the_drop_in_function(void **state)
{
    Host *host = host_new(*state);
    DeviceVariant variant = hosted(*state, cpu_device(*state), SHIFT, "");
    assert_call_is_right(*state, host, &variant, M, N);
    assert_int_equal(host->fallbacks, 0);
    DeviceCall call = device_call(*state, M, N);
    call.out = call.a + 1;
    host->hooks.counts_work = 1;
    run_device_call(&variant, &host->context, &call);
    assert_int_equal(host->fallbacks, 1);
    assert_int_equal(host->begun + host->ended, 0);
    variant.drop_in(M, N, call.a, call.b, call.out);
    variant.drop_in(M, N, call.a, call.b, call.b);
    assert_int_equal(host->fallbacks, 1);
}

static void the_host_builds_the_program_and_may_change_the_queue(void **state)
{
    Host *host = host_new(*state);
    DeviceVariant variant = prepared(*state, host, SHIFT, "");
    assert_int_equal(host->builds, 1);
    assert_call_is_right(*state, host, &variant, M, N);
    cl_command_queue first = host->context.queue;
    host->context.queue = clCreateCommandQueue(host->opencl, host->device, 0, NULL);
    clReleaseCommandQueue(first);
    assert_call_is_right(*state, host, &variant, M, N);
    assert_int_equal(host->launched, 2);
    assert_int_equal(host->borrowed + host->fallbacks + host->announced, 0);
    release(host, &variant);
}

static void lent_buffers_come_back_after_any_failure(void **state)
{
    Host *host = host_new(*state);
    host->hooks.lends_buffers = 1;
    DeviceVariant variant = prepared(*state, host, DOT, "");
    assert_call_is_right(*state, host, &variant, 300, 400);
    int needed = host->borrowed;
    assert_true(needed >= 2 && host->lent == 0 && host->fallbacks == 0);
    for (int left = 0; left < needed; left++) {
        host->buffers_left = left;
        assert_call_is_right(*state, host, &variant, 300, 400);
        assert_true(host->lent == 0 && host->fallbacks == left + 1 && host->errors == left + 1);
    }
    for (int calls = 0; variant.faults->calls_until_fault < 0; calls++) {
        host->buffers_left = 1000;
        variant.faults->calls_until_fault = calls;
        assert_call_is_right(*state, host, &variant, M, N);
        assert_int_equal(host->lent, 0);
    }
    assert_true(host->fallbacks > needed);
    release(host, &variant);
}

/* It launches more kernels than the ring has events, and any wait is made to fail. */
static void a_region_can_enqueue_without_waiting(void **state)
{
    Host *host = host_new(*state);
    host->hooks.lends_buffers = host->hooks.enqueues_only = 1;
    DeviceVariant variant = prepared(*state, host,
                                     "for (int t = 0; t < 150; t++) {" EACH "out[i] = b[m * n - 1 - i];" EACH
                                     "b[i] = out[m * n - 1 - i] + a[i]; } return 0;",
                                     "");
    DeviceCall call = device_call(*state, M, N);
    cl_mem buffer = clCreateBuffer(host->opencl, CL_MEM_COPY_HOST_PTR, call.bytes, call.memory, NULL);
    host->context.resident = &(whet_resident_1){call.memory, call.bytes, buffer};
    host->context.resident_count = 1;
    variant.faults->lost = variant.faults->aborted = 1;
    run_device_call(&variant, &host->context, &call);
    assert_int_equal(host->launched, 300);
    assert_int_equal(host->fallbacks + host->lent + variant.faults->copies, 0);
    clEnqueueReadBuffer(host->context.queue, buffer, CL_TRUE, 0, call.bytes, call.memory, 0, NULL, NULL);
    assert_as_original(&variant, &call, device_call(*state, M, N));
    clReleaseMemObject(buffer);
    release(host, &variant);
}

/* The operations and bytes that a call tells of. */
static void assert_work(Arena *arena, const char *body, double operations, double bytes)
{
    for (int on_device = 0; on_device < 2; on_device++) {
        Host *host = host_new(arena);
        host->hooks.counts_work = 1;
        DeviceVariant variant =
            on_device ? prepared(arena, host, body, "") : hosted(arena, cpu_device(arena), body, "");
        assert_call_is_right(arena, host, &variant, M, N);
        assert_int_equal(host->operations, operations);
        assert_int_equal(host->bytes, bytes);
        assert_true(host->begun == !on_device && host->ended == !on_device);
        assert_int_equal(host->announced, on_device ? host->launched : 1);
        assert_call_is_right(arena, host, &variant, 0, N);
        assert_int_equal(host->operations, operations);
        if (on_device)
            release(host, &variant);
    }
}

static void work_follows_the_sizes_of_the_call(void **state)
{
    assert_work(*state, EACH "out[i] += 2 * a[i]; return 0;", 2 * M * N, 12 * M * N);
    assert_work(*state,
                "for (int i = 0; i < m; i++) for (int j = 0; j < m; j++) { float s = 0;"
                "for (int k = 0; k < n; k++) s += a[i * n + k] * b[k * m + j]; out[i * m + j] = s; } return 0;",
                2 * M * M * N, 4 * (2 * M * N + M * M));
}

static void *allocate(void *user, unsigned long bytes)
{
    ((Host *)user)->allocated_bytes += bytes;
    return malloc(bytes);
}

static void deallocate(void *user, void *memory)
{
    (void)user;
    free(memory);
}

/* Each stage reads the one before it backwards, so no two fuse. The third is the longest. */
#define TEMPORARY(name, length) "float *" name " = malloc(sizeof(float) * (" length "));"
#define STAGE(to, from) EACH to "[i] = " from "[m * n - 1 - i] + 1;" EACH to "[i] += a[i];"
#define CHAIN                                                                                                          \
    TEMPORARY("p", "m * n")                                                                                            \
    TEMPORARY("q", "m * n")                                                                                            \
    TEMPORARY("r", "m * n + m")                                                                                        \
    TEMPORARY("s", "m * n")                                                                                            \
    STAGE("p", "a")                                                                                                    \
    STAGE("q", "p")                                                                                                    \
    STAGE("r", "q")                                                                                                    \
    "for (int i = 0; i < m; i++) r[m * n + i] = a[i];" STAGE("s", "(r + m)")                                           \
        STAGE("out", "s") "free(p); free(q); free(r); free(s); return 0;"

static void a_chain_of_four_temporaries_takes_the_memory_of_two(void **state)
{
    Host *host = host_new(*state);
    host->context.allocate = allocate;
    host->context.deallocate = deallocate;
    DeviceVariant variant = hosted(*state, cpu_device(*state), CHAIN, "");
    assert_call_is_right(*state, host, &variant, 300, 400);
    assert_in_range(host->allocated_bytes, 4 * (2 * 300 * 400 + 300), 4 * (2 * 300 * 400 + 1000));

    host->hooks.lends_buffers = 1;
    variant = prepared(*state, host, CHAIN, "");
    assert_call_is_right(*state, host, &variant, M, N);
    assert_int_equal(host->borrowed, 2 + 2); /* with `a` and `out` */
    assert_int_equal(host->fallbacks, 0);
    release(host, &variant);
}

static void a_part_that_runs_in_a_devices_place_is_told_of(void **state)
{
    Host *host = host_new(*state);
    host->context.on_launch = NULL;
    Device members[] = {cpu_device(*state), test_device(*state)};
    DeviceVariant variant =
        hosted(*state, mixed_device(*state, (DeviceList){members, 2}),
               EACH "b[i] += a[i];" EACH "out[i] = b[m * n - 1 - i]; return 0;", "i.device=1 i:2.device=0");
    assert_int_equal(variant.prepare(&host->context), 0);
    assert_call_is_right(*state, host, &variant, M, N);
    assert_true(host->builds == 1 && host->fallbacks == 0);
    variant.faults->lost = 1;
    assert_call_is_right(*state, host, &variant, M, N);
    assert_int_equal(host->fallbacks, 1);
    variant.release(&host->context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_fallback_is_told_of_but_not_by_the_drop_in_function),
        ARENA_TEST(the_host_builds_the_program_and_may_change_the_queue),
        ARENA_TEST(lent_buffers_come_back_after_any_failure),
        ARENA_TEST(a_region_can_enqueue_without_waiting),
        ARENA_TEST(work_follows_the_sizes_of_the_call),
        ARENA_TEST(a_chain_of_four_temporaries_takes_the_memory_of_two),
        ARENA_TEST(a_part_that_runs_in_a_devices_place_is_told_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
