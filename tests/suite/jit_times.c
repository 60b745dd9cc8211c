/* What libwhet-jit costs: `make jit-times` runs this on an empty cache. Each length gets a first call, a first call of
 * a new whet_jit that finds the disk filled, and then many calls. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <whet/jit.h>

enum { LONGEST = 10000000 };

static float x[LONGEST], y[LONGEST], z[LONGEST], r[LONGEST], s;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

__attribute__((noinline)) static void plain_loop(long n)
{
    float total = 0;
    for (long i = 0; i < n; i++) {
        r[i] = 2 * x[i] + 3 * y[i] + 4 * z[i];
        total += r[i] * r[i];
    }
    s = total;
}

/* The least of the rounds, for one call. With no whet_jit it is the plain loop's. */
static double time_calls(whet_jit *jit, long n, int rounds, long calls)
{
    whet_error error;
    whet_argument arguments[] = {whet_named("x", WHET_ARRAY(x, n)), whet_named("y", WHET_ARRAY(y, n)),
                                 whet_named("z", WHET_ARRAY(z, n)), whet_named("r", WHET_ARRAY(r, n)),
                                 whet_named("s", WHET_ARRAY(&s, 1))};
    double least = 0;
    for (int round = 0; round < rounds; round++) {
        double start = now();
        whet_callable *callable = jit ? whet_jit_expressions(jit, "r = 2*x + 3*y + 4*z; s = sum(r*r)", &error) : NULL;
        for (long call = 0; call < calls; call++)
            if (!jit) {
                plain_loop(n);
            } else if (!callable || whet_jit_call(callable, arguments, 5, &error) != WHET_OK) {
                fprintf(stderr, "%s\n", error.message);
                exit(1);
            }
        double seconds = (now() - start) / (double)calls;
        least = !round || seconds < least ? seconds : least;
    }
    return least;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    for (long i = 0; i < LONGEST; i++)
        x[i] = y[i] = z[i] = r[i] = (float)(i % 7);
    static const long LENGTHS[] = {1, 10000, 1000000, LONGEST};
    for (int index = 0; index < 4; index++) {
        long n = LENGTHS[index], calls = 2 * LONGEST / (n + 200) + 1;
        char cache[4096];
        (void)snprintf(cache, sizeof cache, "%s-%ld", argv[1], n);
        whet_options loading = {.cache = cache};
        whet_jit *first = whet_jit_new(NULL, &loading, NULL), *second = whet_jit_new(NULL, &loading, NULL);
        if (!first || !second)
            return 1;
        double cold = time_calls(first, n, 1, 1), disk = time_calls(second, n, 1, 1);
        double memory = time_calls(second, n, 5, calls);
        printf("n=%-9ld first %.2f s, from disk %.2f ms, from memory %.3f us; a plain loop %.3f us\n", n, cold,
               1e3 * disk, 1e6 * memory, 1e6 * time_calls(NULL, n, 5, calls));
        whet_jit_free(first);
        whet_jit_free(second);
    }
    return 0;
}
