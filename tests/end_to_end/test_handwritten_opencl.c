/* Hand-written OpenCL kernels, from a problem to production. */
#include "tests/support/calling.h"
#include "tests/support/problems.h"
#include "tests/support/queues.h"

#include <sys/stat.h>

#define IN_OPENCL "`Language`: `OpenCL`, `KernelName`: `k`, `KernelFile`: `k.cl`, `GlobalSize`: {`X`: `64`}, "
#define TUNE "whet tune p.json --strategy exhaustive --evaluations 20"

static void each_failure_is_recorded_and_none_is_blamed_on_whet(void **state)
{
    write_file("k.cl", "#if MODE == 1\n#error not this one\n#endif\n"
                       "__kernel __attribute__((reqd_work_group_size(8, 1, 1)))\n"
                       "void k(__global float *x, __global float *y)\n{\n"
                       "    int i = get_global_id(0);\n"
                       "    if (MODE != 3 || i != 9) y[i] = 2 * x[i];\n"
                       "    if (MODE == 4 && i == 0) y[64] = 1;\n"
                       "    if (MODE == 5) x[i] = 0;\n}\n");
    write_problem(*state, PARAMETER("MODE", "list(range(6))"),
                  IN_OPENCL "`LocalSize`: {`X`: `16 if MODE == 2 else 8`}, `Arguments`: [" VECTOR(
                      "x", "float", RANDOM_INPUT) ", " VECTOR("y", "float", ZEROS) "]");
    Ran ran = run_expecting(*state, 0, TUNE);
    assert_lacks(ran.err, "bug");
    assert_contains(ran.out, "MODE=0");
    assert_contains(ran.out, "1 build_failed, 1 crashed, 3 wrong");
    static const char *const CAUSES[] = {"\"ok\"",
                                         "not this one",
                                         "CL_INVALID_WORK_GROUP_SIZE",
                                         "`y[9]` as 0",
                                         "wrote past the end of y",
                                         "AccessType is ReadOnly"};
    for (int mode = 0; mode < COUNT_OF(CAUSES); mode++)
        assert_contains(trial_with(*state, arena_format(((Workspace *)*state)->arena, "\"MODE\":%d", mode)),
                        CAUSES[mode]);
    assert_contains(run_expecting(*state, 2, TUNE " --device cpu").err, "needs an OpenCL device");
    edit_file(*state, "k.cl", ", __global float *y", ", __global float *y, int more");
    assert_contains(run_expecting(*state, 2, TUNE).err, "takes 3 arguments, and the problem gives it 2");
}

static void call_on_buffers(Workspace *workspace)
{
    Queue queue = queue_open(0);
    whet_function *function = open_or_fail((whet_options){.queue = queue.queue});
    cl_mem x = counting_buffer(workspace->arena, queue, 80, 0), y = counting_buffer(workspace->arena, queue, 80, 1000);
    CALL(function, whet_real(2), whet_buffer(WHET_FLOAT, x, 0, 64), whet_buffer(WHET_FLOAT, y, 0, 64));
    assert_int_equal(element_of(queue, y, 0), 14);
    CALL(function, whet_real(1), whet_buffer(WHET_FLOAT, x, 3, 64), whet_buffer(WHET_FLOAT, y, 5, 64));
    assert_int_equal(element_of(queue, y, 4), 6);
    assert_int_equal(element_of(queue, y, 5), 10);
    assert_int_equal(element_of(queue, y, 68), 59);
    assert_int_equal(element_of(queue, y, 69), 1069);
    whet_function_free(function);
    clReleaseMemObject(x);
    clReleaseMemObject(y);
    queue_close(queue);
}

