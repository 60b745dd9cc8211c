#include "check.h"

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

void f(int n, int *a, unsigned *b, long *c, unsigned long *d)
{
    for (int i = 0; i < n; i++)
        a[i] = GREATER(a[i], a[n + i]);
    for (int i = 0; i < n; i++)
        b[i] = LESSER(b[i], b[n + i]);
    for (int i = 0; i < n; i++)
        c[i] = LESSER(c[i], c[n + i]);
    for (int i = 0; i < n; i++)
        d[i] = GREATER(d[i], d[n + i]);
}

int main(void)
{
    enum { HALF = 99 };
    int a[2 * HALF];
    unsigned b[2 * HALF];
    long c[2 * HALF];
    unsigned long d[2 * HALF];
    for (int i = 0; i < 2 * HALF; i++)
        d[i] = c[i] = (int)(b[i] = a[i] = i % 2 ? -1 : 1);
    f(HALF, a, b, c, d);
    for (int i = 0; i < HALF; i++)
        CHECK(a[i] == 1 && b[i] == 1 && c[i] == -1 && d[i] == ~0UL);
}
