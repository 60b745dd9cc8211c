/* Variants that use the OpenCL queue which the worker lends them. */
#include "autotune/measure/worker.h"
#include "autotune/tune/child.h"
#include "tests/support/measuring.h"
#include "tests/support/workspace.h"

#include <math.h>
#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static const char SOURCE[] = "#define CL_TARGET_OPENCL_VERSION 120\n#include <CL/cl.h>\n#include <stdlib.h>\n"
                             "void f(int n, float *y) { for (int i = 0; i < n; i++) y[i] += 1; }\n";

/* After `before`, it adds `step` to each element, in the resident buffer if there is one. */
static Candidate device_variant(Rig *rig, int index, const char *before, const char *step)
{
    const char *body =
        arena_format(rig->arena,
                     "%s\n"
                     "static cl_kernel kernel;\n"
                     "cl_context owner;\n"
                     "clGetCommandQueueInfo(context->queue, CL_QUEUE_CONTEXT, sizeof owner, &owner, 0);\n"
                     "if (!kernel) {\n"
                     "    const char *text = \"kernel void add(global float *y) { y[get_global_id(0)] += %s; }\";\n"
                     "    cl_program program = clCreateProgramWithSource(owner, 1, &text, 0, 0);\n"
                     "    clBuildProgram(program, 0, 0, \"\", 0, 0);\n"
                     "    kernel = clCreateKernel(program, \"add\", 0);\n"
                     "}\n"
                     "int resident = context->resident_count == 1 && context->resident->host == y;\n"
                     "cl_mem buffer = resident ? context->resident->buffer : clCreateBuffer(owner, "
                     "CL_MEM_COPY_HOST_PTR, 4 * n, y, 0);\n"
                     "cl_event event;\n"
                     "clSetKernelArg(kernel, 0, sizeof buffer, &buffer);\n"
                     "clEnqueueNDRangeKernel(context->queue, kernel, 1, 0, &(size_t){n}, 0, 0, 0, &event);\n"
                     "if (context->on_launch) context->on_launch(context->user, \"add\", event);\n"
                     "clReleaseEvent(event);\n"
                     "if (resident) return;\n"
                     "clEnqueueReadBuffer(context->queue, buffer, CL_TRUE, 0, 4 * n, y, 0, 0, 0);\n"
                     "clReleaseMemObject(buffer);\n",
                     before, step);
    Device *device = NEW(rig->arena, Device);
    *device = (Device){.kind = DEVICE_OPENCL, .index = index};
    return (Candidate){rig_variant(rig, body).text, device};
}

static void checks_a_device_variant_and_replaces_the_worker(void **state)
{
    Rig *rig = *state;
    rig_open(rig, SOURCE, "n=256");
    assert_status(bench_measure(rig->bench, device_variant(rig, 0, "", "2"), 0, 0), TRIAL_WRONG);
    assert_status(bench_measure(rig->bench, device_variant(rig, 0, "abort();", "1"), 0, 0), TRIAL_CRASHED);
    assert_status(bench_measure(rig->bench, device_variant(rig, 0, "", "1"), 0, 0), TRIAL_OK);

    Trial absent = bench_measure(rig->bench, device_variant(rig, 999, "", "1"), 0, 0);
    assert_status(absent, TRIAL_BUILD_FAILED);
    assert_mentions(absent.message, "cannot open the device opencl:999");
}

/* The variant aborts if a timed call would have to copy, or finds that the last one's sum is still in the buffer. */
static void times_on_resident_arrays_that_it_restores(void **state)
{
    Rig *rig = *state;
    rig->request.device_data = true;
    rig_open(rig, SOURCE, "n=256");
    const char *before =
        "static int calls; float first = y[0];\n"
        "if (calls++) clEnqueueReadBuffer(context->queue, context->resident->buffer, 1, 0, 4, &first, 0, 0, 0);\n"
        "if (calls > 1 && (first != y[0] || !context->on_launch)) abort();";
    Trial trial = bench_measure(rig->bench, device_variant(rig, 0, before, "1"), 0, 0);
    assert_status(trial, TRIAL_OK);
    assert_true(trial.seconds > 0);
}

/* It is timed first, so a wrong answer shows only in a variant that could take the lead. */
static void a_resident_rival_is_checked_before_it_can_lead(void **state)
{
    Rig *rig = *state;
    rig->request.device_data = true;
    rig_open(rig, SOURCE, "n=256");
    assert_status(bench_measure(rig->bench, device_variant(rig, 0, "", "2"), 1000, 0), TRIAL_WRONG);
    assert_status(bench_measure(rig->bench, device_variant(rig, 0, "", "1"), 1000, 0), TRIAL_OK);
}

static void rivals_are_checked_until_one_agrees_with_the_stand_in(void **state)
{
    Rig *rig = *state;
    rig->request.device_data = true;
    rig->request.budget = 1;
    rig_open(rig, replaced(rig->arena, SOURCE, "{ for", "{ unsigned sleep(unsigned); if (n == 4096) sleep(1000); for"),
             "n=4096");
    Candidate lazy = device_variant(rig, 0, "", "get_global_id(0) < 4000");
    assert_status(bench_measure(rig->bench, lazy, 0, 0), TRIAL_OK);
    assert_status(bench_measure(rig->bench, device_variant(rig, 0, "", "1"), 1e-12, 0), TRIAL_WRONG);
    assert_status(bench_verify(rig->bench, lazy, NULL, 0, 1), TRIAL_WRONG);
}

typedef struct {
    const Bench *bench;
    Candidate candidate;
} Errand;

static void build_ahead(Arena *arena, void *data)
{
    (void)arena;
    const Errand *errand = data;
    bench_build_ahead(errand->bench, errand->candidate);
}

static void what_a_child_has_built_needs_no_compiler(void **state)
{
    Rig *rig = *state;
    rig_open(rig, SOURCE, "n=256");
    Errand errand = {rig->bench, device_variant(rig, 0, "", "1")};
    pid_t child = child_start(build_ahead, &errand);
    assert_int_equal(process_wait(child, INFINITY, NULL), WAIT_DONE);
    assert_int_equal(process_kill(child), 0);
    rig->request.toolchain->compiler.items[0] = "false";
    assert_status(bench_measure(rig->bench, errand.candidate, 0, 0), TRIAL_OK);
    assert_status(bench_measure(rig->bench, device_variant(rig, 0, "", "1.0f"), 0, 0), TRIAL_BUILD_FAILED);
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();
    const struct CMUnitTest tests[] = {
        RIG_TEST(checks_a_device_variant_and_replaces_the_worker),
        RIG_TEST(a_resident_rival_is_checked_before_it_can_lead),
        RIG_TEST(rivals_are_checked_until_one_agrees_with_the_stand_in),
        RIG_TEST(what_a_child_has_built_needs_no_compiler),
        RIG_TEST(times_on_resident_arrays_that_it_restores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
