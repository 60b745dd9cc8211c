/* What a recording program saves, and that it otherwise does what the original does. */
#include "tests/support/capturing.h"

#include <unistd.h>

#define assert_holds(values, name, Type, ...)                                                                          \
    do {                                                                                                               \
        const Type expected[] = {__VA_ARGS__};                                                                         \
        const Supplied *found = supplied_named(values, name);                                                          \
        assert_int_equal(found->bytes, sizeof expected);                                                               \
        assert_memory_equal(found->contents, expected, sizeof expected);                                               \
    } while (0)

#define SCALE "void f(int n, float *x) { for (int i = 0; i < n; i++) x[i] *= 2; }\n"

static void numbers_and_arrays_are_saved_as_they_are_on_entry(void **state)
{
    record(*state,
           "typedef struct { char tag; double weight; } Item;\n"
           "static void f(register int n, const double a, _Bool on, short grid[][3], const Item *items, float *idle)\n"
           "{ for (int i = 0; i < n; i++) grid[i][1] += on ? a * items[i].weight : 0; }\n"
           "int main(void) { static Item items[9] = {{1, 2.5}, {3, 4.5}}; short grid[9][3] = {{1, 2, 3}, {4, 5, 6}}; "
           "float idle;\n"
           "    f(2, 0.1, 1, grid, items, &idle); }\n",
           "");
    SuppliedList values = recorded_values(*state, "calls");
    assert_holds(values, "n", int, 2);
    assert_holds(values, "a", double, 0.1);
    assert_holds(values, "on", char, 1);
    assert_holds(values, "grid", short, 1, 2, 3, 4, 5);
    const Supplied *items = supplied_named(values, "items");
    assert_int_equal(items->bytes, 32);
    assert_true(((const double *)items->contents)[3] == 4.5);
    assert_int_equal(supplied_named(values, "idle")->bytes, 0);
}

static void lengths_follow_the_data(void **state)
{
    record(*state,
           "#include <math.h>\n#include <stdlib.h>\n"
           "void f(int n, const int *start, const int *column, const float *x, float *y, int *bins, int mode, int "
           "*spare)\n{\n"
           "    for (int i = 0; i < n; i++) {\n"
           "        for (int j = start[i]; j < start[i + 1]; j++) if (rand() >= 0) y[i] += x[column[j]];\n"
           "        bins[(int)floorf(x[i] / 2)]++;\n"
           "        if (mode) spare[i] = n / mode;\n    }\n}\n"
           "int main(void) { int start[9] = {0, 1, 3}, column[9] = {4, 0, 2, 8}, bins[9] = {7, 8, 9, 10}, spare;\n"
           "    float x[9] = {1, 5, 3, 4, 5, 6}, y[9] = {0}; f(2, start, column, x, y, bins, 0, &spare); }\n",
           "");
    SuppliedList values = recorded_values(*state, "calls");
    assert_holds(values, "start", int, 0, 1, 3);
    assert_holds(values, "column", int, 4, 0, 2);
    assert_holds(values, "x", float, 1, 5, 3, 4, 5);
    assert_holds(values, "bins", int, 7, 8, 9);
    assert_int_equal(supplied_named(values, "spare")->bytes, 0);
}

static void lengths_follow_tables_and_loops_with_no_counter(void **state)
{
    record(*state,
           "static const int far[] = {0, 3, 1};\n"
           "void f(int n, char *a, char *b, char *c, char *d)\n{ int near[2][2] = {{0, 1}, {2, 0}}, k = 0;\n"
           "    for (int i = 0; i < n; i++) for (int j = 0; j < 2; j++) a[i + far[j]] = b[i + near[j][0]];\n"
           "    for (int far = 1; far < n; far *= 3) c[far] = 0;\n"
           "    do d[k] = 0; while ((k += 2) < n); }\n"
           "int main(void) { static char a[99], b[99], c[99], d[99]; f(12, a, b, c, d); }\n",
           "");
    SuppliedList values = recorded_values(*state, "calls");
    assert_int_equal(supplied_named(values, "a")->bytes, 15);
    assert_int_equal(supplied_named(values, "b")->bytes, 14);
    assert_int_equal(supplied_named(values, "c")->bytes, 10);
    assert_int_equal(supplied_named(values, "d")->bytes, 11);
}

