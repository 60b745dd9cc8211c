/* Picks one of a function's entries for this machine and a call's sizes. */
#ifndef WHET_DISPATCH_1
#define WHET_DISPATCH_1

#define WHET_DISPATCH_1_FUNCTION static __attribute__((__unused__))

typedef double whet_dispatch_1_size;

/* How far this machine is from an entry's. Another model of processor is nearer by each instruction set they share. */
enum {
    WHET_DISPATCH_1_UNUSABLE = -1,
    WHET_DISPATCH_1_UNRATED,
    WHET_DISPATCH_1_OWN,
    WHET_DISPATCH_1_OTHER_MODEL = 1000,
    WHET_DISPATCH_1_LAST_RESORT
};

typedef struct {
    int count, size_count;
    const whet_dispatch_1_size *tuned; /* each entry's sizes in turn */
    int *ratings;
    int (*rate)(int entry);
    void (*lock)(int take); /* null if rating an entry twice does no harm */
} whet_dispatch_1;

#ifdef __x86_64__
#define whet_dispatch_1_has(feature) (__builtin_cpu_init(), __builtin_cpu_supports(feature))

WHET_DISPATCH_1_FUNCTION int whet_dispatch_1_is_model(const char *model)
{
    unsigned words[13] = {0};
    for (unsigned *part = words, leaf = 0x80000002; leaf <= 0x80000004; part += 4, leaf++)
        __asm__ volatile("cpuid" : "=a"(part[0]), "=b"(part[1]), "=c"(part[2]), "=d"(part[3]) : "a"(leaf), "c"(0));
    const char *name = (const char *)words;
    while (*name == ' ')
        name++;
    for (; *model && *model == *name; name++)
        model++;
    while (*name == ' ')
        name++;
    return !*model && !*name;
}
#else
#define whet_dispatch_1_has(feature) 1
#define whet_dispatch_1_is_model(model) (__builtin_strcmp(model, "unknown processor") == 0)
#endif

/* The product of the ratios, each taken so that it is 1 or more. */
static __inline__ double whet_dispatch_1_distance(const double *tuned, const double *sizes, int count)
{
    double distance = 1;
    for (int k = 0; k < count; k++) {
        double size = sizes[k] > 1 ? sizes[k] : 1;
        distance *= size > tuned[k] ? size / tuned[k] : tuned[k] / size;
    }
    return distance;
}

WHET_DISPATCH_1_FUNCTION __attribute__((__noinline__)) void whet_dispatch_1_rate(const whet_dispatch_1 *table,
                                                                                 int entry)
{
    if (table->lock)
        table->lock(1);
    if (__atomic_load_n(&table->ratings[entry], __ATOMIC_ACQUIRE) == WHET_DISPATCH_1_UNRATED)
        __atomic_store_n(&table->ratings[entry], table->rate(entry), __ATOMIC_RELEASE);
    if (table->lock)
        table->lock(0);
}

/* The usable entry with the nearest sizes, then the best rating, then the lowest number; or -1. An entry is rated only
 * when it could win, so calls that stay on the processor never start an OpenCL driver. */
static __inline__ int whet_dispatch_1_pick(const whet_dispatch_1 *table, const double *sizes)
{
    for (;;) {
        int best = -1, best_rating = 0, unrated = 0;
        double least = 0;
        for (int entry = 0; entry < table->count; entry++) {
            int known = __atomic_load_n(&table->ratings[entry], __ATOMIC_ACQUIRE);
            int rating = known == WHET_DISPATCH_1_UNRATED ? WHET_DISPATCH_1_OWN : known;
            if (rating == WHET_DISPATCH_1_UNUSABLE)
                continue;
            double distance =
                whet_dispatch_1_distance(table->tuned + entry * table->size_count, sizes, table->size_count);
            if (best < 0 || distance < least || (distance <= least && rating < best_rating)) {
                best = entry;
                best_rating = rating;
                least = distance;
                unrated = known == WHET_DISPATCH_1_UNRATED;
            }
        }
        if (!unrated)
            return best;
        whet_dispatch_1_rate(table, best);
    }
}

#endif
