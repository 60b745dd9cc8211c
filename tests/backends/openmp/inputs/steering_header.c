#include "gap.h"

/* The range of `table` is unknown, though its first element is read early. If that is `done`, the loop ends at once. */
void f(int n, const int *table, const int *place, int *done, int *squares)
{
    for (int i = 0; i < n; i++)
        squares[i] = i * i;
    int sum = 0;
    for (int i = 0; i < table[0]; i++) {
        sum += table[place[i]];
        *done = 0;
    }
    squares[0] = sum;
}

int main(void)
{
    int squares[3], table[] = {1000}, done = 1;
    f(3, table, before_a_gap(1), table, squares);
    CHECK(table[0] == 0 && squares[0] == 1000 && squares[2] == 4);
    f(3, (int[]){2, 7}, (int[]){1, 1}, &done, squares);
    CHECK(done == 0 && squares[0] == 14);
}
