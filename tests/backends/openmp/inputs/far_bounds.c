#include "check.h"

#include <limits.h>
#include <unistd.h>

/* A loop that idled on to its bound would take days. */
void f(int n, const int *limit, int *laps, int *place)
{
    for (int i = 0; i < n; i++) {
        int k;
        for (k = 0; k < INT_MAX; k++) {
            int pair[2] = {k, 2 * limit[i]};
            if (pair[k & 1] > 3)
                break;
        }
        place[i] = k;
    }
    for (int i = 0; i < n; i++) {
        unsigned char lap = 250;
        for (int k = 0; k < INT_MAX; k++, lap += k)
            if (k > limit[i])
                break;
        laps[i] = lap;
    }
}

int main(void)
{
    static int limit[N], laps[N], place[N];
    for (int i = 0; i < N; i++)
        limit[i] = i % 4;
    alarm(30);
    f(N, limit, laps, place);
    CHECK(place[0] == 4 && place[1] == 4 && place[2] == 1 && place[N - 1] == 1);
    CHECK(laps[0] == 251 && laps[1] == 253 && laps[2] == 0 && laps[3] == 4);
}
