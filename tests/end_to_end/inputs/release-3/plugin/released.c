void doubled(int n, const unsigned *x, unsigned *y)
{
    for (int i = 0; i < n; i++)
        y[i] = x[i] * 2;
}
