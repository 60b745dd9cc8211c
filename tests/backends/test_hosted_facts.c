/* What an OpenCL variant tells libwhet of its arrays, and whether it can be called without waiting. */
#include "tests/support/device_variant.h"
#include "tests/support/snippet.h"
#include "tests/support/workspace.h"

#include <string.h>

#define HEAD "void f(int n, const float *x, float *y)"
#define AXPY "for (int i = 0; i < n; i++) y[i] += 2 * x[i];"

static const Device GPU = {.kind = DEVICE_OPENCL,
                           .name = "a card",
                           .gpu = true,
                           .cores = 100,
                           .vector_bytes = 16,
                           .largest_group = 1024,
                           .local_bytes = 48 << 10,
                           .largest_buffer = 1L << 32,
                           .doubles = true,
                           .exact_floats = true};

/* The letters, and " enqueues" if that is promised. */
static const char *facts_of(Arena *arena, const char *source)
{
    static const char MACRO[] = "#ifdef WHET_HOSTED_1\n#define WHET_HOSTED_ARRAYS_1 \"";
    long *arguments = NEW_ARRAY(arena, long, MAX_PARAMETERS);
    arguments[0] = 256;
    VariantRequest request = {import_snippet(arena, source), arguments, .device = &GPU, .forced = true};
    const char *text = generate_variant(arena, &request).text;
    assert_non_null(text);
    assert_contains(text, MACRO);
    const char *letters = strstr(text, MACRO) + strlen(MACRO);
    return arena_format(arena, "%.*s%s", (int)strcspn(letters, "\""), letters,
                        strstr(text, "#define WHET_HOSTED_ENQUEUES_1\n") ? " enqueues" : "");
}

#define assert_facts(source, expected) assert_string_equal(facts_of(*state, source), expected)

static void plain_kernels_only_enqueue(void **state)
{
    assert_facts(HEAD "{ const int m = n; /* x */ " AXPY "} ", "-dd enqueues");
    assert_facts("#define N 64\nvoid f(int n, const float a[][N], const float b[static N][N], float c[][N]) {"
                 "for (int i = 0; i < n; i++) for (int j = 0; j < N; j++) { float s = 0;"
                 "for (int k = 0; k < N; k++) s += a[i][k] * b[k][j]; c[i][j] = s; } }",
                 "-ddd enqueues");
    assert_facts("void f(int n, float *u, float *v) { for (int t = 0; t < n; t++) {"
                 "for (int i = 1; i < n; i++) v[i] = u[i - 1] + u[i + 1]; float *w = u; u = v; v = w; } }",
                 "-dd enqueues");
    assert_facts("#include <assert.h>\n" HEAD "{ assert(n > 0 && \"x\"); // y\n" AXPY "}", "-dd enqueues");
}

static void an_array_that_is_not_used_is_untouched(void **state)
{
    assert_facts("void f(int n, const float *x, float *y, float *z, float *w) { (void)z;" AXPY "}", "-dd-- enqueues");
}

static void results_and_second_regions_must_be_waited_for(void **state)
{
    assert_facts("float f(int n, const float *x) { float s = 0; for (int i = 0; i < n; i++) s += x[i]; return s; }",
                 "-d");
    assert_facts(HEAD "{" AXPY "volatile int pause = 0;" AXPY "}", "-dd");
    assert_facts(HEAD "{ for (volatile int t = 0; t < 3; t++) {" AXPY "} }", "-dd");
    assert_facts(
        "const float w[2] = {1, 2}; float v[2];" HEAD "{ for (int i = 0; i < n; i++) y[i] = x[i] * v[i & 1]; }", "-dd");
}

static void the_host_reads_subscripts_and_sizes(void **state)
{
    assert_facts(
        "void f(int n, const int *k, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = x[k[i]]; }",
        "-rdd");
    assert_facts("void f(const int *n, float *y) { for (int i = 0; i < *n; i++) y[i] = 1; }", "rd");
    assert_facts("void f(int n, const int *k, float y[k[0]]) { for (int i = 0; i < n; i++) y[i] = 1; }", "-rd");
    assert_facts("void f(int n, int *k, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = x[k[i]];"
                 "volatile int pause = 0; for (int i = 0; i < n; i++) k[i] = 0; }",
                 "-hdd");
}

static void code_outside_the_regions_keeps_what_it_names(void **state)
{
    assert_facts(HEAD "{ volatile float first = x[0];" AXPY "}", "-rd");
    assert_facts(HEAD "{" AXPY "volatile float first = 1; y[0] = first; }", "-dh");
    assert_facts(HEAD "{" AXPY "float *volatile copy = (void *)0; copy = y; *copy = 1; }", "-hh");
    assert_facts(HEAD "{ float *volatile copy = y;" AXPY "*copy = 1; }", "-dh");
}

static void what_may_hide_an_access_keeps_every_array(void **state)
{
    assert_facts("void other(void);" HEAD "{" AXPY "other(); }", "-hh");
    assert_facts("void other(void);" HEAD "{" AXPY "(other)(); }", "-hh");
    assert_facts("#define FIRST y[0]\n" HEAD "{" AXPY "volatile float first = FIRST; }", "-hh");
    assert_facts("float *kept;" HEAD "{" AXPY "volatile float one = 1; *kept = one; }", "-hh");
    assert_facts("void f(int n, const float *x, float **rows) {"
                 "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) rows[i][j] = x[j]; }",
                 "-hh");
}

static void packed_structs_stay_on_the_host(void **state)
{
    assert_facts("typedef struct { float mass; int count; } Body; void f(int n, const float *x, Body *b) {"
                 "for (int i = 0; i < n; i++) { b[i].mass = x[i]; b[i].count++; } }",
                 "-dh");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(plain_kernels_only_enqueue),
        ARENA_TEST(an_array_that_is_not_used_is_untouched),
        ARENA_TEST(results_and_second_regions_must_be_waited_for),
        ARENA_TEST(the_host_reads_subscripts_and_sizes),
        ARENA_TEST(code_outside_the_regions_keeps_what_it_names),
        ARENA_TEST(what_may_hide_an_access_keeps_every_array),
        ARENA_TEST(packed_structs_stay_on_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
