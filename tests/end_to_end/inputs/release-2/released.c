float gain;

float scaled(int n, float offset, const float *x, float *y)
{
    float total = 0;
    for (int i = 0; i < n; i++) {
        y[i] = gain * x[i] + offset;
        total += y[i];
    }
    return total;
}
