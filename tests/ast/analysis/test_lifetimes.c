#include "ast/analysis/lifetimes.h"
#include "ast/passes/outlining.h"
#include "ast/passes/transform.h"
#include "ast/text.h"
#include "ast/walk.h"
#include "backends/backend.h"
#include "tests/support/rewriting.h"

#define EACH "for (long i = 0; i < n; i++) "
#define CELLS EACH "for (long j = 0; j < n; j++) "
#define CHAIN EACH "p[i] = x[i];" EACH "q[i] = p[n - 1 - i];" EACH "r[i] = q[n - 1 - i];" EACH "y[i] = r[n - 1 - i];"

/* `body` has the temporaries `float p`, `float q`, and `r` of the given type. */
static const Region *region_with(Pass *pass, const char *type, const char *body)
{
    const Region *region = region_of(
        pass,
        arena_format(pass->arena, "void f(long n, float *x, float *y) { float p[n], q[n]; %s r[n]; %s }", type, body));
    return outline_region(pass, region, region, "f", false)->region;
}

static const char *groups_of(Pass *pass, const Region *region, const Stmt *body)
{
    Text text = {.arena = pass->arena};
    Sharing sharing = share_storage(pass->arena, body, region->scratch, NULL, NULL);
    FOR_EACH (group, sharing) {
        FOR_EACH (array, *group)
            text_add(&text, "%s", (*array)->name);
        text_add(&text, ";");
    }
    return text_string(&text);
}

static void assert_groups(Pass *pass, const char *type, const char *body, const char *expected)
{
    const Region *region = region_with(pass, type, body);
    assert_string_equal(groups_of(pass, region, region->body), expected);
}

static void an_array_takes_the_place_of_one_that_is_done_with(void **state)
{
    assert_groups(*state, "float", CHAIN, "pr;q;");
    assert_groups(*state, "float", "if (n > 3) {" CHAIN "}", "pr;q;");
}

static void a_later_use_keeps_an_array(void **state)
{
    assert_groups(*state, "float", CHAIN EACH "y[i] += p[i];", "p;q;r;");
    assert_groups(*state, "float", CHAIN "if (p[0] > 0) y[0] = 0;", "p;q;r;");
}

static void types_loops_and_tasks_keep_arrays_apart(void **state)
{
    Pass *pass = *state;
    assert_groups(pass, "int", CHAIN, "p;q;r;");
    assert_groups(pass, "float",
                  EACH "p[i] = 0; for (long t = 0; t < n; t++) {" EACH "q[i] = p[n - 1 - i];" EACH
                       "r[i] = q[n - 1 - i];" EACH "y[i] = r[n - 1 - i] + q[t]; } y[0] = q[0] + r[0];",
                  "p;q;r;");
    const Region *region = region_with(pass, "float", CHAIN);
    Stmt *tasks = stmt_copy(pass->arena, region->body);
    tasks->block.tasks = true;
    assert_string_equal(groups_of(pass, region, tasks), "p;q;r;");
    assert_string_equal(groups_of(pass, region, NULL), "p;q;r;");
}

/* whet_check_kernels asks before outlining has given the temporaries their lengths. */
static void a_device_can_be_asked_about_arrays_of_no_length_yet(void **state)
{
    Pass *pass = *state;
    const Region *region =
        region_of(pass, "#include <stdlib.h>\nvoid f(long n, float *x) {"
                        "float *p = malloc(4 * n * n), *q = malloc(4 * n * n);" CELLS "p[i * n + j] = x[j];" EACH
                        "x[i] = p[i * n + i];" CELLS "q[i * n + j] = x[j];" EACH "x[i] = q[i * n + i];"
                        "free(p); free(q); }");
    StmtList loops = stmt_outer_loops(pass->arena, region->body);
    FOR_EACH (loop, loops)
        region = spread_loop(pass, region, (*loop)->loop.iterator, SPREAD_ITEMS, 64, 1);
    assert_null(region->scratch.items[0]->dimensions[0]);
    assert_true(opencl_can_write(pass, &(Device){.kind = DEVICE_OPENCL, .largest_group = 256}, region));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(a_device_can_be_asked_about_arrays_of_no_length_yet),
        PASS_TEST(an_array_takes_the_place_of_one_that_is_done_with),
        PASS_TEST(a_later_use_keeps_an_array),
        PASS_TEST(types_loops_and_tasks_keep_arrays_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
