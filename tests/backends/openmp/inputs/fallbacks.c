#include "check.h"

/* Names that the variant's own code uses. */
#define queue 1
#define range 2
#define threads 3

double f(int n, const double *x, double *out)
{
    double sum = 0;
    for (int i = 0; i < n; i++) {
        out[i] = range * x[i] + queue;
        sum += out[i];
    }
    return sum;
}

/* The rest needs the variant, and so is hidden from import. */
#ifdef WHET_CONTEXT_1

static void *no_memory(void *user, unsigned long bytes)
{
    ++*(int *)user;
    (void)bytes;
    return NULL;
}

/* Returns how often the user's own code ran. */
static unsigned long run(whet_context_1 context, int shift, double *memory)
{
    int n = N;
    double result = 0, expected = 0, *copy = calloc(3 * N, sizeof *copy);
    for (int i = 0; i < 3 * N; i++)
        memory[i] = copy[i] = i % 7 == 0 ? -1 : i % 5;
    for (int i = 0; i < n; i++)
        expected += copy[N + shift + i] = 2 * copy[N + i] + 1;
    CHECK(whet_f_prepare(&context) == 0);
    whet_f_run(&context, (void *[]){&n, memory + N, memory + N + shift}, &result);
    whet_f_release(&context);
    CHECK(close_to(result, expected, 0) && memcmp(memory, copy, 3 * N * sizeof *copy) == 0);
    free(copy);
    return context.fallbacks;
}

int main(void)
{
    static double memory[2][3 * N];
    whet_context_1 plain = {0};
    CHECK(run(plain, N, memory[0]) == 0);
    CHECK(run(plain, 0, memory[0]) == 0);
    CHECK(run(plain, 1, memory[0]) == 1);
    CHECK(run(plain, 1 - N, memory[0]) == 1);

    int requests = 0;
    CHECK(run((whet_context_1){.allocate = no_memory, .user = &requests}, N, memory[0]) == 1 && requests == 1);

#pragma omp parallel for
    for (int k = 0; k < 2; k++)
        CHECK(run(plain, N, memory[k]) == 0);
}
#endif
