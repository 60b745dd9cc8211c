#include "check.h"

static int first_above(const int *table, int count, int x)
{
    for (int k = 0; k != count; k++)
        if (table[k] > x)
            return k;
    return -1;
}

void f(int n, int count, const int *table, int *steps, int *place)
{
    for (int i = 0; i < n; i++) {
        int taken = 0, k;
        for (long x = i % 30 + 1; x != 1; taken++)
            x = x % 2 ? 3 * x + 1 : x / 2;
        steps[i] = taken;
        for (k = 0; k < 50; k++)
            if (k * k > i)
                break;
        if (k == 50)
            goto large;
        place[i] = k;
        continue;
    large:
        place[i] = 100 + first_above(table, count, i);
    }
}

int main(void)
{
    static int steps[N], place[N];
    /* The count is never reached. */
    f(N, -1, (int[]){0, 3000, N}, steps, place);
    CHECK(steps[0] == 0 && steps[5] == 8 && steps[26] == 111 && steps[30 * 3000 + 26] == 111);
    CHECK(place[0] == 1 && place[2400] == 49 && place[2401] == 101 && place[N - 1] == 102);
    f(N, 2, (int[]){0, 3000}, steps, place);
    CHECK(place[2999] == 101 && place[3000] == 99);
}
