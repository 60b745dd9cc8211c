/* A search's results move from a table into variables. */
#include "ast/passes/notes.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"

static const Region *search_of(Pass *pass, const char *body)
{
    return region_of(pass,
                     arena_format(pass->arena,
                                  "void f(long n, float s, float *x, float *y) { for (long i = 0; i < n; i++) { %s } }",
                                  body));
}

static const Region *noted(Pass *pass, const Region *region)
{
    return with_notes_in_variables(pass, region, stmt_find_loop(region->body, loop_named(pass, region, "i")));
}

static void the_elements_are_stored_only_if_they_were_before(void **state)
{
    Pass *pass = *state;
    assert_region(pass, noted(pass, search_of(pass, "if (x[i] < x[n]) { x[n] = x[i]; y[1] = 7; }")),
                  "if (0 < n) { int found = 0; float x_element = x[n]; float y_element = (float)0;"
                  " for (long i = 0; i < n; i++) {"
                  "   if (x[i] < x_element) { x_element = x[i]; y_element = 7.0f; found = 1; } }"
                  " if (found != 0) { x[n] = x_element; y[1] = y_element; } }");
}

static void other_loops_stay_as_they_are(void **state)
{
    Pass *pass = *state;
    static const char *const BODIES[] = {"if (x[i] < x[3]) { x[3] = x[i]; y[1] = 7; }",
                                         "if (x[i] < y[0]) { y[0] = x[i]; y[n - 4] = 7; }",
                                         "if (x[i] < y[0]) { y[0] = x[i]; y[i + 1] = 7; }",
                                         "if (x[i] < y[0]) { y[0] = x[i]; y[1] += 1; }",
                                         "if (x[i] < y[0]) { y[0] = x[i]; if (s > 0) y[1] = 7; }",
                                         "y[1] = 7; if (x[i] < y[0]) y[0] = x[i];"};
    for (int k = 0; k < COUNT_OF(BODIES); k++) {
        const Region *region = search_of(pass, BODIES[k]);
        assert_ptr_equal(noted(pass, region), region);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(the_elements_are_stored_only_if_they_were_before),
        PASS_TEST(other_loops_stay_as_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
