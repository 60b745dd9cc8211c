/* Each function named case_* is run as it is, and again with its regions replaced by their trees. No loop in one may
 * be left alone. The arrays have 256 elements; n and m are between -2 and 12. */
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ARGUMENTS int n, int m, int *a, int *b, double *x

/* Loops */

long case_final_values(ARGUMENTS)
{
    int i, j, k, l;
    for (i = 2; i <= n; i++)
        a[i] += i;
    for (j = m; j < n; j += 3)
        a[j + 2] ^= j;
    for (k = n; k >= m; k--)
        b[k + 2] = b[k + 3] + k;
    for (l = n; l > m; l -= 4)
        b[l + 2]++;
    return i + 100 * j + 10000 * k + 1000000 * l;
}

long case_conditions_that_count(ARGUMENTS)
{
    int i = 0, j = n, k = m;
    while (i++ < n)
        a[i] += i;
    while (--j >= 0)
        b[j] += a[j + 1];
    while (k-- > 0)
        x[k] += k;
    return i + 100 * j + 10000 * k;
}

long case_unsigned_counters(ARGUMENTS)
{
    size_t size = (size_t)abs(n), i;
    unsigned u = (unsigned)abs(m);
    for (i = size; i-- > 0;)
        a[i] += a[i + 1];
    while (u--)
        b[u] += (int)u;
    for (unsigned v = 1; v < size; v += 4)
        b[v]++;
    for (uint8_t narrow = 250; narrow < 255; narrow++)
        b[narrow] = narrow;
    return (long)(i ^ u);
}

long case_counter_that_starts_beyond_long(ARGUMENTS)
{
    size_t size = (size_t)abs(n), j;
    unsigned long sum = 0;
    for (j = (size_t)m; j < size; j++)
        a[j] += 1;
    for (uint64_t v = (1ul << 63) - 3; v <= (1ul << 63) + size; v++)
        sum = sum * 3 + v / 7;
    for (size_t k = size; k > (size_t)m; k--)
        b[k] += 2;
    return (long)(sum + j);
}

long case_signed_counter_with_unsigned_bound(ARGUMENTS)
{
    size_t size = (size_t)abs(n);
    int i, j;
    for (i = m; i < size; i++)
        a[i + 2] += 1;
    for (j = m; j < (unsigned)size; j++)
        b[j + 2] += 1;
    return i + 100 * j;
}

long case_unrolled_with_remainder(ARGUMENTS)
{
    int i = 0;
    for (; i + 3 < n; i += 4)
        a[i] = a[i + 1] + a[i + 2] + a[i + 3];
    for (; i < n; i++)
        a[i] = -1;
    return i;
}

long case_blocked(ARGUMENTS)
{
    int block = abs(m) + 1, ii;
    for (ii = 0; ii < n; ii += block)
        for (int i = ii; i < ii + block && i < n; i++)
            a[i] += ii;
    for (int i = n; 0 < i; i -= block)
        b[i] = i;
    for (size_t i = 1; i < (size_t)n && i < 9; i++)
        x[i] = 1;
    return ii;
}

long case_not_equal(ARGUMENTS)
{
    int size = abs(n);
    for (int i = 0; i != size; ++i)
        a[i] += i;
    for (int i = size; i; i--)
        b[i] -= i;
    return 0;
}

long case_followers(ARGUMENTS)
{
    int k = 1, triangle = 0, step = 0;
    for (int i = 0, j = 40; i < n; i++, j -= 2) {
        for (int c = 0; c < m; c++)
            a[k++] = j;
        triangle += i;
        b[triangle] = k;
        x[step + 30] = i;
        step += m;
    }
    return k + 1000 * triangle + 1000000 * step;
}

long case_start_that_the_loop_changes(ARGUMENTS)
{
    int first = m;
    for (int i = first; i < n; i++)
        first += a[i + 2];
    for (int i = abs(b[0]) % 5; i < n; i++)
        b[i] += 3;
    return first;
}

long case_counter_reused(ARGUMENTS)
{
    int i;
    for (i = 0; i < n; i++)
        a[i]++;
    for (i = i + 1; i < m; i++)
        b[i]++;
    for (i = 0; i < 3; i++)
        x[i] = i;
    return 0;
}

