#include "tests/fuzz/expressions.h"

#include <string.h>

const Kind KINDS[KIND_COUNT] = {{"float", {TYPE_F32, TYPE_F32}, 1},        {"double", {TYPE_F64, TYPE_F64}, 1},
                                {"int", {TYPE_I32, TYPE_I32}, 1},          {"unsigned", {TYPE_U32, TYPE_U32}, 1},
                                {"long", {TYPE_I64, TYPE_I64}, 1},         {"short", {TYPE_I16, TYPE_I16}, 1},
                                {"unsigned char", {TYPE_U8, TYPE_U8}, 1},  {"struct pair", {TYPE_F32, TYPE_F32}, 2},
                                {"struct tagged", {TYPE_F32, TYPE_I32}, 2}};

bool wild(Writer *writer)
{
    return chance(&writer->random, writer->wildness);
}

bool is_real(const Variable *variable)
{
    return scalar_is_float(variable->kind->scalars[0]);
}

const Iterator *any_iterator(Writer *writer)
{
    static const Iterator none = {"0", "1"};
    return writer->loops.count ? &writer->loops.items[below(&writer->random, writer->loops.count)] : &none;
}

/* Gives each dimension an open loop of its extent, a different one where it can. Returns whether all have one. */
static bool match_loops(Writer *writer, const Variable *array, const Iterator *matches[3])
{
    int count = writer->loops.count, start = chance(&writer->random, 25) ? below(&writer->random, count) : 0;
    bool all = true;
    for (int dimension = 0; dimension < array->rank; dimension++) {
        matches[dimension] = NULL;
        for (int k = 0; k < count && !matches[dimension]; k++)
            if (!strcmp(writer->loops.items[(start + k) % count].extent, array->extents[dimension])) {
                matches[dimension] = &writer->loops.items[(start + k) % count];
                start += k + 1;
            }
        all = all && matches[dimension];
    }
    return all;
}

static const char *subscript(Writer *writer, const Variable *array, const Iterator *match)
{
    Random *random = &writer->random;
    const Iterator *loop = match ? match : any_iterator(writer);
    const char *i = loop->name, *other = any_iterator(writer)->name, *form;
    if (!wild(writer) && !(array->padding && chance(random, 40)))
        return i;
    int step = 1 + below(random, 3);
    switch (below(random, array->bounded ? 4 : 14)) {
    case 0:
        form = FORMAT("(%s - 1 - %s)", loop->extent, i);
        break;
    case 1:
        form = FORMAT(chance(random, 50) ? "(%s / %d)" : "(%s %% %d)", i, step + 1);
        break;
    case 4:
    case 5:
        form = FORMAT("((long)%s - %d)", i, step);
        break;
    case 6:
        form = FORMAT("(%d * %s + %d)", step, i, below(random, 2));
        break;
    case 7:
        form = FORMAT("(%s + %s)", i, other);
        break;
    case 8:
        form = FORMAT(TRACED("index[%s]"), i);
        break;
    case 9:
        form = FORMAT(WORD(random, "(unsigned char)(%s * 5)", "(%s & 7)", "(%s ^ 1)", "(%s + p)", "(%s + 1u)"), i);
        break;
    case 10:
        form = chance(random, 50) ? other : FORMAT("%d", step - 1);
        break;
    case 11:
        form = chance(random, 50) ? FORMAT("(%s > 0 ? %s - 1 : 0)", i, i) : FORMAT("((%s + 1) %% %s)", i, loop->extent);
        break;
    default:
        form = FORMAT("(%s + %d)", i, array->bounded && step > array->padding ? array->padding : step);
    }
    return FORMAT(PIECE("%s", "%s"), form, i);
}

const char *padded(Writer *writer, const Variable *array, int dimension)
{
    return array->padding ? FORMAT("(%s + %d)", array->extents[dimension], array->padding) : array->extents[dimension];
}

/* A bounded array must have a loop for each dimension. */
const char *element(Writer *writer, const Variable *array)
{
    const Iterator *matches[3] = {0};
    match_loops(writer, array, matches);
    const char *at = subscript(writer, array, matches[0]);
    const char *start = array->name;
    for (int dimension = 1; dimension < array->rank; dimension++) {
        const char *next = subscript(writer, array, matches[dimension]);
        const char *row = array->row && dimension == array->rank - 1 ? array->row : padded(writer, array, dimension);
        if (array->nested || dimension <= array->tables) {
            start = FORMAT("%s[%s]", start, at);
            at = next;
        } else {
            at = FORMAT(dimension == 1 ? "%s * %s + %s" : "(%s) * %s + %s", at, row, next);
        }
    }
    const char *field = array->kind->width > 1 ? WORD(&writer->random, ".x", ".y") : "";
    return FORMAT(array->temporary ? "%s[%s]%s" : TRACED("%s[%s]%s"), start, at, field);
}

