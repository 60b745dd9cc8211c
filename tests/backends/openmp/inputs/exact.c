#include "check.h"

void f(int n, const float *x, float *out)
{
    for (int i = 0; i < n; i++)
        out[i] = x[i] * x[i] - 1 + sinf(x[i]) * 1e-7f;
}

int main(void)
{
    static float x[N + 1], out[N];
    for (int i = 0; i <= N; i++)
        x[i] = 1 + (float)i / (1 << 22);
    /* Then again with overlap, which takes the fallback. */
    for (int round = 0; round < 2; round++) {
        static float before[N + 1];
        memcpy(before, x, sizeof x);
        float *result = round ? x : out;
        f(N, x + 1, result);
        for (int i = 0; i < N; i++) {
            volatile float square = before[i + 1] * before[i + 1], small = sinf(before[i + 1]) * 1e-7f;
            CHECK(result[i] == square - 1 + small);
        }
    }
}