/* Pointers */

long case_bumped_pointers(ARGUMENTS)
{
    const int *from = a + 100;
    for (int r = 0; r < n; r++) {
        for (int c = 0; c < m; c++)
            *b++ = *from-- + r;
        from += m - 1;
    }
    return 0;
}

long case_pointer_as_counter(ARGUMENTS)
{
    long sum = 0;
    for (int *p = a, *end = a + abs(n); p != end; ++p)
        sum += *p * (end - p);
    for (double *p = x + 20; p >= x + 10 + m; p -= 2)
        p[1] = *p;
    return sum;
}

long case_pointer_keeps_its_offset(ARGUMENTS)
{
    int *row;
    for (int r = 0; r < n; r++) {
        int k = r;
        row = &a[k * 12];
        k += 5;
        for (int c = 0; c < m; c++)
            c[row] = k + *(row + 1);
    }
    return 0;
}

long case_pointer_bumped_under_a_condition(ARGUMENTS)
{
    int *out = b;
    for (int i = 0; i < n; i++)
        if (a[i] > 0)
            *out++ = a[i];
    int count = (int)(out - b);
    return count;
}

long case_variable_dimensions(ARGUMENTS)
{
    const int rows = abs(m) + 1;
    double(*cube)[rows][3] = (void *)x;
    for (int i = 0; i < n / 3; i++)
        for (int j = 0; j < rows; j++) {
            double(*plane)[3] = cube[i];
            cube[i + 1][j][2] = plane[j][1] + (*cube)[j][0];
        }
    return 0;
}

/* Arithmetic */

long case_conversions(ARGUMENTS)
{
    signed char tiny = 0;
    unsigned short wide = 1;
    bool any = false;
    float single = 0.1f;
    int whole = 0;
    for (int i = 0; i < n; i++) {
        tiny += a[i] * 9;
        wide <<= 1;
        wide /= b[i] | 1;
        any |= a[i] & 6;
        single *= x[i] + 0.1;
        whole += x[i];
        b[i] = (a[i] < 1u) + !x[i] + (bool)x[i] + (a[i] >> 1L) + -a[i] % 3 + ~a[i] + 'a';
        x[i] = single + 16777217 + (float)ULONG_MAX / 0x1p60f;
    }
    return tiny + 1000 * wide + any + whole;
}

enum shade { DARK = -3, LIGHT = sizeof(short) };
static const double third = 1.0 / 3;
static const int table[] = {3, 1, 4, 1, 5};

long case_constants(ARGUMENTS)
{
    static const int primes[2][2] = {{2, 3}, {5}};
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        x[i] = third * table[i] + DARK * LIGHT + primes[i % 2][i / 3] + (x[i] < INFINITY);
    return 0;
}

long case_library(ARGUMENTS)
{
    for (int i = 0; i < n; i++) {
        double odd = x[i] / (a[i] % 2) * (b[i] % 3);
        a[i] = isnan(odd) + 2 * isfinite(odd) + 4 * !!isinf(odd) + abs(a[i] - 3) + (int)labs(b[i] * 2L);
        x[i] = fmax(sqrtf(fabsf((float)x[i])), __builtin_floor(x[i])) + fma(x[i], 2, 1);
        if (__builtin_expect(b[i] > 5, 0))
            b[i] = 0;
    }
    return 0;
}

long case_side_effects_stay_conditional(ARGUMENTS)
{
    int j = 0, k = 0, t;
    for (int i = 0; i < n; i++) {
        if (a[i] > 0 && j++ < 3)
            b[i] = j;
        x[i] = a[i] < 2 || (k += 2) > 4 ? k-- : (t = b[i], t * t);
        a[i] % 2 ? j++ : k++;
        (void)(b[i] > 0 || ++k);
    }
    return j + 100 * k;
}

long case_assignment_as_value(ARGUMENTS)
{
    int last = 0;
    for (int i = 0; i < n; i++) {
        a[0] = 0;
        last += b[i] = a[a[0]] = i + 1;
        x[i] = a[i + 1]++;
        last += (signed char)(b[i] *= 50);
    }
    return last;
}

/* Jumps */

