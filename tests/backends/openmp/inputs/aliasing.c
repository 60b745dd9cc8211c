#include "check.h"

/* Everything that `table` is used for must wait until `filled`, which is the same array, has been filled. */
void f(int n, int *filled, const int *table, const int *order, const int *x, int *y)
{
    for (int i = 0; i < n; i++)
        filled[i] = 1;
    int share = n / table[0];
    for (int i = 0; i < share; i++)
        y[i] = x[order[table[i]]];
}

int main(void)
{
    static int table[N], y[N];
    for (int i = 1; i < N; i++)
        table[i] = 1 << 30;
    f(N, table, table, (int[]){0, 2}, (int[]){5, 6, 7}, y);
    CHECK(y[0] == 7 && y[N - 1] == 7);
}
