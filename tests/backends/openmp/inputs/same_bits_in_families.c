#include "check.h"

/* A pipeline, a stencil in time, a scan, a product of matrices and a chain of them. Vector libm shows which elements
 * were left to scalar code. */
void f(int n, int m, const float *x, float *y, float *u, float *v, float *sums, float *product, float *chain)
{
    float *t = malloc(n * sizeof *t);
    for (int i = 0; i < n; i++) {
        t[i] = expf(x[i]);
        t[i] *= sinf(t[i]);
    }
    for (int i = 2; i < n - 2; i++)
        y[i] = logf(9 + t[i - 2] + t[i] * t[i + 2]);
    free(t);
    for (int step = 0; step < 8; step++) {
        for (int j = 1; j < n - 1; j++)
            v[j] = sinf(u[j - 1] + u[j + 1]);
        for (int j = 1; j < n - 1; j++)
            u[j] = v[j - 1] - 0.3f * v[j + 1];
    }
    float sum = 0;
    for (int k = 3; k < n; k++)
        sums[k] = sum += u[k] * 0.7f;
    for (int r = 0; r < m; r++)
        for (int c = 0; c < m; c++)
            for (int k = 0; k < m; k++)
                product[r * m + c] += y[r * m + k] * u[k * m + c];
    for (int p = 0; p < m - 1; p++)
        for (int q = 0; q < m; q++)
            for (int k = 0; k < m; k++)
                chain[p] += product[p * m + q] * v[q * m + k] * x[k];
}

/* The rest needs the variant, and so is hidden from import. */
#ifdef WHET_CONTEXT_1

void omp_set_num_threads(int);

enum { M = 301, ARRAYS = 7 };

static void *no_memory(void *user, unsigned long bytes)
{
    (void)user, (void)bytes;
    return NULL;
}

static float *call(int offset, int starved)
{
    int n = N, m = M;
    float *memory = calloc(ARRAYS * N + 16, sizeof *memory), *a = memory + offset;
    for (int i = 0; i < N; i++)
        a[i] = a[2 * N + i] = (float)(i % 1009) / 499 - 1;
    whet_context_1 context = {.allocate = starved ? no_memory : NULL};
    whet_f_run(&context, (void *[]){&n, &m, a, a + N, a + 2 * N, a + 3 * N, a + 4 * N, a + 5 * N, a + 6 * N}, NULL);
    CHECK((int)context.fallbacks == starved);
    return memmove(memory, a, ARRAYS * N * sizeof *a);
}

static void compare(const float *expected, float *got)
{
    for (int k = 0; k < ARRAYS; k++)
        if (memcmp(expected + k * N, got + k * N, N * sizeof *got) != 0)
            printf("array %d differs\n", k);
    free(got);
}

int main(void)
{
    static const int THREADS[] = {2, 3, 7};
    omp_set_num_threads(1);
    float *expected = call(0, 0);
    CHECK(expected[6 * N] != 0);
    for (int k = 0; k < 3; k++) {
        omp_set_num_threads(THREADS[k]);
        compare(expected, call(5 * k, 0));
    }
#pragma omp parallel num_threads(2)
    compare(expected, call(0, 0));

    /* Without memory the original runs, on arrays that nothing has written yet. */
    float *original = call(0, 1);
    for (int i = 0; i < ARRAYS * N; i++)
        CHECK(fabsf(expected[i] - original[i]) <= 1e-3f * (fabsf(original[i]) + 100) / (i < 4 * N ? 100 : 1));
    free(original);
    free(expected);
}
#endif