long case_continue(ARGUMENTS)
{
    for (int i = 0; i < n; i++) {
        if (a[i] > 0) {
            if (b[i] > 0)
                continue;
            x[i] = 1;
        }
        int twice = 2 * a[i];
        if (twice < -8)
            continue;
        b[i] = twice;
    }
    return 0;
}

long case_switch(ARGUMENTS)
{
    for (int i = 0; i < n; i++) {
        switch (a[i]++ % 7) {
        case 0:
            if (b[i] > 0)
                break;
            b[i] += 100;
            __attribute__((fallthrough));
        default:
            b[i] *= 2;
        case -1:
        case 1:
            if (b[i] % 4 == 0)
                continue;
            b[i] += 7;
            break;
        case 3 ... 5: {
            int old = b[i];
            b[i] = -old;
        }
        }
        x[i] = b[i];
    }
    return 0;
}

#define SORT(p, q)                                                                                                     \
    do {                                                                                                               \
        if (p <= q)                                                                                                    \
            break;                                                                                                     \
        int held = p;                                                                                                  \
        p = q;                                                                                                         \
        q = held;                                                                                                      \
    } while (0)
#define LARGER(p, q)                                                                                                   \
    ({                                                                                                                 \
        __typeof__(p) first = (p), second = (q);                                                                       \
        first > second ? first : second;                                                                               \
    })

long case_statement_macros(ARGUMENTS)
{
    for (int i = 0; i < LARGER(n, m); i++) {
        SORT(a[i], b[i]);
        x[i] = LARGER(x[i] * 2, x[i + 1]++);
    }
    return 0;
}

/* Helpers */

static int smaller(int p, int q)
{
    if (p < q)
        return p;
    return q;
}

static int next(unsigned *state)
{
    *state = *state * 1664525 + 1013904223;
    return (int)(*state >> 24);
}

static int *row_of(int *matrix, int width, int r)
{
    if (r < 0)
        return matrix;
    return matrix + r * width;
}

static double total(int count, const double *values)
{
    double sum = 0;
    if (count < 2)
        return -1;
    while (count--)
        sum += *values++;
    return sum;
}

static void clip(int *value, int limit)
{
    if (*value > 0) {
        if (*value < limit)
            return;
        limit /= 2;
    }
    *value = limit;
}

long case_helpers(ARGUMENTS)
{
    unsigned state = 1;
    for (int i = 0; i < smaller(smaller(n, 9), smaller(m + 3, 11)); i++) {
        row_of(b, 12, i - 1)[i] += smaller(a[i]++, i);
        x[i] = a[i] > 0 ? total(i, x + 20) : 0;
        a[i + 20] = a[i] % 2 && next(&state) > 100;
        clip(&a[i], m);
        int own = b[i];
        clip(&own, 5);
        b[i] = own;
    }
    return state;
}

static int calls;

static void count_call(void)
{
    calls++;
}

long case_globals(ARGUMENTS)
{
    static int kept[4];
    calls = m;
    memset(kept, 0, sizeof kept);
    for (int i = 0; i < n; i++) {
        count_call();
        kept[i % 4] += calls;
    }
    return calls + 100 * kept[1];
}

long case_variable_behind_a_pointer(ARGUMENTS)
{
    int sum = 0, *alias = &sum;
    if (n == 100)
        return 0;
    for (int i = 0; i < n; i++) {
        sum += a[i];
        b[i] = sum;
    }
    return *alias;
}

/* Structs and memory */

typedef struct {
    int x, y;
} Point;

struct sample {
    short tag[2];
    Point at;
    double weight;
};

static Point turned(Point p)
{
    p.x += 1;
    return (Point){p.y, -p.x};
}

long case_structs(ARGUMENTS)
{
    struct sample samples[16] = {0};
    if (n == 100)
        return 0;
    for (int i = 0; i < n; i++) {
        Point p = {a[i], b[i]};
        p = turned(turned(p));
        struct sample *s = samples + i;
        s->at = p;
        s[1].tag[i % 2] = (short)p.y;
        (*s).weight = x[i] + s->tag[0];
        samples[i + 2] = samples[i];
    }
    return samples[3].at.x + 100 * samples[4].tag[1] + (long)(1000 * samples[2].weight);
}

