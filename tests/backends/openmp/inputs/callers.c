#define _GNU_SOURCE
#include "check.h"

#include <dlfcn.h>
#include <pthread.h>

/* Two recurrences, which become tasks that hand back a result each, and a histogram, which needs scratch memory. */
unsigned f(int n, const unsigned char *x, const unsigned char *y, int *counts)
{
    unsigned first = 1, second = 2;
    for (int i = 0; i < n; i++)
        first = first * 31 + x[i];
    for (int j = 1; j < n; j++)
        second = second * 37 + y[j] * y[j - 1];
    for (int k = 2; k < n; k++)
        counts[y[k]] += 1;
    return first ^ second;
}

/* The rest needs the variant, and so is hidden from import. */
#ifdef WHET_CONTEXT_1

void omp_set_max_active_levels(int);

static __thread int threads_started;

/* Stands before the C library's, for OpenMP's runtime too. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *data)
{
    threads_started++;
    return ((__typeof__(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, start, data);
}

static void *no_memory(void *user, unsigned long bytes)
{
    (void)user, (void)bytes;
    return NULL;
}

/* Each seed has its own data. Without a context, it calls the drop-in function. */
static void check_call(unsigned seed, whet_context_1 *context)
{
    int n = N, counts[256] = {0}, expected[256] = {0};
    unsigned char *x = malloc(2 * N), *y = x + N;
    unsigned first = 1, second = 2, result = 0;
    for (int i = 0; i < 2 * N; i++)
        x[i] = (unsigned char)((seed = seed * 1664525 + 1013904223) >> 24);
    for (int i = 0; i < n; i++) {
        first = first * 31 + x[i];
        second = i ? second * 37 + y[i] * y[i - 1] : second;
        expected[y[i]] += i >= 2;
    }
    if (context) {
        CHECK(whet_f_prepare(context) == 0);
        whet_f_run(context, (void *[]){&n, x, y, counts}, &result);
        whet_f_release(context);
    } else {
        result = f(n, x, y, counts);
    }
    CHECK(result == (first ^ second) && memcmp(counts, expected, sizeof counts) == 0);
    free(x);
}

static void *keep_calling(void *seed)
{
    for (unsigned k = 0; k < 4; k++)
        check_call(*(unsigned *)seed + k, NULL);
    return NULL;
}

int main(void)
{
    whet_context_1 plain = {0}, starved = {.allocate = no_memory};
    check_call(1, &plain);
    check_call(2, &starved);
    CHECK(plain.fallbacks == 0 && starved.fallbacks == 1);

    /* Inside a team it starts no threads, even where OpenMP would. This comes before any have been left idle. */
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
        int before = threads_started;
        check_call(3, NULL);
        CHECK(threads_started == before);
    }

    unsigned seeds[] = {100, 200, 300, 400};
    pthread_t callers[4];
    for (int k = 0; k < 4; k++)
        CHECK(pthread_create(&callers[k], NULL, keep_calling, &seeds[k]) == 0);
    for (int k = 0; k < 4; k++)
        CHECK(pthread_join(callers[k], NULL) == 0);

    /* Not all of the team calls, so a barrier that bound to it would hang. */
    for (int levels = 1; levels <= 2; levels++) {
        omp_set_max_active_levels(levels);
#pragma omp parallel for num_threads(4)
        for (int k = 0; k < 3; k++)
            keep_calling(&seeds[k]);
#pragma omp parallel num_threads(3)
#pragma omp single
        for (int k = 0; k < 4; k++) {
#pragma omp task
            check_call(seeds[k], NULL);
        }
    }
}
#endif
