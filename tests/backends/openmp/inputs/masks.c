#include "check.h"

#include <sys/mman.h>

void f(int n, int last, const int *k, const float *x, const double *z, float *y, double *w)
{
    for (int i = 0; i < n; i++)
        if (k[i] > 0 && x[i] != 2)
            y[i] += x[i];
    for (int i = 0; i < n; i++)
        w[i] = i <= last ? z[i] : -1;
}

enum { PAGE = 4096, COUNT = 99 };

/* So many bytes before a page that faults. */
static void *before_a_hole(int bytes)
{
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && !mprotect(pages + PAGE, PAGE, PROT_NONE));
    return pages + PAGE - bytes;
}

int main(void)
{
    for (int length = 1; length < COUNT; length += 7) {
        int k[COUNT];
        double w[COUNT], *z = before_a_hole(8 * length);
        float *x = before_a_hole(4 * length), *y = before_a_hole(4 * length);
        for (int i = 0; i < COUNT; i++)
            k[i] = i < length && i % 5;
        for (int i = 0; i < length; i++) {
            z[i] = x[i] = (float)(i % 4);
            y[i] = -0.0F;
        }
        f(COUNT, length - 1, k, x, z, y, w);
        for (int i = 0; i < length; i++)
            CHECK(k[i] && i % 4 != 2 ? y[i] == i % 4 && !signbit(y[i]) : y[i] == 0 && signbit(y[i]));
        for (int i = 0; i < COUNT; i++)
            CHECK(w[i] == (i < length ? i % 4 : -1));
    }
}
