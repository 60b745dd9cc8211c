void expected(int n, float factor, const float *x, float *y)
{
    for (int i = 0; i < n; i++)
        y[i] = factor * x[i];
}
