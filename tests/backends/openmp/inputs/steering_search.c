#include "check.h"

#include <unistd.h>

/* If `out` is `steps`, each search ends only because of the store before it. */
void f(int n, const int *steps, int *out, int *squares)
{
    for (int i = 0; i < n; i++)
        squares[i] = i * i;
    for (int i = 0; i < n; i++) {
        int at = i;
        while (at % 8 != (i + 1) % 8)
            at += steps[i];
        out[at + steps[i] - 1] = 1;
    }
}

int main(void)
{
    int steps[] = {1, 0, 0, 0}, squares[3];
    alarm(10);
    f(3, steps, steps, squares);
    CHECK(steps[1] == 1 && steps[2] == 1 && steps[3] == 1 && squares[2] == 4);
}
