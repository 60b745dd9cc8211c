#include "check.h"

#include <fenv.h>

void f(int n, const float *x, const double *z, float *y, double *w)
{
    for (int i = 0; i < n; i++) {
        y[i] = roundf(x[i]);
        y[n + i] = rintf(x[i]);
        y[2 * n + i] = copysignf(3, x[i]);
        y[3 * n + i] = fminf(fmaxf(x[i], -2), 2);
        y[4 * n + i] = fmaf(x[i], x[i], -1);
    }
    for (int i = 0; i < n; i++) {
        w[i] = round(z[i]);
        w[n + i] = rint(z[i]);
        w[2 * n + i] = copysign(z[i], -1);
    }
}

static int same(double got, double expected)
{
    return isnan(expected) ? isnan(got) : got == expected && !signbit(got) == !signbit(expected);
}

int main(void)
{
    static const double VALUES[] = {0,          1e-40,      0.3,  0.5,      1.5, 2.5,         1.0001, 0x1p23 - 0.5,
                                    0x1p23 + 1, 0x1p52 + 1, 3e38, INFINITY, NAN, 0x1p52 - 0.5};
    enum { KINDS = sizeof VALUES / sizeof *VALUES, COUNT = 16 * KINDS };
    static float x[COUNT], y[5 * COUNT];
    static double z[COUNT], w[3 * COUNT];
    /* Each value with both signs, and the number just below it. */
    for (int i = 0; i < COUNT; i++) {
        double value = i & 1 ? -VALUES[i / 4 % KINDS] : VALUES[i / 4 % KINDS];
        x[i] = i & 2 ? nextafterf((float)value, 0) : (float)value;
        z[i] = i & 2 ? nextafter(value, 0) : value;
    }
    f(COUNT, x, z, y, w);
    for (int i = 0; i < COUNT; i++) {
        CHECK(same(y[i], roundf(x[i])) && same(w[i], round(z[i])));
        CHECK(same(y[COUNT + i], rintf(x[i])) && same(w[COUNT + i], rint(z[i])));
        CHECK(same(y[2 * COUNT + i], copysignf(3, x[i])) && same(w[2 * COUNT + i], copysign(z[i], -1)));
        CHECK(same(y[3 * COUNT + i], fminf(fmaxf(x[i], -2), 2)));
        CHECK(same(y[4 * COUNT + i], fmaf(x[i], x[i], -1)));
    }

    CHECK(!fesetround(FE_UPWARD));
    f(COUNT, x, z, y, w);
    CHECK(!fesetround(FE_TONEAREST));
    for (int i = 0; i < COUNT; i++)
        CHECK(same(y[i], roundf(x[i])) && same(w[i], round(z[i])));
}
