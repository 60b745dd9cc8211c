/* Threads that meet a text at the same moment, through two whet_jits with one cache. `make test` also runs this under
 * ThreadSanitizer. */
#include "tests/support/jitting.h"

#include <pthread.h>

enum { THREADS = 6, LENGTH = 500 };

typedef struct {
    whet_jit *jit;
    int number, mistakes;
} Caller;

static void *call_often(void *data)
{
    Caller *caller = data;
    int x[LENGTH], y[LENGTH];
    for (int n = 0; n < LENGTH; n += 7) {
        for (int i = 0; i < n; i++)
            x[i] = y[i] = i;
        whet_argument arguments[] = {whet_named("a", whet_integer(caller->number)), VECTOR(x, n), VECTOR(y, n)};
        caller->mistakes +=
            whet_jit_call(whet_jit_expressions(caller->jit, "y = a*x + y", NULL), arguments, 3, NULL) != WHET_OK;
        for (int i = 0; i < n; i++)
            caller->mistakes += y[i] != caller->number * i + i;
    }
    return NULL;
}

static void each_jit_specializes_once_for_all_threads(void **state)
{
    Workspace *workspace = *state;
    whet_jit *jits[] = {plain_jit(workspace), plain_jit(workspace)};
    pthread_t threads[THREADS];
    Caller callers[THREADS];
    for (int index = 0; index < THREADS; index++) {
        callers[index] = (Caller){jits[index % 2], index + 1, 0};
        assert_false(pthread_create(&threads[index], NULL, call_often, &callers[index]));
    }
    for (int index = 0; index < THREADS; index++)
        pthread_join(threads[index], NULL);
    for (int index = 0; index < THREADS; index++)
        assert_int_equal(callers[index].mistakes, 0);
    int runs = runs_of_whet(workspace);
    assert_in_range(runs, 2, 4);

    Caller later = {plain_jit(workspace), 9, 0};
    call_often(&later);
    assert_int_equal(later.mistakes, 0);
    assert_int_equal(runs_of_whet(workspace), runs);
    whet_jit_free(later.jit);
    whet_jit_free(jits[0]);
    whet_jit_free(jits[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORKSPACE_TEST(each_jit_specializes_once_for_all_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
