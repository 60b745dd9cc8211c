#include "check.h"

#include <limits.h>

/* If `out` is `count`, the first store ends the loop, and the range that was planned for wraps around all memory. */
void f(int n, const long *count, long *out, int *squares)
{
    for (int i = 0; i < n; i++)
        squares[i] = i * i;
    for (long i = 0; i < *count; i++)
        out[i] = 0;
}

int main(void)
{
    int squares[3];
    long count = LONG_MAX, out[] = {5, 5};
    f(3, &count, &count, squares);
    CHECK(count == 0 && squares[2] == 4);
    f(3, (long[]){1}, out, squares);
    CHECK(out[0] == 0 && out[1] == 5);
}
