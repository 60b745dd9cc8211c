#include "gap.h"

/* If `out` is `count`, the first store ends the loop. */
void f(int n, const long *count, const int *place, long *out, int *squares)
{
    for (int i = 0; i < n; i++)
        squares[i] = i * i;
    for (long i = 0; i < *count; i++)
        out[place[i]] = 0;
}

int main(void)
{
    int squares[3];
    long count = 1000, out[] = {5, 5};
    alarm(10);
    f(3, &count, before_a_gap(1), &count, squares);
    CHECK(count == 0 && squares[2] == 4);
    count = 1L << 50;
    f(3, &count, before_a_gap(1), &count, squares);
    CHECK(count == 0);
    f(3, (long[]){1}, (int[]){1}, out, squares);
    CHECK(out[0] == 5 && out[1] == 0);
}