static void lengths_follow_what_the_call_will_store(void **state)
{
    Ran ran =
        record(*state,
               "#include <stdio.h>\nvoid f(int n, float *x, int *key, int *next, int *out)\n"
               "{ for (int i = 0; i < n; i++) x[i] -= 2, key[i] = x[i] > 0;\n"
               "  for (int i = 0; i < n; i++) out[next[key[i]]++] = i; }\n"
               "int main(void) { float x[] = {3, 1, 4}; int key[] = {9, 9, 9}, next[99] = {0, 5}, out[99] = {0};\n"
               "    f(3, x, key, next, out); printf(\"%g %d %d\", x[0], next[1], out[6]); }\n",
               "");
    assert_string_equal(ran.out, "1 7 2");
    SuppliedList values = recorded_values(*state, "calls");
    assert_holds(values, "x", float, 3, 1, 4);
    assert_holds(values, "next", int, 0, 5);
    assert_holds(values, "out", int, 0, 0, 0, 0, 0, 0, 0);
}

static void a_table_that_other_code_may_change_is_not_followed(void **state)
{
    write_file("program.c", "void fill(int *); void f(char *a, char *b)\n"
                            "{ int at[1] = {0}, odd[9] = {[5] = 7}; fill(at); a[at[0]] = b[odd[5]]; }\n");
    Ran ran = run_expecting(*state, 2, CAPTURE);
    assert_contains(ran.err, "how much of `a`");
    assert_contains(ran.err, "how much of `b`");
}

static void repeating_a_loop_does_not_hide_what_follows(void **state)
{
    record(*state,
           "#include <stdlib.h>\nvoid f(long steps, int n, const int *at, float *x)\n"
           "{ for (long t = 0; t < steps; t++) { if (rand() >= 0) break; for (int i = 0; i < n; i++) x[at[i]]++; }\n"
           "  int k = 0; for (int i = 0; i < n; i++) k = 2 * k + 1;\n  for (int i = 0; i < k; i++) x[at[i]] = 0; }\n"
           "int main(void) { f(1L << 60, 2, (int[]){0, 1, 3}, (float[]){1, 2, 3, 4, 5}); }\n",
           "");
    assert_holds(recorded_values(*state, "calls"), "x", float, 1, 2, 3, 4);
}

static void an_extent_gives_a_length_that_the_code_does_not(void **state)
{
    const char *source =
        "void f(int n, int k, int *next, float *x) { long atol(const char *); while (n--) x[atol(\"0\")] = *next; }\n"
        "int main(void) { int next[] = {1}; float x[9] = {1, 2, 3, 4}; f(2, 0, next, x); }\n";
    write_file("program.c", source);
    Ran ran = run_expecting(*state, 2, CAPTURE);
    assert_contains(ran.err, "program.c:1:40: cannot tell on entry how much of `x` to record");
    assert_contains(ran.err, "--extent x=LENGTH");
    assert_contains(run_expecting(*state, 2, CAPTURE " --extent x=n;abort()").err, "expected an operator before `;");
    assert_contains(run_expecting(*state, 2, CAPTURE " --extent x=0&&m").err, "`m` is not a parameter");
    assert_contains(run_expecting(*state, 2, CAPTURE " --extent x=next").err, "needs a subscript");
    assert_contains(run_expecting(*state, 2, CAPTURE " --extent n=1").err, "has no pointer `n`");
    assert_false(file_exists("recording.c"));

    record(*state, source, "--extent x=k?n/(k):next[n-2]--n+(n<<1>=0x9u)+0*(n%k)");
    assert_holds(recorded_values(*state, "calls"), "x", float, 1, 2, 3);
}

static void a_string_ends_at_its_terminator(void **state)
{
    record(*state,
           "#include <stdio.h>\nvoid f(const char *label) { puts(label); }\nint main(void) { f(\"ab\\0c\"); }\n", "");
    assert_holds(recorded_values(*state, "calls"), "label", char, 'a', 'b', 0);
}

