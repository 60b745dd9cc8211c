#include "gap.h"

/* If row i is flag i + 1, each step lowers the next flag, and that alone keeps the far read from being made. */
void f(int n, int far, const float *flags, float **rows)
{
    for (int i = 0; i < n; i++)
        if (flags[i] == 0 || flags[i + far] == 0)
            rows[i][0] = 0;
}

int main(void)
{
    float last = 5, *flags = (float *)before_a_gap(4);
    flags[1] = flags[2] = flags[3] = 1;
    f(4, 4, flags, (float *[]){flags + 1, flags + 2, flags + 3, &last});
    CHECK(flags[1] == 0 && flags[2] == 0 && flags[3] == 0 && last == 0);

    float out[] = {5, 5};
    f(2, 2, (float[]){1, 1, 1, 0}, (float *[]){out, out + 1});
    CHECK(out[0] == 5 && out[1] == 0);
}
