#include "check.h"

void f(int n, int m, const float *const *in, const float *scale, float **out)
{
    for (int i = 0; i < n; i++)
        for (int j = 1; j <= m; j++)
            out[i][j] = in[i][j - 1] * scale[i] + in[n - 1 - i][j];
}

#ifdef WHET_CONTEXT_1

enum { ROWS = 301, COLUMNS = 77, WIDTH = COLUMNS + 1, ALL = 3 * ROWS * WIDTH };

static float memory[ALL], expected[ALL];
static int in_at[ROWS], out_at[ROWS], scale_at, live;

static void *allocate(void *user, unsigned long bytes)
{
    live += !user;
    return user ? NULL : malloc(bytes);
}

static void deallocate(void *user, void *block)
{
    (void)user;
    live--;
    free(block);
}

/* The rows of the two arrays take turns in memory, and neither's are in order. */
static void scatter(void)
{
    for (int i = 0; i < ROWS; i++) {
        in_at[i] = 2 * (i * 37 % ROWS) * WIDTH;
        out_at[i] = (2 * (i * 101 % ROWS) + 1) * WIDTH;
    }
    scale_at = 2 * ROWS * WIDTH;
}

/* Returns how often the user's own code ran. */
static unsigned long run(int out_of_memory)
{
    int n = ROWS, m = COLUMNS;
    float *in[ROWS], *out[ROWS];
    for (int k = 0; k < ALL; k++)
        memory[k] = expected[k] = (float)(k % 5 - 2);
    for (int i = 0; i < n; i++) {
        in[i] = memory + in_at[i];
        out[i] = memory + out_at[i];
        for (int j = 1; j <= m; j++)
            expected[out_at[i] + j] = expected[in_at[i] + j - 1] * expected[scale_at + i] + expected[in_at[n - 1 - i] + j];
    }
    whet_context_1 context = {.allocate = allocate, .deallocate = deallocate, .user = out_of_memory ? &n : NULL};
    CHECK(whet_f_prepare(&context) == 0);
    whet_f_run(&context, (void *[]){&n, &m, in, memory + scale_at, out}, NULL);
    whet_f_release(&context);
    for (int k = 0; k < ALL; k++)
        CHECK(close_to(memory[k], expected[k], 0));
    CHECK(live == 0);
    scatter();
    return context.fallbacks;
}

int main(void)
{
    scatter();
    CHECK(run(0) == 0);
    CHECK(run(1) == 1);

    in_at[5] = in_at[200];
    CHECK(run(0) == 0);
    out_at[5] = out_at[200];
    CHECK(run(0) == 1);
    out_at[5] = in_at[200] + COLUMNS - 1;
    CHECK(run(0) == 1);
    scale_at = out_at[17];
    CHECK(run(0) == 1);

    /* Element 0 of an output row is never touched, so it may be the last of another. */
    out_at[5] = scale_at + ROWS;
    out_at[6] = out_at[5] + COLUMNS;
    CHECK(run(0) == 0);

    f(0, 9, NULL, NULL, NULL);
    f(9, 0, NULL, NULL, NULL);
}
#endif
