#include "gap.h"

typedef struct {
    int *out, *in;
} Pair;

/* The table's range depends on the flags, though that of the rows which are written does not. */
void f(int n, int far, const Pair *pairs, const int *pick, const int *flags, int *got)
{
    for (int i = 0; i < n; i++) {
        pairs[i].out[0] = 0;
        got[i] = flags[i] && flags[i + far] ? pairs[pick[i]].in[0] : -1;
    }
}

int main(void)
{
    int got[2], spare[2], seven = 7, pick[] = {1, 0}, *flags = before_a_gap(2);
    flags[0] = flags[1] = 1;
    f(2, 2, (Pair[]){{flags, &seven}, {flags + 1, &seven}}, pick, flags, got);
    CHECK(got[0] == -1 && got[1] == -1 && !flags[0] && !flags[1]);
    f(2, 2, (Pair[]){{spare, &seven}, {spare + 1, &seven}}, pick, (int[]){1, 1, 0, 1}, got);
    CHECK(got[0] == -1 && got[1] == 7);
}
