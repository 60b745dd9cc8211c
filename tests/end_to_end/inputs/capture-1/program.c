/* The folder beside this file is a call that the first release with captures recorded. Neither may change. */
typedef struct {
    int count;
    float **rows;
} Table;

double factor;

void f(const Table *table, const int *length, const float *x, float *y, const float *bias)
{
    for (int i = 0; i < table->count; i++)
        for (int j = 0; j < length[i]; j++)
            y[i] += (float)factor * table->rows[i][j] * x[i] + (bias ? bias[i] : 0);
}

int main(void)
{
    float first[] = {1, 2}, third[] = {3}, *rows[] = {first, 0, third}, both[] = {4, 5, 6, 7};
    factor = 0.5;
    f(&(Table){3, rows}, (int[]){2, 0, 1}, both, both + 1, 0);
}
