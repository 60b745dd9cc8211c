#include "check.h"

void f(int n, const float *x, const float *y, float *root, float *least, float *most, float *mixed)
{
    for (int i = 0; i < n; i++) {
        root[i] = 1 / sqrtf(x[i]);
        least[i] = fminf(x[i], y[i]);
        most[i] = x[i] > y[i] ? x[i] : y[i];
        mixed[i] = x[i] != x[i] ? -1 : 0 * y[i] + fabsf(floorf(x[i])) + expf(-fabsf(y[i]));
    }
}

int main(void)
{
    static const float values[] = {0, -0.0f, 1e-40f, 1e-37f, 0.3f, 2, -2.5f, 3e38f, INFINITY, -INFINITY, NAN};
    static float x[N], y[N], root[N], least[N], most[N], mixed[N];
    /* Long runs of one value, so that whole vectors take the fast path too. */
    for (int i = 0; i < N; i++) {
        x[i] = values[i / 97 % 11];
        y[i] = values[i % 11];
    }
    f(N, x, y, root, least, most, mixed);
    for (int i = 0; i < N; i++) {
        CHECK(close_to(root[i], 1 / sqrt(x[i]), 4e-7));
        CHECK(close_to(least[i], fminf(x[i], y[i]), 0));
        CHECK(close_to(most[i], x[i] > y[i] ? x[i] : y[i], 0));
        CHECK(close_to(mixed[i], x[i] != x[i] ? -1 : 0 * y[i] + fabsf(floorf(x[i])) + expf(-fabsf(y[i])), 1e-6));
    }
}
