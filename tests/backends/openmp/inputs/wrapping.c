#include "check.h"

void f(unsigned long n, unsigned long m, unsigned long seed, unsigned shift, const int *k, const int *x, int *y)
{
    for (unsigned long i = 0; i < n; i++)
        y[i] = x[i * 6364136223846793005ul % m] + x[(i + seed) % m] + x[k[(unsigned)i + shift + 100]];
}

int main(void)
{
    static int k[N + 100], x[N], y[N];
    for (int i = 0; i < N; i++)
        x[i] = k[i] = i;
    static const unsigned long seeds[] = {3, 0x7ffffffffffffff0, 3};
    static const unsigned shifts[] = {0, 0, -50u};
    for (int run = 0; run < 3; run++) {
        f(1000, 997, seeds[run], shifts[run], k, x, y);
        for (unsigned long i = 0; i < 1000; i++)
            CHECK((unsigned long)y[i] ==
                  i * 6364136223846793005ul % 997 + (i + seeds[run]) % 997 + (shifts[run] + 100) + i);
    }
}
