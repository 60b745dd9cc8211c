#ifndef WHET_COMMON_1
#define WHET_COMMON_1

#define whet_min(a, b)                                                                                                 \
    __extension__({                                                                                                    \
        __auto_type whet_a = (a);                                                                                      \
        __auto_type whet_b = (b);                                                                                      \
        whet_a < whet_b ? whet_a : whet_b;                                                                             \
    })
#define whet_max(a, b)                                                                                                 \
    __extension__({                                                                                                    \
        __auto_type whet_a = (a);                                                                                      \
        __auto_type whet_b = (b);                                                                                      \
        whet_a > whet_b ? whet_a : whet_b;                                                                             \
    })

/* A region sees `long long` as `long`, so the compiler must not rule out by type that it touches the caller's data. */
#define whet_forget_types() __asm__ volatile("" ::: "memory")

/* The user's macros are in force where this is called, and may have the field's name. */
static inline void whet_count_fallback(whet_context_1 *whet)
{
    whet->fallbacks++;
}

/* Adds an array to a block of scratch memory, and returns where it starts. Too much makes the allocation fail. */
static inline unsigned long whet_reserve(unsigned long *bytes, long count, unsigned long size)
{
    unsigned long start = *bytes, most = ~0ul >> 2, wanted = count > 0 ? (unsigned long)count : 0;
    *bytes = start >= most || wanted > most / size ? most : start + (wanted * size + 63) / 64 * 64;
    return start;
}

static inline void *whet_allocate(whet_context_1 *whet, unsigned long bytes)
{
    return whet->allocate ? whet->allocate(whet->user, bytes + 64) : __builtin_malloc(bytes + 64);
}

static inline void *whet_place(void *block, unsigned long start)
{
    return (char *)block + (-(unsigned long)block & 63) + start;
}

static inline void whet_deallocate(whet_context_1 *whet, void *block)
{
    if (!whet->allocate)
        __builtin_free(block);
    else if (whet->deallocate)
        whet->deallocate(whet->user, block);
}

#endif

#ifdef WHET_HOSTED_1
static inline void whet_count_hosted_fallback(whet_context_1 *whet)
{
    whet_count_fallback(whet);
    whet_hosted_fall_back(whet->user);
}
#define whet_count_fallback whet_count_hosted_fallback
#endif
