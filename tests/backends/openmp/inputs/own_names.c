/* Names that the C library's headers or the variant's context have, and a type that the tree knows by another name. */
#define abs(x) ((x) < 0 ? -(x) : (x))
#define fallbacks 3
enum { PATH_MAX = 1 };

long long f(int n, long long *y)
{
    y[1] = 6;
    volatile int before = 0;
    for (int i = 1; i < n; i++)
        y[i] = abs(y[i - 1]) * fallbacks + PATH_MAX;
    volatile int after = 0;
    return y[1] + before + after;
}

int main(void)
{
    static long long y[10] = {1};
    long long (*volatile call)(int, long long *) = f;
    return call(10, y) != 4 * PATH_MAX;
}
