/* Divides integers as doubles. Processors have no vector instruction that divides integers, but they have one for
 * doubles, and a double has bits to spare. */
#include <string.h>
#include <whet/specializer.h>

static const whet_pass AS_DOUBLES = {
    .name = "divide_as_doubles",
    .claim =
        "a quotient of 32-bit integers is whole or at least 2^-32 of itself away from it, so a double truncates alike",
    .keeps_bits = true,
};

/* The compiler does better by a constant. */
static const whet_expression *find_division(const whet_statement *statement)
{
    const whet_expression *a, *b;
    for (const whet_expression *const *part = whet_parts(whet_value(statement)); *part; part++)
        if (whet_match(*part, WHET_OPERATION("/", WHET_ANY(&a), WHET_ANY(&b))) && !whet_is_constant(b, NULL) &&
            (!strcmp(whet_type_name(a), "int") || !strcmp(whet_type_name(a), "unsigned int")))
            return *part;
    return NULL;
}

static const whet_statement *find_statement(const whet_region *region)
{
    for (const whet_statement *const *statement = whet_assignments(region); *statement; statement++)
        if (whet_loop_around(*statement) && find_division(*statement))
            return *statement;
    return NULL;
}

static bool applies(const whet_region *region)
{
    return find_statement(region) != NULL;
}

static void specialize(whet_variant *variant, const whet_region *region)
{
    for (const whet_statement *statement; (statement = find_statement(region));) {
        const whet_expression *division = find_division(statement);
        const whet_expression *quotient =
            whet_binary("/", whet_cast("double", whet_operand(division, 0)), whet_operand(division, 1));
        whet_replace(variant, &AS_DOUBLES, statement,
                     whet_substitute_in(statement, division, whet_cast(whet_type_name(division), quotient)));
    }
}

WHET_SPECIALIZER(quotient, WHET_REGION, applies, specialize);

WHET_EXAMPLE(divisions,
             "void divisions(int n, const int *a, const unsigned *b, int *c) {"
             "  for (int i = 0; i < n; i++) c[i] = a[i] * 99991 / (a[i] | 1 << i % 7) + -b[i] / (b[i] | 1); }");
