#include "check.h"

static float (*f(int n, float rows[][4]))[4]
{
    for (int i = 0; i < n; i++)
        rows[i][1] = 2;
    return rows + n;
}

int main(void)
{
    static float rows[N][4];
    CHECK(f(N - 1, rows) == &rows[N - 1] && rows[N - 2][1] == 2 && rows[N - 1][1] == 0);
}
