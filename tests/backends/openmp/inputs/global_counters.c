#include "check.h"

int i, j;

void f(int n, int m, const int *seen, int *out)
{
    for (i = 0; i < n; i++)
        for (j = 0; j < m; j++)
            out[i * m + j] = *seen;
}

int main(void)
{
    static int out[N * 3];
    f(N, 3, &(int){7}, out);
    CHECK(out[0] == 7 && out[N * 3 - 1] == 7 && i == N && j == 3);
    f(N, 3, &i, out);
    CHECK(out[2] == 0 && out[3] == 1 && out[N * 3 - 1] == N - 1);
    f(N, 3, &j, out);
    CHECK(out[0] == 0 && out[1] == 1 && out[N * 3 - 1] == 2);
}
