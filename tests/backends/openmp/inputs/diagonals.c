#include "check.h"

/* From one lane to the next, the place in the row goes up by a constant, and the row is another. */
void f(int n, int m, float ***tables, float *out)
{
    for (int t = 0; t < m; t++)
        for (int i = 0; i < n; i++)
            out[t * n + i] = 2 * tables[t][i][i];
}

int main(void)
{
    enum { TABLES = 3, SIDE = 70 };
    static float memory[TABLES][SIDE][SIDE], *rows[TABLES][SIDE], **tables[TABLES], out[TABLES * SIDE];
    for (int t = 0; t < TABLES; t++) {
        tables[t] = rows[t];
        for (int i = 0; i < SIDE; i++) {
            rows[t][i] = memory[t][i];
            rows[t][i][i] = (float)(t * SIDE + i);
        }
    }
    f(SIDE, TABLES, tables, out);
    for (int k = 0; k < TABLES * SIDE; k++)
        CHECK(close_to(out[k], 2 * k, 0));
}
