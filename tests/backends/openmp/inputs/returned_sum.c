#include "check.h"

static long copy_and_sum(int n, const int *from, int *to)
{
    long sum = 0;
    for (int i = 0; i < n; i++)
        sum += to[i] = from[i] + 1;
    return sum;
}

unsigned char f(int n, int result, const int *from, int *to)
{
    if (result)
        return result + copy_and_sum(n, from, to);
    else
        return 7;
}

int main(void)
{
    static int x[N + 1], y[N];
    CHECK(f(N, 0, x, y) == 7 && y[0] == 0);
    CHECK(f(N, 2, x, y) == (N + 2) % 256 && y[N - 1] == 1);
    CHECK(f(0, 2, x, y) == 2);
    /* Overlapping, it runs the original. */
    CHECK(f(100, 2, x, x + 1) == 5052 % 256 && x[100] == 100);
}
