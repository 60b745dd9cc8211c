/* Calls the kernels at many sizes, on small whole numbers, so that any order of summing gives the same output. */
#include <stdio.h>

float weighted_dot(int n, const float *x, const float *y);
void shift(int n, const int *x, int *y);

int main(void)
{
    enum { MOST = 9000 };
    static float x[MOST], y[MOST];
    static int from[MOST], to[MOST];
    for (int i = 0; i < MOST; i++) {
        x[i] = (float)(i % 7 - 2);
        y[i] = (float)(i % 5);
        from[i] = i * 37 % 1001;
    }
    for (int n = 0; n < MOST; n = 2 * n + 1) {
        shift(n, from, to);
        unsigned long digest = 0;
        for (int i = 0; i < MOST; i++)
            digest = digest * 31 + (unsigned long)to[i];
        printf("%d %.1f %lu\n", n, (double)weighted_dot(n, x, y), digest);
    }
    return 0;
}
