#include "gap.h"

/* Given the same memory twice, each search ends only because of the store before it. */
void f(int n, int m, int *marked, const int *text, int **marked_rows, int **rows, int *lengths)
{
    for (int i = 0; i < n; i++) {
        marked[m - 1] = -1;
        marked_rows[i][m - 1] = -1;
        int k = 0, l = 0;
        while (text[k] != -1)
            k++;
        while (rows[i][l] != -1)
            l++;
        lengths[i] = 100 * k + l;
    }
}

int main(void)
{
    int lengths[3], spare[5], ended[] = {0, 0, -1}, *text = before_a_gap(5);
    int *rows[] = {before_a_gap(5), before_a_gap(5), before_a_gap(5)}, *ended_rows[] = {ended, ended + 1, ended + 2};
    f(3, 5, spare, ended, rows, rows, lengths);
    CHECK(lengths[0] == 204 && lengths[2] == 204);
    f(3, 5, text, text, rows, ended_rows, lengths);
    CHECK(lengths[0] == 402 && lengths[2] == 400);
    f(3, 5, spare, ended, rows, ended_rows, lengths);
    CHECK(lengths[0] == 202 && lengths[2] == 200);
}
