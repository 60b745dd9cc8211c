/* A box filter as a running sum: each point adds the term that enters the window, and takes off the one that leaves.
 * Only for integers, since a float would keep the error, or the NaN, of every term that it ever held. */
#include <string.h>
#include <whet/specializer.h>

static const whet_pass SLIDE = {
    .name = "slide_window",
    .claim = "neighbouring windows differ by their end terms, and sums modulo 2^64 can be taken apart again",
    .keeps_bits = true,
};

/* Whether a step of `point` moves the term as a step of `window` does, and nothing else changes it. */
static bool slides(const whet_expression *term, const whet_loop *point, const whet_loop *window)
{
    while (whet_operator(term) && !strcmp(whet_operator(term), "cast"))
        term = whet_operand(term, 0);
    const whet_expression *i = whet_counter(point), *k = whet_counter(window), *subscript, *start = whet_begin(window);
    for (int axis = 0; (subscript = whet_operand(term, axis)); axis++)
        if (!whet_same(whet_coefficient(subscript, i), whet_coefficient(subscript, k)))
            return false;
    return whet_array_of(term) && whet_is_invariant(whet_substitute(whet_substitute(term, i, start), k, start), point);
}

/* The term, if `window` is `for (k...) sum += term;` with fixed bounds, and runs once for each point. */
static const whet_expression *term_of(const whet_loop *window)
{
    const whet_loop *point = whet_parent(window);
    const whet_statement *const *body = whet_statements(window);
    const whet_expression *sum = whet_target(body[0]), *term;
    bool unconditional = false;
    for (const whet_statement *const *statement = whet_statements(point); *statement; statement++)
        unconditional = unconditional || whet_loop_of(*statement) == window;
    return unconditional && whet_is_variable(sum) && !whet_is_float(sum) && !body[1] && whet_step(point) == 1 &&
                   whet_step(window) == 1 && whet_is_invariant(whet_begin(window), point) &&
                   whet_is_invariant(whet_end(window), point) &&
                   whet_match(whet_value(body[0]), WHET_OPERATION("+", WHET_LIKE(sum), WHET_ANY(&term))) &&
                   slides(term, point, window)
               ? term
               : NULL;
}

static const whet_loop *find_window(const whet_region *region)
{
    for (whet_loop *const *loop = whet_loops(region); *loop; loop++)
        if (term_of(*loop))
            return *loop;
    return NULL;
}

static bool applies(const whet_region *region)
{
    return find_window(region) != NULL;
}

static const whet_statement *update(const whet_expression *target, const char *op, const whet_expression *value)
{
    return whet_assign(target, whet_binary(op, target, value));
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    const whet_loop *window = find_window(region), *point = whet_parent(window);
    const whet_expression *term = term_of(window), *sum = whet_target(whet_statements(window)[0]),
                          *k = whet_counter(window);
    const whet_expression *first = whet_begin(window),
                          *last = whet_binary("-", whet_end(window), whet_long(variant, 1));
    whet_assume(variant, whet_binary("<=", first, last));

    /* Each tile starts a sum of its own, so that threads can take the tiles. */
    if (whet_is_parallel(point))
        whet_split(variant, point,
                   whet_choose(variant, whet_at(point, "tile"), WHET_VALUES(4096, 16384, 65536), 16384));

    /* Before the first point, if there is one, the sum gets all of its window but the last term. */
    const whet_expression *running = whet_new_variable(variant, "running", "unsigned long"),
                          *j = whet_new_counter(window, "start");
    const whet_expression *early = whet_substitute(whet_substitute(term, k, j), whet_counter(point), whet_begin(point));
    const whet_statement *start =
        whet_if(whet_binary("<", whet_begin(point), whet_end(point)),
                whet_for(j, first, last, 1, update(running, "+", early)), whet_sequence(variant, NULL, 0));
    const whet_statement *points = whet_statement_of(point);
    whet_replace(variant, &SLIDE, points,
                 WHET_SEQUENCE(variant, whet_declare(running, whet_long(variant, 0)), start, points));

    whet_replace(variant, &SLIDE, whet_statement_of(window),
                 WHET_SEQUENCE(variant, update(running, "+", whet_substitute(term, k, last)), update(sum, "+", running),
                               update(running, "-", whet_substitute(term, k, first))));
}

WHET_SPECIALIZER(running_sum, WHET_REGION, applies, specialize);

WHET_EXAMPLE_WITH(rows, "--set h=5 --set w=300 --set r=20",
                  "void rows(int h, int w, int r, const unsigned char *in, int *out) {"
                  "  for (int y = 0; y < h; y++) for (int x = r; x < w - r; x++) {"
                  "    int sum = 0; for (int k = -r; k <= r; k++) sum += in[y * w + x + k];"
                  "    out[y * w + x] = sum; } }");
