#include "check.h"

void f(int n, int m, int p, const float *a, const float *b, float *c)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            float sum = 1;
            for (int k = 0; k < p; k++)
                sum += a[i * p + k] * b[k * m + j];
            c[i * m + j] = sum;
        }
}

/* The rest needs the variant, and so is hidden from import. */
#ifdef WHET_CONTEXT_1

void omp_set_max_active_levels(int);

enum { ROOM = 1 << 15, FENCE = 1 << 16 };

/* Leaves room after the block, which must stay as it is. `user` keeps the size. */
static void *fenced(void *user, unsigned long bytes)
{
    *(unsigned long *)user = bytes;
    return memset(malloc(bytes + FENCE), 0xff, bytes + FENCE);
}

static void check_fence(void *user, void *block)
{
    for (int k = 0; k < FENCE; k++)
        CHECK(((unsigned char *)block)[*(unsigned long *)user + k] == 0xff);
    free(block);
}

static void *no_memory(void *user, unsigned long bytes)
{
    (void)user, (void)bytes;
    return NULL;
}

/* Returns how often the user's own code ran. */
static unsigned long run(int n, int m, int p, void *(*allocate)(void *, unsigned long))
{
    float *a = calloc(3 * ROOM, sizeof *a), *b = a + ROOM, *c = b + ROOM;
    for (int k = 0; k < 2 * ROOM; k++)
        a[k] = (float)(k * 31 % 7 - k % 5);
    unsigned long bytes = 0;
    whet_context_1 context = {.allocate = allocate, .deallocate = check_fence, .user = &bytes};
    CHECK(whet_f_prepare(&context) == 0);
    whet_f_run(&context, (void *[]){&n, &m, &p, a, b, c}, NULL);
    whet_f_release(&context);
    for (int at = 0; at < ROOM; at++) {
        int is_set = n > 0 && m > 0 && at < n * m;
        float expected = (float)is_set;
        for (int k = 0; is_set && k < p; k++)
            expected += a[at / m * p + k] * b[k * m + at % m];
        CHECK(c[at] == expected);
    }
    free(a);
    return context.fallbacks;
}

int main(void)
{
    static const int SIZES[] = {-3, 0, 1, 9};
    for (int k = 0; k < 64; k++)
        run(SIZES[k % 4], SIZES[k / 4 % 4], SIZES[k / 16], fenced);
    CHECK(run(203, 77, 61, fenced) == 0);
    CHECK(run(203, 77, 61, no_memory) == 1);

    /* In a team of one it starts its own. In a larger one, a thread's number is the caller's business. */
    omp_set_max_active_levels(2);
    for (int callers = 1; callers <= 4; callers += 3) {
#pragma omp parallel num_threads(callers)
        {
            CHECK(run(203, 77, 61, fenced) == 0);
            CHECK(run(5, 5, 61, fenced) == 0);
        }
    }
}
#endif