const Variable *pick_array(Writer *writer, Use use)
{
    for (int tries = 0; tries < 12; tries++) {
        int place =
            chance(&writer->random, 30) ? writer->arrays.count - 1 : below(&writer->random, writer->arrays.count);
        const Variable *array = &writer->arrays.items[place];
        const Iterator *matches[3];
        bool fits = match_loops(writer, array, matches) || (!array->bounded && (tries > 8 || wild(writer)));
        if (fits && (use == FOR_WRITING ? !array->constant : use == FOR_REAL || !is_real(array)))
            return array;
    }
    return NULL;
}

static const char *leaf(Writer *writer, bool real)
{
    Random *random = &writer->random;
    const Variable *array = chance(random, 75) ? pick_array(writer, real ? FOR_REAL : FOR_INTEGER) : NULL;
    const Variable *scalar = &writer->scalars.items[below(random, writer->scalars.count)];
    if (array && !(scalar->constant && chance(random, 40)))
        return element(writer, array);
    if ((real || !is_real(scalar)) && (scalar->constant || wild(writer)))
        return scalar->name;
    if (chance(random, 25))
        return FORMAT(WORD(random, "(int)(%s %% 5)", "(int)(%s & 3)", "(int)%s"), any_iterator(writer)->name);
    if (real && !writer->exact)
        return WORD(random, "alpha", "alpha", "2.0f", "-1.0f", "3", "2.0", "0.0f");
    return real ? WORD(random, "alpha", "alpha", "0.1f", "0.3", "-0.0f", "1.0f", "3")
                : WORD(random, "2", "3", "-1", "7");
}

const char *condition(Writer *writer)
{
    Random *random = &writer->random;
    const char *i = any_iterator(writer)->name, *test = WORD(random, "<", ">", "<=", ">=", "==", "!=");
    if (chance(random, 15)) {
        const char *first = condition(writer), *joint = WORD(random, "&&", "||");
        return FORMAT("(%s" OPTIONAL(" %s %s") ")", first, joint, condition(writer));
    }
    if (chance(random, 45))
        return FORMAT("%s %s %s", i, test,
                      chance(random, 30) ? any_iterator(writer)->name : WORD(random, "p", "2", "m / 2"));
    if (chance(random, 25))
        return FORMAT(WORD(random, "%s %% 2", "%s %% 3 == 0", "!(%s & 4)"), chance(random, 70) ? i : "p");
    const char *left = value(writer, true, 0);
    return FORMAT("%s %s %s", left, test, chance(random, 50) ? "0" : value(writer, true, 0));
}

static const char *call_or_cast(Writer *writer, bool real, const char *operand)
{
    Random *random = &writer->random;
    const char *form =
        !real ? WORD(random, "(%s >> 1)", "(%s / 3)", "(%s %% 4)", "~%s", "(short)%s", "!%s", "abs((int)%s)",
                     "(unsigned char)%s", "(signed char)%s", "(long)%s", "((unsigned)%s << 3)", "sign(%s)")
        : writer->exact && chance(random, 50)
            ? WORD(random, "sqrtf(fabsf((float)%s))", "(%s / 3.0f)", "(1.5 / %s)", "floor(%s)", "(%s / alpha)")
            : WORD(random, "(- %s)", "fabsf((float)%s)", "(float)%s", "(double)%s", "clamp(%s)", "square(%s)");
    return FORMAT(form, operand);
}

static const char *operation(Writer *writer, bool real, int depth)
{
    Random *random = &writer->random;
    const char *left = value(writer, real, depth - 1), *right = value(writer, real, below(random, depth));
    const Variable *array = pick_array(writer, FOR_REAL);
    switch (below(random, 14)) {
    case 0:
        return FORMAT("(" OPTIONAL("%s ? %s : ") "%s)", condition(writer), left, right);
    case 1:
    case 2:
        return call_or_cast(writer, real, left);
    case 3:
        /* fmax may give either zero, which only relaxed comparisons forgive. */
        return FORMAT(real && !writer->exact && chance(random, 50) ? "fmaxf(%s, %s)" : "LARGER(%s, %s)", left, right);
    case 4:
        if (real && array && array->kind == &KINDS[FLOAT] && !array->bounded)
            return FORMAT("peek(%s, (long)%s - 1, m)", array->name, any_iterator(writer)->name);
        return !real && wild(writer) ? FORMAT("(int)%s", value(writer, true, 1)) : left;
    case 5:
    case 6:
        /* A common factor, for the algebraic passes. */
        right = value(writer, real, 0);
        return FORMAT("(" OPTIONAL(CHECKED("%s * %s") " + ") CHECKED("%s * %s") ")", right, left, right,
                      value(writer, real, 0));
    default:
        return FORMAT("(%s" OPTIONAL(" %s %s") ")", left,
                      real ? WORD(random, "+", "+", "-", "*", "*") : WORD(random, "+", "+", "-", "*", "^", "&", "|"),
                      right);
    }
}

const char *value(Writer *writer, bool real, int depth)
{
    const char *text = depth > 0 ? operation(writer, real, depth) : leaf(writer, real);
    return FORMAT(real ? PIECE(CHECKED("%s"), "1") : PIECE("%s", "1"), text);
}
