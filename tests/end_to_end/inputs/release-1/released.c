#include <math.h>

float norms(int n, int m, float *const *rows, float *out)
{
    float total = 0;
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < m; j++)
            sum += rows[i][j] * rows[i][j];
        out[i] = sqrtf(sum);
        total += sum;
    }
    return total;
}