static void null_and_overlapping_pointers_are_noted(void **state)
{
    record(*state,
           "void f(int n, const float *a, float *b, const float *c, const float *apart, const float *bias)\n"
           "{ for (int i = 0; i < n; i++) b[i] = a[i] + c[i] + apart[i] + (bias ? bias[i] : 0); }\n"
           "int main(void) { float all[20] = {0, 1, 2, 3, 4, 5, 6}; f(3, all + 4, all, all + 2, all + 7, 0); }\n",
           "");
    SuppliedList values = recorded_values(*state, "calls");
    assert_true(supplied_named(values, "bias")->null);
    assert_null(supplied_named(values, "b")->inside);
    assert_null(supplied_named(values, "apart")->inside);
    assert_string_equal(supplied_named(values, "a")->inside, "b");
    assert_int_equal(supplied_named(values, "a")->offset, 4 * sizeof(float));
    assert_string_equal(supplied_named(values, "c")->inside, "b");
    assert_holds(values, "a", float, 4, 5, 6);
}

static void globals_are_saved_as_main_left_them(void **state)
{
    record(*state,
           "static int count; double factor; __thread short table[3]; float *data;\n"
           "static double scaled(int i) { return factor * table[i % 3]; }\n"
           "void f(float *y, int factor) { for (int i = 0; i < count; i++) y[i] = data[i] * scaled(i) + factor; }\n"
           "int main(void) { float x[] = {1, 2, 3}; count = 2, factor = 0.5, table[2] = 7, data = x; f(x + 1, 9); }\n",
           "");
    SuppliedList values = recorded_values(*state, "calls");
    assert_holds(values, "count", int, 2);
    assert_holds(values, "factor", int, 9);
    assert_holds(values, "global.factor", double, 0.5);
    assert_holds(values, "table", short, 0, 0, 7);
    assert_holds(values, "data", float, 1, 2);
    assert_string_equal(supplied_named(values, "y")->inside, "data");
}

static void members_are_followed(void **state)
{
    record(
        *state,
        "typedef struct { int shape[2]; float *data, *bias, *dangling; } Matrix;\n"
        "void f(const Matrix *m, Matrix out, Matrix *none, float (*map)(float))\n"
        "{ for (int i = 0; i < m->shape[0] * m->shape[1]; i++) out.data[i] = m->data[i] + (m->bias ? *m->bias : 0);\n"
        "  if (none) none->data[0] = map(1); }\n"
        "int main(void) { float x[] = {1, 2, 3, 4, 5}, y[] = {6, 7, 8, 9, 10};\n"
        "    f(&(Matrix){{2, 2}, x, 0, (float *)8}, (Matrix){{2, 2}, y}, 0, 0); }\n",
        "--extent out.data=m->shape[0]*m.shape[1]");
    SuppliedList values = recorded_values(*state, "calls");
    assert_memory_equal(supplied_named(values, "m")->contents, ((int[]){2, 2}), 2 * sizeof(int));
    assert_holds(values, "m->data", float, 1, 2, 3, 4);
    assert_holds(values, "out.data", float, 6, 7, 8, 9);
    static const char *const nulls[] = {"m->bias", "none", "none->data", "map"};
    for (int i = 0; i < COUNT_OF(nulls); i++)
        assert_true(supplied_named(values, nulls[i])->null);
}

static void record_rows(void **state, const char *options)
{
    record(*state,
           "typedef struct { int size; double *weights; } Layer;\n"
           "void f(int n, const int *length, float **rows, Layer *layers)\n{ for (int i = 0; i < n; i++) {\n"
           "    for (int j = 0; j < length[i]; j++) rows[i][j] *= 2;\n"
           "    for (int j = 0; j < layers[i].size; j++) layers[i].weights[j] = 0; } }\n"
           "int main(void) { float a[] = {1, 2, 3}, b[] = {4, 5, 6}; double w[] = {7, 8, 9};\n"
           "    f(3, (int[]){1, 0, 3}, (float *[]){a, 0, b}, (Layer[]){{2, w}, {1, w + 2}, {0, w}}); }\n",
           options);
    SuppliedList values = recorded_values(*state, "calls");
    const Supplied *rows = supplied_named(values, "rows[]"), *weights = supplied_named(values, "layers[].weights");
    assert_int_equal(supplied_named(values, "rows")->bytes, 3 * sizeof(float *));
    assert_int_equal(rows->row_count, 3);
    assert_memory_equal(rows->rows, ((size_t[]){1, NULL_ROW, 3}), 3 * sizeof(size_t));
    assert_holds(values, "rows[]", float, 1, 4, 5, 6);
    assert_memory_equal(weights->rows, ((size_t[]){2, 1, 0}), 3 * sizeof(size_t));
    assert_holds(values, "layers[].weights", double, 7, 8, 9);
    run_expecting(*state, 0, "whet tune program.c --arguments calls --device cpu --evaluations 1");
}

