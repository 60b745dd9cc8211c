#include "check.h"

#include <limits.h>

/* If `out` is `count`, the first store sets the size. Before that it may be any number, whose multiples wrap around. */
void f(int n, const long *count, long *out, int *squares)
{
    for (int i = 0; i < n; i++)
        squares[i] = i * i;
    out[0] = 1;
    for (long i = 0; i < 3 * *count; i++)
        out[i + 1] = 7;
}

int main(void)
{
    static const long STALE[] = {LONG_MAX, LONG_MAX / 2, LONG_MAX / 3 + 1, LONG_MAX / 24, LONG_MIN, LONG_MIN / 2, 0};
    int squares[3];
    for (unsigned k = 0; k < sizeof STALE / sizeof *STALE; k++) {
        long out[] = {STALE[k], 5, 5, 5, 5};
        f(3, out, out, squares);
        CHECK(out[0] == 1 && out[1] == 7 && out[3] == 7 && out[4] == 5);
    }
}
