#include "check.h"

/* If `out` is `widths`, each step gives the next one its divisor. */
void f(int n, const int *widths, const int *place, int *out, int *squares)
{
    for (int i = 0; i < n; i++)
        squares[i] = i * i;
    for (int i = 0; i < n; i++)
        out[place[i] / widths[i]] = 2;
}

int main(void)
{
    int place[] = {2, 4, 6}, widths[] = {2, 0, 0, 0}, out[] = {5, 5, 5, 5}, squares[3];
    f(3, widths, place, widths, squares);
    CHECK(widths[1] == 2 && widths[2] == 2 && widths[3] == 2 && squares[2] == 4);
    f(3, widths, place, out, squares);
    CHECK(out[0] == 5 && out[1] == 2 && out[3] == 2);
}
