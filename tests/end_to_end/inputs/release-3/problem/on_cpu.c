void on_cpu(int n, float factor, const float *x, float *y)
{
    for (int start = 0; start < n; start += BLOCK)
        for (int i = start; i < start + BLOCK; i++)
            y[i] = factor * x[i];
}
