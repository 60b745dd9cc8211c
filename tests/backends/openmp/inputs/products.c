void f(int n, int m, float *x, double *y)
{
    for (int i = 0; i < n; i++)
        x[i] = x[i] * x[i] - 1;
    for (int j = 0; j < m; j++)
        y[j] = 1 - y[j] * y[j];
}