static void a_winner_with_local_memory_and_a_header_of_its_own_goes_into_production(void **state)
{
    Workspace *workspace = *state;
    write_file("last.h", "#ifndef kernel_tuner\n#error no parameters\n#endif\n#define LAST (GROUP - ONE)\n");
    write_file("k.cl", "#include \"last.h\"\n"
                       "__kernel void k(float a, __global const float *x, __local float *tile, __global float *y)\n{\n"
                       "    tile[get_local_id(0)] = x[get_global_id(0)];\n"
                       "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                       "    y[get_global_id(0)] = a * tile[LAST - get_local_id(0)];\n}\n");
    write_problem(
        workspace, PARAMETER("GROUP", "[8]"),
        IN_OPENCL "`LocalSize`: {`X`: `GROUP`}, `CompilerOptions`: [`-DONE=1`], `Arguments`: [" SCALAR(
            "a", "float", "3") ", " VECTOR("x", "float",
                                           RANDOM_INPUT) ", {`Name`: `tile`, `Type`: `float`, `MemoryType`: `Local`, "
                                                         "`Size`: `GROUP`}, " VECTOR("y", "float", ZEROS) "]");
    write_file("k.c",
               "void k(float a, const float *x, float *y) { for (int i = 0; i < 64; i++) y[i] = a * x[i ^ 7]; }\n");
    run_expecting(workspace, 0, TUNE " --reference k.c");
    assert_true(conforms_to_schema(workspace, "config.json"));
    assert_string_equal(only_entry(workspace).data, "device");
    run_expecting(workspace, 0, "whet check config.json --no-timing");
    assert_contains(run_expecting(workspace, 0, "whet explain config.json").out, "64 work-items, in groups of 8");
    const char *header = run_expecting(workspace, 0, "whet emit config.json").out;
    assert_contains(header, "#define GROUP 8\n#define kernel_tuner 1\n");
    assert_contains(header, "#define K_OPTIONS \"-DONE=1\"\n");
    assert_contains(header, "#define K_GLOBAL_SIZE {64}\n#define K_LOCAL_SIZE {8}\n#define K_TILE_BYTES 32\n");
    run_expecting(workspace, 2, "whet emit config.json --device cpu");

    run_expecting(workspace, 0, "rm k.cl k.c last.h p.json");
    assert_contains(run_expecting(workspace, 0, "whet build config.json").out, "k: 1 entry\n");
    whet_function *function = open_or_fail((whet_options){.never_compile = true});
    float x[64] = {[7] = 5}, y[64] = {0};
    CALL(function, whet_named("x", WHET_ARRAY(x, 64)), whet_named("y", WHET_ARRAY(y, 64)));
    assert_true(y[0] == 15);
    whet_function_free(function);
    call_on_buffers(workspace);

    whet_error error;
    assert_null(try_open("config.json", NULL, (whet_options){.entries = WHET_CPU_ENTRIES}, &error));
    assert_contains(error.message, "a hand-written kernel has none");

    /* A launch that fails is an error, since nothing can take its place. */
    edit_file(workspace, "config.json", "{8, 1, 1}", "{7, 1, 1}");
    edit_file(workspace, "config.json", "\"seals\"", "\"unsealed\"");
    function = open_or_fail((whet_options){0});
    assert_int_equal(whet_call(function, ARGUMENTS(whet_real(1), WHET_ARRAY(x, 64), WHET_ARRAY(y, 64)), &error),
                     WHET_DEVICE_FAILED);
    assert_contains(error.message, "CL_INVALID_WORK_GROUP_SIZE");
    whet_function_free(function);
}

static void a_header_beside_the_problem_is_part_of_the_kernel(void **state)
{
    assert_int_equal(mkdir("kernels", 0777), 0);
    write_file("value.h", "#define VALUE 2\n");
    write_file("kernels/k.cl",
               "#include \"value.h\"\n__kernel void k(__global int *y) { y[get_global_id(0)] = VALUE; }\n");
    write_problem(*state, PARAMETER("MODE", "[0]"),
                  IN_OPENCL "`LocalSize`: {`X`: 8}, `Arguments`: [" VECTOR("y", "int32", ZEROS) "]");
    edit_file(*state, "p.json", "k.cl", "kernels/k.cl");
    run_expecting(*state, 0, TUNE);
    edit_file(*state, "value.h", "2", "3");
    assert_contains(run_expecting(*state, 1, "whet check config.json").out, "has changed since it was tuned");
}

static void a_device_or_search_that_is_not_used_is_said_so(void **state)
{
    write_file("k.cl", "__kernel void k(__global int *y) { y[get_global_id(0)] = 1; }\n");
    write_problem(*state, PARAMETER("MODE", "[0]"),
                  IN_OPENCL
                  "`Device`: {`DeviceId`: 0}, `LocalSize`: {`X`: 8}, `Arguments`: [" VECTOR("y", "int32", ZEROS) "]");
    assert_lacks(run_expecting(*state, 0, TUNE).err, "its Device");
    edit_file(*state, "p.json", "\"DeviceId\": 0", "\"Name\": \"abacus\"");
    edit_file(*state, "p.json", "{", "{\"Search\": {\"Name\": \"MCMC\"}, ");
    const char *notes = run_expecting(*state, 0, "whet tune p.json").err;
    assert_contains(notes, "its Device is not here");
    assert_contains(notes, "its Search is not used");
}

static void the_example_agrees_with_its_reference(void **state)
{
    copy_example(*state, "matmul.cl");
    copy_example(*state, "matmul.json");
    copy_example(*state, "matmul_reference.c");
    Ran ran = run_expecting(*state, 0,
                            "whet tune matmul.json --reference matmul_reference.c --choose TILE=16 --choose ROWS=4");
    assert_contains(ran.out, "on 256 x 64 work-items, in groups of 16 x 4");
    assert_lacks(ran.err, "another one");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(each_failure_is_recorded_and_none_is_blamed_on_whet),
        WORKSPACE_TEST(a_winner_with_local_memory_and_a_header_of_its_own_goes_into_production),
        WORKSPACE_TEST(a_header_beside_the_problem_is_part_of_the_kernel),
        WORKSPACE_TEST(a_device_or_search_that_is_not_used_is_said_so),
        WORKSPACE_TEST(the_example_agrees_with_its_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
