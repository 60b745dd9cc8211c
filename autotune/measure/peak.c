/* The loops are part of whet, since building them for each run would take longer than running them. whet is built for
 * any processor, so each loop is there in every width, and keeps its speed under other flags and under sanitizers. */
#include "autotune/measure/peak.h"

#include "autotune/measure/clock.h"
#include "autotune/measure/memory.h"
#include "autotune/measure/team.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CHAINS = 12, /* independent operations, enough to hide their latency */
    STREAMS = 4, /* a core that follows one array does not keep memory busy */
    GRANULE = 1024,
    STAGGER = 320, /* keeps the streams in different sets of the caches */
    LEAST_ROUNDS = 4,
    ROUND_STEPS = 100000,
    ROUND_BYTES = 16 << 20, /* for each thread */
};

/* Past the caches, more changes nothing. */
static const double LEAST_BEYOND_CACHES = 128e6, MOST_BYTES = 512e6;

static const double SPIN_SECONDS = 0.02;

#define EACH_CHAIN(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11)
#define START_CHAIN(k) Vector chain##k = zero;
#define FUSED_STEP(k) __asm__ volatile("vfmadd231ps %1, %1, %0" : "+v"(chain##k) : "v"(zero));
#define PLAIN_STEP(k)                                                                                                  \
    chain##k = chain##k * zero + zero;                                                                                 \
    KEEP(chain##k);

#ifdef __x86_64__
#define KEEP(vector) __asm__ volatile("" : "+v"(vector))
#elif defined __aarch64__
#define KEEP(vector) __asm__ volatile("" : "+w"(vector))
#else
#define KEEP(vector) __asm__ volatile("" : "+m"(vector))
#endif

#define DEFINE_LOOPS(width, STEP, ...)                                                                                 \
    __attribute__((no_sanitize("address", "undefined"), __VA_ARGS__)) static void compute_##width(void)                \
    {                                                                                                                  \
        typedef float Vector __attribute__((vector_size(width)));                                                      \
        Vector zero = {0};                                                                                             \
        KEEP(zero);                                                                                                    \
        EACH_CHAIN(START_CHAIN)                                                                                        \
        for (int step = 0; step < ROUND_STEPS; step++) {                                                               \
            EACH_CHAIN(STEP)                                                                                           \
        }                                                                                                              \
    }                                                                                                                  \
    __attribute__((no_sanitize("address", "undefined"), __VA_ARGS__)) static void sweep_##width(                       \
        char *memory, size_t length, bool updates)                                                                     \
    {                                                                                                                  \
        typedef int Vector __attribute__((vector_size(width)));                                                        \
        size_t count = length / sizeof(Vector), pitch = (length + STAGGER) / sizeof(Vector);                           \
        volatile Vector *a = (Vector *)memory, *b = a + pitch, *c = b + pitch, *d = c + pitch;                         \
        for (size_t k = 0; updates && k < count; k++) {                                                                \
            Vector first = a[k], second = b[k], third = c[k], fourth = d[k];                                           \
            a[k] = first + 1, b[k] = second + 1, c[k] = third + 1, d[k] = fourth + 1;                                  \
        }                                                                                                              \
        for (size_t k = 0; !updates && k < count; k++) {                                                               \
            Vector all = a[k] | b[k] | c[k] | d[k];                                                                    \
            KEEP(all);                                                                                                 \
        }                                                                                                              \
    }

DEFINE_LOOPS(16, PLAIN_STEP, noinline)
#ifdef __x86_64__
DEFINE_LOOPS(32, FUSED_STEP, target("avx2,fma"))
DEFINE_LOOPS(64, FUSED_STEP, target("avx512f"))
#endif

typedef struct {
    int vector_bytes;
    void (*compute)(void);
    void (*sweep)(char *memory, size_t length, bool updates);
} Loops;

static Loops loops_for(const Device *device)
{
#ifdef __x86_64__
    if (device->vector_bytes >= 32)
        return device->vector_bytes == 32 ? (Loops){32, compute_32, sweep_32} : (Loops){64, compute_64, sweep_64};
#endif
    (void)device;
    return (Loops){16, compute_16, sweep_16};
}

typedef enum { PROBE_COMPUTE, PROBE_READ, PROBE_UPDATE, PROBE_COUNT } Probe;

