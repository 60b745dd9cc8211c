/* `--device mixed`, from the command line to a program that runs. */
#include "tests/support/workspace.h"

#include <stdlib.h>

static const char SOURCE[] = "#include <stdio.h>\n"
                             "void f(int n, const int *a, const int *b, int *out)\n"
                             "{\n    for (int i = 0; i < n; i++)\n        out[i] = a[i] * a[i] + b[i] * b[i];\n}\n"
                             "int main(void)\n"
                             "{\n    int out[2];\n    f(2, (int[]){3, 5}, (int[]){4, 12}, out);\n"
                             "    printf(\"%d %d\\n\", out[0], out[1]);\n}\n";

static void a_mix_is_recorded_explained_and_emitted(void **state)
{
    Workspace *workspace = *state;
    write_file("f.c", SOURCE);
    Ran ran = run_expecting(workspace, 0,
                            "whet tune f.c --set n=1000 --device mixed --evaluations 1 --choose i.left.device=1 "
                            "--choose i.right.device=2 --choose opencl:1/i.right.lanes=2");
    assert_contains(ran.out, "place loop i.right on opencl:1");
    assert_true(conforms_to_schema(workspace, "config.json"));
    assert_contains(run_expecting(workspace, 0, "whet explain config.json").out, "place loop i.left on opencl:0");

    run_expecting(workspace, 0, "whet emit config.json -o tuned.c");
    run_expecting(workspace, 0, "cc -Wall -Wextra -Werror -O2 -fopenmp tuned.c -o tuned -lOpenCL -lm");
    ran = run_expecting(workspace, 0, "./tuned");
    assert_string_equal(ran.out, "25 169\n");
    assert_string_equal(ran.err, "");
    ran = run_expecting(workspace, 0, "env OCL_ICD_VENDORS=/nowhere ./tuned");
    assert_string_equal(ran.out, "25 169\n");
    assert_int_equal(count_occurrences(ran.err, "f runs without OpenCL"), 1);
}

static void resident_arrays_do_not_go_with_a_mix(void **state)
{
    write_file("f.c", SOURCE);
    assert_contains(run_expecting(*state, 2, "whet tune f.c --set n=8 --device mixed --data device").err,
                    "does not go with --device mixed");
}

int main(void)
{
    setenv("POCL_DEVICES", "pthread pthread", true);
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_mix_is_recorded_explained_and_emitted),
        WORKSPACE_TEST(resident_arrays_do_not_go_with_a_mix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
