#include "gap.h"

/* A device needs the exact range of `flags`. If that is `lowered`, the far reads are never made. */
void f(int n, int far, const int *wanted, const int *flags, int *lowered, int *all)
{
    for (int i = 0; i < n; i++) {
        lowered[i] = 0;
        all[i] = wanted[i] && flags[i] && flags[i + far] && flags[i + 2 * far];
    }
}

int main(void)
{
    int wanted[] = {1, 1}, all[2], spare[2], *flags = before_a_gap(2);
    flags[0] = flags[1] = 1;
    f(2, 2, wanted, flags, flags, all);
    CHECK(!all[0] && !all[1] && !flags[0] && !flags[1]);
    f(2, 2, wanted, (int[]){1, 1, 1, 1, 0, 1}, spare, all);
    CHECK(!all[0] && all[1]);
}