long case_temporaries(ARGUMENTS)
{
    int size = abs(n) + 1;
    int *counts = calloc((size_t)size, sizeof *counts);
    double *copy;
    copy = (double *)malloc(sizeof(double) * (size_t)size);
    int pairs[size][2];
    if (!counts || copy == NULL) {
        free(counts);
        return -1;
    }
    assert(copy);
    memcpy(copy, x + 1, (size_t)size * sizeof *x);
    for (int i = 0; i < size; i++) {
        counts[abs(a[i]) % size]++;
        pairs[i][1] = b[i];
    }
    memset(b, 0, (size_t)(4 * size));
    for (int i = 0; i < size; i++)
        x[i] = copy[i] * counts[i] + pairs[size - 1 - i][1];
    free(copy);
    free(counts);
    return 0;
}

long case_chained_struct_assignment(ARGUMENTS)
{
    struct link {
        int next, value;
    } links[16], at = {0, 0}, copy;
    for (int i = 0; i < 16; i++)
        links[i] = (struct link){abs(a[i]), b[i]};
    for (int i = 0; i < n; i++) {
        copy = at = links[at.next];
        b[i] = copy.value;
    }
    return 0;
}

long case_variables_that_are_reused(ARGUMENTS)
{
    int i, k, t, offset = 3, *p;
    k = 1;
    atoi("0");
    t = 2;
    p = a;
    for (i = 0; i < n; i++, k++)
        *p++ += t++ + k;
    atoi("0");
    t = k;
    for (i = 0, p = b; i < m; i++)
        p[offset] += t++, p++;
    atoi("0");
    if (n > 4)
        t = 0;
    return t;
}

long case_hints_and_rounding(ARGUMENTS)
{
    double *aligned = __builtin_assume_aligned(x, 8);
    for (int i = 0; i < n; i++) {
        __builtin_prefetch(&aligned[i + 8], 0);
        a[i] = lround(a[i] / 2.0) + llrint(aligned[i]);
        b[i] = lrintf(b[i] / 2.0f) + llroundf(aligned[i]);
    }
    return 0;
}

long case_bit_counts_and_squares(ARGUMENTS)
{
    for (int i = 0; i < n; i++) {
        a[i] = __builtin_popcount(a[i]) + 100 * __builtin_popcountll(b[i] * 0x9E3779B97F4A7C15UL);
        b[i] = i % 2 ? __builtin_popcountl(-i / 2) : __builtin_popcount(-1 - i);
        x[i] = pow(x[i] + 1, 2);
    }
    return 0;
}

long case_running_index_in_a_nest(ARGUMENTS)
{
    int k = 2, down = 250;
    unsigned char wrapping = 200;
    for (int i = 0; i < n; i++) {
        x[k] += i;
        for (int j = 0; j < m; j++) {
            a[k++] += j;
            b[--down] += wrapping++;
        }
        k++;
    }
    return k + 1000 * down + 1000000 * wrapping;
}

long case_shifted_counters(ARGUMENTS)
{
    unsigned count = (unsigned)abs(n), u, v;
    int i;
    for (u = 0; u + 1 < count; u++)
        a[u] += a[u + 1];
    for (v = 1; v + 4 <= count; v += 4)
        b[v + 3]++;
    for (i = n; i - 1 >= m; i--)
        x[i + 2] += i;
    return u + 100 * v + 10000 * i;
}

long case_named_fields(ARGUMENTS)
{
    struct inner {
        int p, q;
    };
    struct outer {
        int first, second;
        struct inner in;
        double last;
    };
    for (int i = 0; i < n; i++) {
        struct outer s = {.second = a[i], {.q = b[i]}, .last = m};
        struct inner t;
        t = (struct inner){.p = x[i], 4};
        x[i] = s.first + 2 * s.second + 3 * s.in.p + 5 * s.in.q + s.last / 7 + t.p * t.q;
    }
    return 0;
}

long case_tile_of_unsigned_size(ARGUMENTS)
{
    size_t from = (size_t)n, size = (size_t)m, j, k = 0;
    for (j = from; j < from + 3 && j < size; j++)
        for (size_t l = 0; l < 2; l++)
            a[k++] += (int)j;
    return (long)(j + 100 * k);
}
