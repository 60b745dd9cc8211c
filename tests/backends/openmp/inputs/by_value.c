#include "check.h"

typedef struct {
    int n;
    int *x;
} Vector;

typedef struct {
    const int sum;
    long double half;
} Summary;

static Summary f(Vector v, int finish(int), long double divisor)
{
    int sum = 0;
    for (int i = 0; i < v.n; i++)
        sum += v.x[i];
    v.n = 0;
    return (Summary){finish(sum), sum / divisor};
}

int main(void)
{
    static int x[N] = {-3, [N - 1] = -4};
    Vector v = {N, x};
    Summary summary = f(v, abs, 2);
    CHECK(summary.sum == 7 && summary.half == -3.5L && v.n == N);
}