static void rows_keep_their_own_lengths(void **state)
{
    record_rows(state, "");
}

static void an_extent_may_differ_from_row_to_row(void **state)
{
    record_rows(state, "--extent rows[]=length[row] --extent layers[].weights=layers[].size");
}

static void assert_lengths(SuppliedList values, const char *name, size_t first, size_t second, size_t third)
{
    const Supplied *rows = supplied_named(values, name);
    assert_int_equal(rows->row_count, 3);
    assert_memory_equal(rows->rows, ((size_t[]){first, second, third}), 3 * sizeof(size_t));
}

static void a_row_may_depend_on_its_neighbours_or_its_place(void **state)
{
    record(*state,
           "typedef struct { int size; float *weights; } Layer;\n"
           "void f(int n, Layer **layers, short **triangle, int **edges, float *x, char ***deep)\n{\n"
           "    for (int l = 1; l < n; l++) { const Layer *below = layers[l - 1]; float *w = layers[l]->weights;\n"
           "        for (int j = 0; j < layers[l]->size * below->size; j++) *w++ = 0; }\n"
           "    for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) triangle[i][j] = x[edges[i][j % 2]] + "
           "deep[0][i][j]; }\n"
           "int main(void) { static float w[99], x[99]; static short s[9]; char c[9] = {0};\n"
           "    f(3, (Layer *[]){&(Layer){5, 0}, &(Layer){3, w}, &(Layer){2, w}}, (short *[]){s, s, s},\n"
           "      (int *[]){(int[]){1, 50}, (int[]){2, 7}, (int[]){3, 4}}, x, (char **[]){(char *[]){c, c, c}}); }\n",
           "");
    SuppliedList values = recorded_values(*state, "calls");
    assert_lengths(values, "layers[]->weights", NULL_ROW, 15, 6);
    assert_lengths(values, "triangle[]", 1, 2, 3);
    assert_lengths(values, "deep[][]", 3, 3, 3);
    assert_holds(values, "edges[]", int, 1, 2, 7, 3, 4);
    assert_int_equal(supplied_named(values, "x")->bytes, 8 * sizeof(float));
}

static void only_the_first_distinct_sizes_are_kept(void **state)
{
    Workspace *workspace = *state;
    record(workspace,
           SCALE "int main(void) { float x[99] = {1}; int n[] = {3, 3, 9, 3, 5, 50};\n"
                 "    for (int i = 0; i < 6; i++) f(n[i], x); }\n",
           "--calls 3");
    run_expecting(workspace, 0, "./recording");
    assert_string_equal(list_folder(workspace, "calls"), "f.1 f.2 f.3 ");
    assert_holds(recorded_values(workspace, "calls/f.1"), "x", float, 1, 0, 0);
    assert_holds(recorded_values(workspace, "calls"), "n", int, 9);
}

