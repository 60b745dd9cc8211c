#include "check.h"

typedef struct {
    int rows, cols;
    int *data;
    const int *bias;
} Matrix;

static int *at(const Matrix *m, int i, int j)
{
    return &m->data[i * m->cols + j];
}

void f(const Matrix *in, Matrix *out)
{
    for (int i = 0; i < in->rows; i++)
        for (int j = 0; j < in->cols; j++)
            *at(out, i, j) = 2 * *at(in, i, j) + (in->bias ? in->bias[j] : 0);
}

#ifdef WHET_CONTEXT_1

static unsigned long fallbacks(const Matrix *in, Matrix *out)
{
    whet_context_1 context = {0};
    CHECK(whet_f_prepare(&context) == 0);
    whet_f_run(&context, (void *[]){(void *)in, out}, NULL);
    whet_f_release(&context);
    return context.fallbacks;
}

int main(void)
{
    static int x[300 * 70], y[300 * 75], bias[70] = {[69] = 1000};
    for (int k = 0; k < 300 * 70; k++)
        x[k] = k;
    Matrix in = {300, 70, x, NULL}, out = {300, 75, y, NULL};
    CHECK(fallbacks(&in, &out) == 0 && y[299 * 75 + 69] == 2 * 20999 && y[74] == 0);
    in.bias = bias;
    CHECK(fallbacks(&in, &out) == 0 && y[299 * 75 + 69] == 2 * 20999 + 1000);

    /* Loops that do not run read nothing. */
    f(&(Matrix){0, 70, NULL, NULL}, (Matrix *)8);
    f(&(Matrix){300, 0, NULL, NULL}, (Matrix *)8);

    /* The first store ends the loops. */
    Matrix own = {2, 1, (int[]){0, 21}, NULL};
    CHECK(fallbacks(&own, &(Matrix){1, 1, &own.rows, NULL}) == 1 && own.rows == 0 && own.cols == 1);
}
#endif
