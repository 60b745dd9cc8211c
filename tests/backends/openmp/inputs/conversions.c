#include "check.h"

typedef struct {
    signed char bytes[4][99];
    unsigned char natural[99];
    short shorts[3][99];
    int ints[3][99];
    long longs[3][99];
    float floats[2][99];
    double doubles[3][99];
} Numbers;

#define EACH for (int i = 0; i < n; i++)
#define CONVERT                                                                                                        \
    EACH to->ints[0][i] = from->bytes[0][i];                                                                           \
    EACH to->ints[1][i] = from->natural[i];                                                                            \
    EACH to->ints[2][i] = (int)from->longs[0][i];                                                                      \
    EACH to->longs[0][i] = from->bytes[0][i];                                                                          \
    EACH to->longs[1][i] = (unsigned short)from->shorts[0][i];                                                         \
    EACH to->longs[2][i] = from->ints[0][i];                                                                           \
    EACH to->bytes[0][i] = (signed char)from->ints[0][i];                                                              \
    EACH to->bytes[1][i] = (signed char)from->shorts[0][i];                                                            \
    EACH to->bytes[2][i] = (signed char)from->longs[0][i];                                                             \
    EACH to->bytes[3][i] = (signed char)from->floats[0][i];                                                            \
    EACH to->natural[i] = (unsigned char)(from->doubles[0][i] + 127);                                                  \
    EACH to->shorts[0][i] = (short)from->longs[0][i];                                                                  \
    EACH to->shorts[1][i] = (short)from->ints[0][i];                                                                   \
    EACH to->shorts[2][i] = from->bytes[0][i];                                                                         \
    EACH to->floats[0][i] = from->natural[i];                                                                          \
    EACH to->floats[1][i] = from->shorts[0][i];                                                                        \
    EACH to->doubles[0][i] = from->floats[0][i];                                                                       \
    EACH to->doubles[1][i] = from->ints[0][i];                                                                         \
    EACH to->doubles[2][i] = from->bytes[0][i];

void f(int n, const Numbers *from, Numbers *to)
{
    CONVERT
}

static void plain(int n, const Numbers *from, Numbers *to)
{
    CONVERT
}

int main(void)
{
    static Numbers from, got, expected;
    for (int i = 0; i < 99; i++) {
        long bits = (long)(0x9E3779B97F4A7C15UL * (i + 1));
        from.longs[0][i] = bits;
        from.ints[0][i] = (int)(bits >> 20);
        from.shorts[0][i] = (short)(bits >> 30);
        from.natural[i] = from.bytes[0][i] = (signed char)(bits >> 40);
        from.doubles[0][i] = from.floats[0][i] = 2.5F * (i - 49);
    }
    f(99, &from, &got);
    plain(99, &from, &expected);
    CHECK(!memcmp(&got, &expected, sizeof got));
}