typedef struct {
    Loops loops;
    int threads;
    char *memory;
    size_t length, block; /* of one stream, and of one thread's memory */
    long sweeps;          /* in a round */
    double seconds;
    double best[PROBE_COUNT]; /* the shortest round */
    atomic_int joined;
    atomic_long arrivals;
    atomic_bool enough, abandoned;
} Survey;

/* A barrier that spins, since waking a thread would take a good part of a round. To yield at once would hand
 * the processor to any other program, in every round. */
static void meet(Survey *survey)
{
    long all = (atomic_fetch_add(&survey->arrivals, 1) / survey->threads + 1) * survey->threads;
    double patience = clock_seconds() + SPIN_SECONDS;
    while (survey->arrivals < all && !survey->abandoned)
        if (clock_seconds() > patience)
            sched_yield();
}

/* Where the threads need every processor, each gets its own. Otherwise the scheduler knows best which are idle. */
static void settle_on_processor(const Survey *survey, int number)
{
    cpu_set_t allowed, own;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) != survey->threads)
        return;
    CPU_ZERO(&own);
    for (size_t processor = 0; processor < CPU_SETSIZE; processor++)
        if (CPU_ISSET(processor, &allowed) && number-- == 0)
            CPU_SET(processor, &own);
    sched_setaffinity(0, sizeof own, &own);
}

static void run_rounds(Survey *survey, Probe probe, char *memory, bool leads)
{
    double began = clock_seconds();
    for (int round = 1;; round++) {
        /* Read first, so that the time covers all threads even if this one is late. */
        double start = clock_seconds();
        meet(survey);
        if (probe == PROBE_COMPUTE)
            survey->loops.compute();
        for (long sweep = 0; probe != PROBE_COMPUTE && sweep < survey->sweeps; sweep++)
            survey->loops.sweep(memory, survey->length, probe == PROBE_UPDATE);
        meet(survey);
        if (leads) {
            double end = clock_seconds();
            survey->best[probe] = round == 1 ? end - start : fmin(survey->best[probe], end - start);
            survey->enough = round >= LEAST_ROUNDS && end - began > survey->seconds;
        }
        meet(survey);
        if (survey->enough || survey->abandoned)
            return;
    }
}

static void *take_part(void *data)
{
    Survey *survey = data;
    int number = atomic_fetch_add(&survey->joined, 1);
    settle_on_processor(survey, number);
    char *memory = survey->memory + (size_t)number * survey->block;
    memset(memory, 1, survey->block);
    for (Probe probe = 0; probe < PROBE_COUNT; probe++)
        run_rounds(survey, probe, memory, number == 0);
    return NULL;
}

static void run_threads(Survey *survey)
{
    pthread_t threads[CPU_SETSIZE];
    int started = 0;
    while (started < survey->threads && pthread_create(&threads[started], NULL, take_part, survey) == 0)
        started++;
    survey->abandoned = started < survey->threads;
    while (started-- > 0)
        pthread_join(threads[started], NULL);
}

Peak measure_peak(const Device *device, double working_set, double seconds)
{
    Survey survey = {loops_for(device), (int)fmax(fmin(device->cores, processor_count()), 1), .seconds = seconds};
    double threads = survey.threads, streams = threads * (double)STREAMS;
    double caches = (double)device->cache_bytes[2] + threads * (double)device->cache_bytes[1];
    double most = fmin(fmin(fmax(8 * caches, LEAST_BEYOND_CACHES), MOST_BYTES), memory_available() / 2);
    survey.length = GRANULE * (size_t)fmax(ceil(fmin(working_set, most) / streams / (double)GRANULE), 1);
    survey.block = STREAMS * (survey.length + GRANULE);
    survey.sweeps = (long)((ROUND_BYTES - 1) / (STREAMS * survey.length) + 1);

    size_t bytes = survey.block * (size_t)survey.threads;
    survey.memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (survey.memory == MAP_FAILED)
        return (Peak){0};
    madvise(survey.memory, bytes, MADV_HUGEPAGE);
    run_threads(&survey);
    munmap(survey.memory, bytes);
    if (survey.abandoned)
        return (Peak){0};

    double lanes = (double)survey.loops.vector_bytes / sizeof(float);
    double swept = streams * (double)survey.length * (double)survey.sweeps;
    return (Peak){2 * lanes * threads * (double)(CHAINS * ROUND_STEPS) / survey.best[PROBE_COMPUTE],
                  swept / survey.best[PROBE_READ], 2 * swept / survey.best[PROBE_UPDATE]};
}
