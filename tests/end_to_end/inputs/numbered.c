#include <assert.h>
#include <stdio.h>

#define HERE __LINE__
#define CHECK(condition) do { if (!(condition)) return -HERE; } while (0)

static int refusal(void) { return __LINE__; }

int checked(int n, const float *x, float *y)
{
    assert(n >= 0);
    CHECK(n != 5);
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[i];
    y[0] = sum;
    CHECK(n != 6);
    if (n == 7)
        return refusal();
    return 0;
}

void stamped(int n, const int *from, int *to)
{
    for (int i = 0; i < n; i++)
        to[i] = from[i] + __LINE__;
}

int main(void)
{
    static float x[99] = {1, 2, 3}, y[1];
    static int apart[99], overlapping[100];
    stamped(99, (int[99]){0}, apart);
    stamped(99, overlapping, overlapping + 1);
    printf("%d %d %d ", checked(5, x, y), checked(6, x, y), checked(7, x, y));
    printf("%g %d %d %d\n", y[0], apart[98], overlapping[99], __LINE__);
    return 0;
}
