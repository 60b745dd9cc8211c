/* Estrin's scheme for polynomials that are written by Horner's rule. Horner's steps each wait for the last; Estrin's
 * pair the terms, then the pairs, and so on. That costs a few multiplications, and pays in a loop that must run in
 * order. */
#include <whet/specializer.h>

enum { FEWEST_TERMS = 4, MOST_TERMS = 32 };

static const whet_pass ESTRIN = {
    .name = "pair_terms",
    .claim = "a + x * (b + x * c) is (a + x * b) + (x * x) * c",
};

/* terms[0] + x * (terms[1] + x * (...)) */
typedef struct {
    const whet_expression *whole, *x, *terms[MOST_TERMS];
    int count;
} Polynomial;

static Polynomial in_terms_of(const whet_expression *whole, const whet_expression *x)
{
    Polynomial found = {whole, x, .count = 0};
    const whet_expression *rest = whole, *term;
    while (found.count < MOST_TERMS - 1 &&
           whet_match(rest, WHET_OPERATION("+", WHET_ANY(&term), WHET_OPERATION("*", WHET_LIKE(x), WHET_ANY(&rest)))))
        found.terms[found.count++] = term;
    found.terms[found.count++] = rest;
    return found;
}

/* The longest in the statement. */
static Polynomial find_polynomial(const whet_statement *statement)
{
    Polynomial longest = {0};
    for (const whet_expression *const *part = whet_parts(whet_value(statement)); *part; part++) {
        const whet_expression *term, *factors[2];
        if (!whet_is_float(*part) ||
            !whet_match(*part, WHET_OPERATION("+", WHET_ANY(&term),
                                              WHET_OPERATION("*", WHET_ANY(&factors[0]), WHET_ANY(&factors[1])))))
            continue;
        for (int k = 0; k < 2; k++) {
            Polynomial found = in_terms_of(*part, factors[k]);
            longest = found.count > longest.count ? found : longest;
        }
    }
    return longest;
}

static const whet_expression *multiply_add(const whet_expression *a, const whet_expression *x, const whet_expression *b)
{
    return whet_binary("+", a, whet_binary("*", x, b));
}

/* Each round halves the terms and squares x. Horner's rule takes what is left. */
static const whet_expression *paired(Polynomial p, int rounds)
{
    for (; rounds > 0 && p.count > 1; rounds--) {
        for (int k = 0; k < p.count; k += 2)
            p.terms[k / 2] = k + 1 < p.count ? multiply_add(p.terms[k], p.x, p.terms[k + 1]) : p.terms[k];
        p.count = (p.count + 1) / 2;
        p.x = whet_binary("*", p.x, p.x);
    }
    const whet_expression *sum = p.terms[p.count - 1];
    for (int k = p.count - 2; k >= 0; k--)
        sum = multiply_add(p.terms[k], p.x, sum);
    return sum;
}

static bool is_wanted(const whet_statement *statement)
{
    return whet_loop_around(statement) && find_polynomial(statement).count >= FEWEST_TERMS;
}

static bool applies(const whet_region *region)
{
    for (const whet_statement *const *statement = whet_assignments(region); *statement; statement++)
        if (is_wanted(*statement))
            return true;
    return false;
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    for (const whet_statement *const *statement = whet_assignments(region); *statement; statement++) {
        if (!is_wanted(*statement))
            continue;
        Polynomial polynomial = find_polynomial(*statement);
        const whet_loop *loop = whet_loop_around(*statement);
        int rounds =
            whet_choose(variant, whet_at(loop, "rounds"), WHET_VALUES(1, 2, 3, 4), whet_is_parallel(loop) ? 1 : 4);
        whet_replace(variant, &ESTRIN, *statement,
                     whet_substitute_in(*statement, polynomial.whole, paired(polynomial, rounds)));
    }
}

WHET_SPECIALIZER(estrin, WHET_REGION, applies, specialize);

WHET_EXAMPLE(series,
             "void series(int n, const double *x, double *y) {"
             "  for (int i = 0; i < n; i++) y[i] = 9 + x[i] * (2 + (1 + x[i] * (0.5 + x[i] * 0.25)) * x[i]); }");
