#include "check.h"

void f(int n, double **cost)
{
    for (int i = n - 1; i >= 0; i--)
        for (int j = i + 1; j < n; j++)
            for (int k = i; k < j; k++)
                cost[i][j] = fmin(cost[i][j], cost[i][k] + cost[k + 1][j]);
}

enum { SIDE = 150 };

int main(void)
{
    static double memory[SIDE][SIDE];
    double *cost[SIDE];
    for (int i = 0; i < SIDE; i++) {
        cost[i] = memory[i * 7 % SIDE];
        for (int j = i; j < SIDE; j++)
            cost[i][j] = j == i ? i : 1e9;
    }
    f(SIDE, cost);
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            CHECK(cost[i][j] == (j < i ? 0 : (i + j) * (j - i + 1) / 2));
}
