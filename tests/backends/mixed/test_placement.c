/* One function on the host and two PoCL devices: that parts overlap, what is copied, and what follows an error. */
#include "tests/support/device_variant.h"
#include "tests/support/workspace.h"

#include <CL/cl.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { M = 9, N = 40 };

#define EACH "for (int i = 0; i < m * n; i++) "
#define TWO_PRODUCTS EACH "out[i] = a[i] * b[i] + a[i + 1] * b[i + 1]; return 0;"
#define ON_TWO_DEVICES "i.operands=1 i.left.device=1 i.right.device=2 i.device=0"

static Specialized placed(Arena *arena, const char *body, const char *answers)
{
    DeviceList members = {0}, opencl = opencl_devices(arena);
    PUSH(arena, members, cpu_device(arena));
    FOR_EACH (device, opencl)
        if (!device->gpu)
            PUSH(arena, members, *device);
    assert_true(members.count >= 3);
    Device mixed = mixed_device(arena, members);
    return specialize_snippet(arena, (VariantRequest){.device = &mixed}, 300, 400, body, answers);
}

static DeviceVariant loaded(Arena *arena, const char *body, const char *answers)
{
    Specialized specialized = placed(arena, body, answers);
    return load_specialized(arena, &specialized);
}

static void assert_call_is_right(Arena *arena, const DeviceVariant *variant, whet_context_1 *context)
{
    DeviceCall call = device_call(arena, M, N);
    run_device_call(variant, context, &call);
    assert_as_original(variant, &call, device_call(arena, M, N));
}

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    cl_device_id devices[2];
    int arrived, met;
} Meeting;

/* Neither launch returns until the other has been made, so parts that ran in turn would not meet. */
static void meet(void *user, const char *kernel, void *event)
{
    (void)kernel;
    Meeting *meeting = user;
    cl_command_queue queue = NULL;
    clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), (void *)&queue, NULL);
    struct timespec limit = {.tv_sec = time(NULL) + 120};
    pthread_mutex_lock(&meeting->mutex);
    clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                          (void *)&meeting->devices[meeting->arrived++ % 2], NULL);
    pthread_cond_broadcast(&meeting->changed);
    while (meeting->arrived < 2 && pthread_cond_timedwait(&meeting->changed, &meeting->mutex, &limit) == 0)
        continue;
    meeting->met += meeting->arrived == 2;
    pthread_mutex_unlock(&meeting->mutex);
}

static void two_products_run_at_once_on_two_devices(void **state)
{
    DeviceVariant variant = loaded(*state, TWO_PRODUCTS, ON_TWO_DEVICES);
    Meeting meeting = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .arrived = 0};
    whet_context_1 context = {.on_launch = meet, .user = &meeting};
    assert_int_equal(variant.prepare(&context), 0);
    assert_call_is_right(*state, &variant, &context);
    assert_int_equal(meeting.met, 2);
    assert_ptr_not_equal(meeting.devices[0], meeting.devices[1]);
    variant.release(&context);
    assert_right_on_device(*state, &variant);
}

static void count_error(void *user, const char *message)
{
    (void)message;
    __atomic_add_fetch((int *)user, 1, __ATOMIC_RELAXED);
}

/* The host changes `b` between the device's two parts, and leaves `a` and `out` alone. */
#define THERE_AND_BACK EACH "out[i] += a[i] + b[i];" EACH "b[i] = 2 * out[i];" EACH "out[i] -= a[i] * b[i]; return 0;"
#define IN_TURNS "i.device=1 i:2.device=0 i:3.device=1"

static void only_stale_arrays_are_copied_again(void **state)
{
    DeviceVariant variant = loaded(*state, THERE_AND_BACK, IN_TURNS);
    whet_context_1 context = {0};
    assert_int_equal(variant.prepare(&context), 0);
    for (int call = 0; call < 2; call++) {
        variant.faults->copies = 0;
        assert_call_is_right(*state, &variant, &context);
        assert_int_equal(variant.faults->copies, 6); /* all three in, and out back; then b in, and out back */
    }
    variant.release(&context);
}

static void a_part_that_fails_runs_on_the_host(void **state)
{
    DeviceVariant variant = loaded(*state, THERE_AND_BACK, IN_TURNS);
    int errors = 0;
    whet_context_1 context = {.on_error = count_error, .user = &errors};
    assert_int_equal(variant.prepare(&context), 0);
    assert_call_is_right(*state, &variant, &context);
    int calls = 0;
    for (bool failed = true; failed; calls++) {
        errors = 0;
        context.fallbacks = 0;
        variant.faults->calls_until_fault = calls;
        assert_call_is_right(*state, &variant, &context);
        failed = variant.faults->calls_until_fault < 0;
        assert_int_equal(errors, failed);
        assert_int_equal(context.fallbacks, failed);
    }
    assert_true(calls > 8);
    context.resident_count = 1;
    assert_call_is_right(*state, &variant, &context);
    assert_int_equal(errors, 1);
    context.resident_count = 0;
    variant.release(&context);

    variant.faults->calls_until_fault = 0;
    assert_int_not_equal(variant.prepare(&context), 0);
    assert_call_is_right(*state, &variant, &context);
    variant.release(&context);
}

static void an_output_that_is_an_input_runs_as_written(void **state)
{
    DeviceVariant variant =
        loaded(*state, EACH "b[i] = 3 * a[i];" EACH "out[i] = a[i] + 1; return 0;", "i.device=1 i:2.device=0");
    whet_context_1 context = {0};
    assert_int_equal(variant.prepare(&context), 0);
    DeviceCall call = device_call(*state, M, N), fresh = device_call(*state, M, N);
    call.out = call.a;
    fresh.out = fresh.a;
    run_device_call(&variant, &context, &call);
    assert_as_original(&variant, &call, fresh);
    assert_int_equal(context.fallbacks, 1);
    variant.release(&context);
}

static void sums_and_temporaries_pass_between_devices(void **state)
{
    DeviceVariant variant = loaded(*state,
                                   "float *twice = malloc(sizeof(float) * m * n);" EACH "twice[i] = 2 * a[i];"
                                   "float sum = b[0];" EACH "sum += twice[i];" EACH "out[i] = sum - twice[i];"
                                   "free(twice); return sum;",
                                   "i.device=0 i:2.device=1 i:3.device=2");
    assert_right_on_device(*state, &variant);
}

static void one_device_alone_is_no_mix(void **state)
{
    assert_contains(placed(*state, THERE_AND_BACK, "i.device=1 i:2.device=1 i:3.device=1").variant.refusal.message,
                    "on one device");
    assert_contains(placed(*state, EACH "out[i] = a[i]; return 0;", "").variant.refusal.message, "no two parts");
}

int main(void)
{
    setenv("POCL_DEVICES", "pthread pthread", true);
    const struct CMUnitTest tests[] = {
        ARENA_TEST(two_products_run_at_once_on_two_devices),   ARENA_TEST(only_stale_arrays_are_copied_again),
        ARENA_TEST(a_part_that_fails_runs_on_the_host),        ARENA_TEST(an_output_that_is_an_input_runs_as_written),
        ARENA_TEST(sums_and_temporaries_pass_between_devices), ARENA_TEST(one_device_alone_is_no_mix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
