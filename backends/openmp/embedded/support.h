#ifndef WHET_OPENMP_1
#define WHET_OPENMP_1

/* Other headers would bring names that the rest of the file may have its own use for. */
#if __STDC_HOSTED__ && __has_include(<features.h>)
#include <features.h> /* for the C library's version */
#endif
#ifdef _OPENMP
int omp_in_parallel(void);
int omp_get_max_threads(void);
#define whet_threads() (omp_in_parallel() ? 1L : (long)omp_get_max_threads())
#else
#define whet_threads() 1L
#endif

#ifdef __x86_64__
#define whet_target(features) __attribute__((target(features)))
#define whet_cpu_has(feature) __builtin_cpu_supports(feature)
#define whet_fence() __asm__ volatile("sfence" ::: "memory")
#else
#define whet_target(features)
#define whet_cpu_has(feature) 1
#define whet_fence()
#endif

/* The minor version of the glibc whose vector math functions -lm brings, or 0. */
#if defined __x86_64__ && defined __GLIBC__ && !defined WHET_NO_VECTOR_LIBM
#define WHET_VECTOR_LIBM __GLIBC_MINOR__
#else
#define WHET_VECTOR_LIBM 0
#endif

#define whet_all(vector, a) ((a) - (vector){0})
#define whet_at(vector, pointer) (*(vector *)(pointer))

#define whet_select(mask, a, b)                                                                                        \
    __extension__({                                                                                                    \
        __auto_type whet_m = (mask);                                                                                   \
        __auto_type whet_t = (a);                                                                                      \
        (__typeof__(whet_t))(((__typeof__(whet_m))whet_t & whet_m) | ((__typeof__(whet_m))(b) & ~whet_m));             \
    })

#define whet_pick(test, a, b)                                                                                          \
    __extension__({                                                                                                    \
        __auto_type whet_a = (a);                                                                                      \
        __auto_type whet_b = (b);                                                                                      \
        whet_select(whet_a test whet_b, whet_a, whet_b);                                                               \
    })

/* One lane at a time. `formula` reads the lanes as whet_x, whet_y and whet_z. */
#define whet_each(formula, a, b, c)                                                                                    \
    __extension__({                                                                                                    \
        __auto_type whet_a = (a);                                                                                      \
        __auto_type whet_b = (b);                                                                                      \
        __auto_type whet_c = (c);                                                                                      \
        __typeof__(whet_a + whet_a) whet_r = whet_a;                                                                   \
        for (unsigned whet_k = 0; whet_k < sizeof whet_r / sizeof whet_r[0]; whet_k++) {                               \
            __auto_type whet_x = whet_a[whet_k];                                                                       \
            __auto_type whet_y = whet_b[whet_k];                                                                       \
            __auto_type whet_z = whet_c[whet_k];                                                                       \
            whet_r[whet_k] = (formula);                                                                                \
        }                                                                                                              \
        whet_r;                                                                                                        \
    })

#endif

/* Variants from older releases bring the block above without these, and may stand earlier in the file. */
#ifndef WHET_OPENMP_BUFFERS_1
#define WHET_OPENMP_BUFFERS_1

#ifdef _OPENMP
int omp_get_thread_num(void);
#define whet_thread() ((long)omp_get_thread_num())
#else
#define whet_thread() 0L
#endif
#define whet_aligned_to_line __attribute__((__aligned__(64)))

#endif
