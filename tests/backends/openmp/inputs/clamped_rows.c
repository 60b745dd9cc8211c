#include "check.h"

void f(int n, int m, const float *caps, float **rows)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            if (rows[i][j] > 0 && rows[i][j] > caps[j])
                rows[i][j] = caps[j];
}

int main(void)
{
    float first[] = {1, 9}, second[] = {9, -1};
    f(2, 2, (float[]){2, 3}, (float *[]){first, second});
    CHECK(first[0] == 1 && first[1] == 3 && second[0] == 2 && second[1] == -1);
}
