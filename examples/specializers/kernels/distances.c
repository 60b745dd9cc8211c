/* The sum of absolute differences between each of m points and each of n others, in d dimensions. */
#include <math.h>

void distances(int m, int n, int d, const float *x, const float *y, float *out)
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < d; k++)
                sum += fabsf(x[i * d + k] - y[j * d + k]);
            out[i * n + j] = sum;
        }
}
