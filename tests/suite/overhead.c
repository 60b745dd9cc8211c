/* What libwhet costs: a call beside the same call of the emitted function, and the time to load. `make overhead` runs
 * it, with the config of examples/production/smooth.c as its argument. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <whet/whet.h>

enum { N = 8, CALLS = 200000, ROUNDS = 21 };

void smooth(int n, float blend, const float *weights, const float *signal, float *out);

static float weights[N], samples[N], out[N];
static whet_function *general, *bound;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void require(bool succeeded, const whet_error *error)
{
    if (succeeded)
        return;
    fprintf(stderr, "%s\n", error->message);
    exit(1);
}

static void call(whet_function *function, const whet_argument *arguments, size_t count)
{
    whet_error error;
    require(whet_call(function, arguments, count, &error) == WHET_OK, &error);
}

static void emitted(void)
{
    smooth(N, 0.5F, weights, samples, out);
}

static void by_position(void)
{
    whet_argument arguments[] = {whet_integer(N), whet_real(0.5), WHET_ARRAY(weights, N), WHET_ARRAY(samples, N),
                                 WHET_ARRAY(out, N)};
    call(general, arguments, 5);
}

static void by_name(void)
{
    whet_argument arguments[] = {whet_named("n", whet_integer(N)), whet_named("blend", whet_real(0.5)),
                                 whet_named("weights", WHET_ARRAY(weights, N)),
                                 whet_named("signal", WHET_ARRAY(samples, N)), whet_named("out", WHET_ARRAY(out, N))};
    call(general, arguments, 5);
}

static void all_bound(void)
{
    call(bound, NULL, 0);
}

static whet_function *load(const char *path)
{
    whet_error error;
    whet_config *config = whet_config_load(path, &error);
    whet_function *function =
        config ? whet_function_open(config, NULL, &(whet_options){.never_compile = true}, &error) : NULL;
    require(function != NULL, &error);
    whet_config_free(config);
    return function;
}

/* In a process that has loaded nothing yet, up to the end of the first call. */
static double time_to_load(const char *path)
{
    int ends[2];
    double seconds = 0;
    if (pipe(ends))
        exit(1);
    if (fork() == 0) {
        double start = now();
        general = load(path);
        by_position();
        seconds = now() - start;
        _exit(write(ends[1], &seconds, sizeof seconds) != sizeof seconds);
    }
    close(ends[1]);
    if (read(ends[0], &seconds, sizeof seconds) != sizeof seconds || wait(NULL) < 0)
        exit(1);
    close(ends[0]);
    return seconds;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times)
{
    qsort(times, ROUNDS, sizeof *times, by_value);
    return times[ROUNDS / 2];
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*call)(void);
    } WAYS[] = {{"emitted C", emitted}, {"by position", by_position}, {"by name", by_name}, {"all bound", all_bound}};
    enum { WAY_COUNT = sizeof WAYS / sizeof *WAYS };
    const char *path = argc > 1 ? argv[1] : "smooth.json";
    double loads[ROUNDS], times[WAY_COUNT][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        loads[round] = time_to_load(path);
    printf("%-12s %7.2f ms\n", "load", 1e3 * median(loads));

    whet_error error;
    whet_argument all[] = {whet_integer(N), whet_real(0.5), WHET_ARRAY(weights, N), WHET_ARRAY(samples, N),
                           WHET_ARRAY(out, N)};
    general = load(path);
    require((bound = whet_function_bind(general, all, 5, &error)) != NULL, &error);
    for (int round = 0; round < ROUNDS; round++)
        for (int way = 0; way < WAY_COUNT; way++) {
            double start = now();
            for (int turn = 0; turn < CALLS; turn++)
                WAYS[way].call();
            times[way][round] = (now() - start) / (double)CALLS;
        }
    for (int way = 0; way < WAY_COUNT; way++)
        printf("%-12s %7.0f ns, %+5.0f\n", WAYS[way].name, 1e9 * median(times[way]),
               1e9 * (median(times[way]) - median(times[0])));
    whet_function_free(bound);
    whet_function_free(general);
    return 0;
}
