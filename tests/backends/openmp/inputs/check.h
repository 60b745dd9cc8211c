/* Each program here defines f, which whet replaces, and checks it in main against the C that f is written in. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                                               \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                                    \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)

static inline int close_to(double got, double expected, double share)
{
    return got == expected || (isnan(got) && isnan(expected)) ||
           (isfinite(expected) && fabs(got - expected) <= share * fabs(expected));
}

enum { N = 100003 };