static void threads_and_processes_record_each_size_once(void **state)
{
    Workspace *workspace = *state;
    record(workspace,
           "#include <pthread.h>\n#include <sys/wait.h>\n#include <unistd.h>\n" SCALE
           "static pthread_barrier_t start;\n"
           "static void *work(void *unused) { pthread_barrier_wait(&start);\n"
           "    for (int k = 0; k < 300; k++) { int n = 1000 + k % 3; float x[n];\n"
           "        for (int i = 0; i < n; i++) x[i] = n;\n        f(n, x); } return 0; }\n"
           "int main(void) { fork(); fork(); pthread_t threads[8]; pthread_barrier_init(&start, 0, 8);\n"
           "    for (int i = 0; i < 8; i++) pthread_create(&threads[i], 0, work, 0);\n"
           "    for (int i = 0; i < 8; i++) pthread_join(threads[i], 0);\n    while (wait(0) > 0); }\n",
           "");
    assert_string_equal(list_folder(workspace, "calls"), "f.1 f.2 f.3 ");
    int total = 0;
    for (int call = 1; call <= 3; call++) {
        SuppliedList values = recorded_values(workspace, arena_format(workspace->arena, "calls/f.%d", call));
        int n = *(const int *)supplied_named(values, "n")->contents;
        for (int i = 0; i < n; i++)
            assert_true(((const float *)supplied_named(values, "x")->contents)[i] == (float)n);
        total += n;
    }
    assert_int_equal(total, 3003);
}

static void memory_that_cannot_be_read_is_left_alone(void **state)
{
    record(*state,
           "#include <stdlib.h>\n#include <sys/mman.h>\n#include <unistd.h>\n"
           "int f(int n, const int *x, const int *count, int *y)\n"
           "{ for (int i = 0; i < n; i++) if (x[i] == rand() % 1) return i;\n"
           "  for (int i = 0; i < *count / (n - 100000); i++) y[i] = 0;\n  return -1; }\n"
           "int main(void) { long page = getpagesize(); char *end = (char *)mmap(0, 2 * page, 3, MAP_PRIVATE | "
           "MAP_ANONYMOUS, -1, 0) + page;\n"
           "    mprotect(end, page, PROT_NONE); int *x = (int *)end - 2; x[0] = 5; return f(100000, x, (int *)end, "
           "(int *)8) != 1; }\n",
           "");
    SuppliedList values = recorded_values(*state, "calls");
    assert_holds(values, "x", int, 5, 0);
    assert_int_equal(supplied_named(values, "count")->bytes, 0);
}

static void the_program_sees_no_difference(void **state)
{
    Workspace *workspace = *state;
    write_file("program.c",
               "\xEF\xBB\xBF#include <errno.h>\r\n#include <stdio.h>\r\n#define count @\r\n"
               "static int open = 1, write = 2, length = 3;\r\n"
               "static void f(int n, const int *restrict at, float *restrict x) { int i;\r\n"
               "    printf(\"%s %s %d %d\\n\", __FILE__, __func__, __LINE__, errno);\r\n"
               "    for (i = 0; i < n; i++) x[at[i] % n] *= 2;\r\n}\r\n#define value @\r\n"
               "int main(void) { int at[] = {1, 0}; float x[] = {1, 2}; errno = 7; f(2, at, x);\r\n"
               "    return printf(\"%d %d %d\\n\", __LINE__, (int)x[1], open + write + length) < 0; } // \xc3\xa9");
    run_expecting(workspace, 0,
                  "whet capture program.c --function f --into a\"*/\\?"
                  "?/%s\n\xff -o recording.c -- -DUNUSED=\"*/\xff");
    static const char *const builds[] = {"gcc -std=c99 -O2 -D_FORTIFY_SOURCE=2", "clang-19 -O1",
                                         "gcc -fsanitize=address,undefined"};
    for (int i = 0; i < COUNT_OF(builds); i++) {
        run_expecting(workspace, 0,
                      arena_format(workspace->arena,
                                   "%s -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Wcast-align "
                                   "-Wmissing-prototypes -Werror recording.c -o recording",
                                   builds[i]));
        Ran ran = run_expecting(workspace, 0, "./recording");
        assert_string_equal(ran.out, "program.c f 6 7\n11 4 6\n");
        assert_string_equal(ran.err, "");
    }
    assert_holds(recorded_values(workspace, "a\"*/\\?"
                                            "?/%s\n\xff"),
                 "x", float, 1, 2);
}

static void the_program_goes_on_if_nothing_can_be_saved(void **state)
{
    Workspace *workspace = *state;
    Ran ran =
        record(workspace,
               "#include <stdio.h>\n#include <sys/resource.h>\n#include <unistd.h>\n" SCALE
               "int main(void) { static float x[9999] = {1}; setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, 2000});\n"
               "    chdir(\"/\"); f(9999, x); f(9998, x); printf(\"%g\", x[0]); }\n",
               "");
    assert_string_equal(ran.out, "4");
    assert_int_equal(count_occurrences(ran.err, "whet: cannot record `f` in "), 1);
    assert_contains(ran.err, "/calls: File too large; the program goes on");
    assert_int_equal(rmdir("calls"), 0);
}

