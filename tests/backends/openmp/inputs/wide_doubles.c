#include "check.h"

void f(int n, const float *x, float *y)
{
    for (int i = 0; i < n; i++)
        y[i] = (float)(2.0 > x[i] ? 2.0 : x[i]);
}

int main(void)
{
    static float x[99], y[99];
    for (int i = 0; i < 99; i++)
        x[i] = (float)(i % 5);
    f(99, x, y);
    for (int i = 0; i < 99; i++)
        CHECK(y[i] == (i % 5 < 2 ? 2 : i % 5));
}
