/* Reading .npy files, whole and damaged. */
#include "ast/text.h"
#include "autotune/measure/npy.h"
#include "tests/support/measuring.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static const char *write_with_header(Rig *rig, char version, const char *header, const void *data, size_t bytes)
{
    Text text = {.arena = rig->arena};
    text_add_raw(&text, "\x93NUMPY", 6);
    text_add_raw(&text, (const char[]){version, 0, (char)strlen(header), 0, 0, 0}, version == 1 ? 4 : 6);
    text_add_raw(&text, header, strlen(header));
    text_add_raw(&text, data, bytes);
    return rig_write(rig, "x.npy", text.data, text.length);
}

static void assert_reads_as(Rig *rig, const char *path, Scalar scalar, const void *expected, size_t count)
{
    NpyArray array = {0};
    const char *problem = npy_read(rig->arena, path, scalar, &array);
    assert_string_equal(problem ? problem : "", "");
    assert_int_equal(array.count, count);
    assert_memory_equal(array.numbers, expected, count * (size_t)scalar_bytes(scalar));
}

static const char *problem_with(Rig *rig, const char *path, Scalar scalar)
{
    NpyArray array;
    return npy_read(rig->arena, path, scalar, &array);
}

static void reads_every_version(void **state)
{
    const float numbers[] = {1.5F, -2, 3, 4};
    const char *header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }\n";
    for (char version = 1; version <= 3; version++)
        assert_reads_as(*state, write_with_header(*state, version, header, numbers, sizeof numbers), TYPE_F32, numbers,
                        4);
    assert_mentions(problem_with(*state, write_with_header(*state, 4, header, numbers, 16), TYPE_F32), "version 4");
}

static void reads_big_endian_numbers(void **state)
{
    assert_reads_as(*state, rig_write_npy(*state, "x.npy", ">i2", "\x01\x02\xFF\xFE", 2), TYPE_I16,
                    (int16_t[]){258, -2}, 2);
}

static void puts_fortran_order_into_c_order(void **state)
{
    const int stored[] = {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11};
    const char *header = "{'shape': (2, 3, 2), 'fortran_order': True, 'descr': '<i4'}";
    assert_reads_as(*state, write_with_header(*state, 1, header, stored, sizeof stored), TYPE_I32,
                    (int[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, 12);
}

static void converts_when_nothing_is_lost(void **state)
{
    assert_reads_as(*state, rig_write_npy(*state, "x.npy", "<i8", (long[]){7, -9}, 2), TYPE_I32, (int[]){7, -9}, 2);
    assert_reads_as(*state, rig_write_npy(*state, "x.npy", "<f8", (double[]){0.5, 3}, 2), TYPE_F32, (float[]){0.5F, 3},
                    2);
    assert_reads_as(*state, rig_write_npy(*state, "x.npy", "<f2", (uint16_t[]){0xC100, 1}, 2), TYPE_F32,
                    (float[]){-2.5F, 0x1p-24F}, 2);
}

static void names_the_value_that_would_change(void **state)
{
    assert_mentions(problem_with(*state, rig_write_npy(*state, "x.npy", "<f8", (double[]){1, 0.1}, 2), TYPE_F32),
                    "holds float64, and its element 1, 0.1, would change as a `float`");
    assert_mentions(problem_with(*state, rig_write_npy(*state, "x.npy", "<i4", (int[]){-1}, 1), TYPE_U32), "-1");
    assert_mentions(problem_with(*state, rig_write_npy(*state, "x.npy", "<c8", (float[]){1, 2}, 1), TYPE_F32), "'<c8'");
}

static void refuses_what_is_not_a_whole_npy_file(void **state)
{
    Rig *rig = *state;
    assert_mentions(problem_with(rig, rig_write(rig, "x.npy", "1,2,3,4,5,6\n", 12), TYPE_F32), "not an .npy file");
    assert_mentions(problem_with(rig, rig_write(rig, "x.npy", "", 0), TYPE_F32), "empty");
    assert_mentions(problem_with(rig, rig_write(rig, "x.npy", "\x93NUMPY\1\0\x40\0{", 11), TYPE_F32), "truncated");
    assert_mentions(problem_with(rig, rig->folder, TYPE_F32), "not a regular file");
    assert_mentions(problem_with(rig, arena_format(rig->arena, "%s/none", rig->folder), TYPE_F32), "No such file");

    const char *const headers[][2] = {
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }", "has 2 of the 3 numbers"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (99999999999, 99999999999), }", "malformed"},
        {"{'descr': '<f4', 'shape': (2,), }", "malformed"},
        {"{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': (2,), }", "structured"},
    };
    for (int i = 0; i < COUNT_OF(headers); i++)
        assert_mentions(problem_with(rig, write_with_header(rig, 1, headers[i][0], (float[]){1, 2}, 8), TYPE_F32),
                        headers[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(reads_every_version),
        RIG_TEST(reads_big_endian_numbers),
        RIG_TEST(puts_fortran_order_into_c_order),
        RIG_TEST(converts_when_nothing_is_lost),
        RIG_TEST(names_the_value_that_would_change),
        RIG_TEST(refuses_what_is_not_a_whole_npy_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