static void a_second_function_can_be_recorded_with_the_first(void **state)
{
    Workspace *workspace = *state;
    record(workspace, SCALE "int g(void) { return 0; }\nint main(void) { float x[1] = {1}; f(1, x); return g(); }\n",
           "");
    assert_contains(run_expecting(workspace, 2, "whet capture recording.c --function f --into calls").err,
                    "has a recorder already");
    run_expecting(workspace, 0, "whet capture recording.c --function g --into calls -o both.c");
    run_expecting(workspace, 0, "gcc both.c -o both");
    run_expecting(workspace, 0, "./both");
    assert_string_equal(list_folder(workspace, "calls"), "f.1 g.1 ");
}

static void the_recorder_compiles_beside_a_variant(void **state)
{
    Workspace *workspace = *state;
    write_file("program.c", SCALE);
    run_expecting(workspace, 0, CAPTURE);
    write_file("both.c", "#include <whet/variant.h>\n#include \"backends/embedded/common.h\"\n"
                         "#include \"backends/embedded/rows.h\"\n"
                         "#include \"backends/openmp/embedded/support.h\"\n#include \"recording.c\"\n");
    assert_false(symlink(workspace->repository, "whet"));
    run_expecting(workspace, 0, "gcc -Werror -Iwhet -Iwhet/include -c both.c");
}

static void wrong_usage_is_named(void **state)
{
    write_file("program.c", SCALE);
    assert_contains(run_expecting(*state, 2, "whet capture program.c").err, "add --into FOLDER");
    assert_contains(run_expecting(*state, 2, "whet capture program.c --into program.c").err, "not a folder");
    assert_contains(run_expecting(*state, 2, "whet capture program.c --into calls -o ./program.c").err,
                    "never overwrites");
    assert_contains(run_expecting(*state, 2, CAPTURE " --calls 65").err, "from 1 to 64");
    assert_string_equal(read_file(*state, "program.c"), SCALE);
    write_file("program.c", "int whet_call;\n" SCALE);
    assert_contains(run_expecting(*state, 2, CAPTURE).err, "rename `whet_call`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(numbers_and_arrays_are_saved_as_they_are_on_entry),
        WORKSPACE_TEST(lengths_follow_the_data),
        WORKSPACE_TEST(lengths_follow_tables_and_loops_with_no_counter),
        WORKSPACE_TEST(lengths_follow_what_the_call_will_store),
        WORKSPACE_TEST(a_table_that_other_code_may_change_is_not_followed),
        WORKSPACE_TEST(repeating_a_loop_does_not_hide_what_follows),
        WORKSPACE_TEST(an_extent_gives_a_length_that_the_code_does_not),
        WORKSPACE_TEST(a_string_ends_at_its_terminator),
        WORKSPACE_TEST(null_and_overlapping_pointers_are_noted),
        WORKSPACE_TEST(globals_are_saved_as_main_left_them),
        WORKSPACE_TEST(members_are_followed),
        WORKSPACE_TEST(rows_keep_their_own_lengths),
        WORKSPACE_TEST(an_extent_may_differ_from_row_to_row),
        WORKSPACE_TEST(a_row_may_depend_on_its_neighbours_or_its_place),
        WORKSPACE_TEST(only_the_first_distinct_sizes_are_kept),
        WORKSPACE_TEST(threads_and_processes_record_each_size_once),
        WORKSPACE_TEST(memory_that_cannot_be_read_is_left_alone),
        WORKSPACE_TEST(the_program_sees_no_difference),
        WORKSPACE_TEST(the_program_goes_on_if_nothing_can_be_saved),
        WORKSPACE_TEST(a_second_function_can_be_recorded_with_the_first),
        WORKSPACE_TEST(the_recorder_compiles_beside_a_variant),
        WORKSPACE_TEST(wrong_usage_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
