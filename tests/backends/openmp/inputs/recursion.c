#include "check.h"

static int f(register int n, int *x)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i]++;
    CHECK(strcmp(__func__, "f") == 0 && strcmp(__FUNCTION__, "f") == 0);
    return n > 1000 ? sum + f(n / 2, x) : sum;
}

int main(void)
{
    static int x[4000];
    CHECK(f(4000, x) == 0 + 2000 + 2 * 1000);
}
