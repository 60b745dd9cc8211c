#include "gap.h"

/* If `out` is `flags`, each step lowers the next flag, and that alone keeps the far read from being made. */
void f(int n, int far, const int *flags, const int *place, int *out, int *squares)
{
    for (int i = 0; i < n; i++)
        squares[i] = i * i;
    for (int i = 0; i < n; i++)
        if (!flags[i] || flags[i + far] == 0)
            out[place[i]] = 0;
}

int main(void)
{
    int place[] = {1, 2, 3, 0}, squares[4], *flags = before_a_gap(4);
    flags[1] = flags[2] = flags[3] = 1;
    f(4, 4, flags, place, flags, squares);
    CHECK(!flags[0] && !flags[1] && !flags[2] && !flags[3] && squares[3] == 9);

    int out[] = {5, 5, 5, 5};
    f(4, 4, (int[]){0, 1, 1, 0, 0, 1, 0, 0}, place, out, squares);
    CHECK(out[0] == 0 && out[1] == 0 && out[2] == 5 && out[3] == 0);
}
