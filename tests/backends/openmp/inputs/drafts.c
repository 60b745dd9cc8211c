#include "check.h"

double f(int last, int first, const int *start, const int *column, const double *x, double *y, float *largest)
{
    double total = 0;
    for (int row = first; row < last; row++) {
        double sum = y[row + 1], most = 0;
        for (int at = start[row]; at < start[row + 1]; at++) {
            sum += x[column[at]];
            most = x[column[at]] > most ? x[column[at]] : most;
        }
        y[row + 1] = sum;
        largest[row] = (float)most;
        total += most;
    }
    return total;
}

/* The rest needs the variant, and so is hidden from import. */
#ifdef WHET_CONTEXT_1

enum { LONGEST = 6, REACH = 50, Y = 2 * REACH, ROOM = Y + N + REACH };

static void *no_memory(void *user, unsigned long bytes)
{
    (void)user;
    (void)bytes;
    return NULL;
}

/* `x` lies right before `y`. One subscript, in the row `odd`, is `stray`. Returns how often the user's own code ran. */
static unsigned long run(whet_context_1 context, int first, int last, int odd, int stray)
{
    static int start[N + 1], column[LONGEST * N];
    static double memory[ROOM], copy[ROOM];
    static float largest[N], expected[N];
    for (int row = 0; row < N; row++) {
        start[row + 1] = start[row] + (row == odd ? 3 : row * 7 % LONGEST);
        largest[row] = expected[row] = -1;
    }
    for (int at = 0; at < start[N]; at++)
        column[at] = at * 13 % (2 * REACH) - REACH;
    column[start[odd] + 1] = stray;
    for (int i = 0; i < ROOM; i++)
        memory[i] = copy[i] = i % 9;

    double total = 0, result = -1;
    for (int row = first; row < last; row++) {
        double sum = copy[Y + row + 1], most = 0;
        for (int at = start[row]; at < start[row + 1]; at++) {
            sum += copy[REACH + column[at]];
            most = fmax(most, copy[REACH + column[at]]);
        }
        copy[Y + row + 1] = sum;
        total += expected[row] = (float)most;
    }
    CHECK(whet_f_prepare(&context) == 0);
    whet_f_run(&context, (void *[]){&last, &first, start, column, memory + REACH, memory + Y, largest}, &result);
    whet_f_release(&context);
    CHECK(result == total && !memcmp(memory, copy, sizeof copy) && !memcmp(largest, expected, sizeof largest));
    return context.fallbacks;
}

int main(void)
{
    whet_context_1 plain = {0};
    const int ends[] = {0, 5, 6, 22, 300, N};
    for (int k = 0; k < 6; k++)
        CHECK(run(plain, 5, ends[k], 0, 0) == 0);

    /* The first result is y[6]. */
    const int rows[] = {5, 6, 1000, N / 2, N - 1};
    for (int k = 0; k < 5; k++) {
        CHECK(run(plain, 5, N, rows[k], REACH + 5) == 0);
        CHECK(run(plain, 5, N, rows[k], REACH + 6) == 1);
    }
    CHECK(run(plain, 5, N, 4, REACH + 6) == 0);
    CHECK(run((whet_context_1){.allocate = no_memory}, 5, N, 0, 0) == 1);
}
#endif
