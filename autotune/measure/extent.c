/* Precedence climbing that computes as it reads, since an extent is short and needs no tree. The first problem sticks,
 * and ends the reading. An arm that C would not evaluate is read with `skipping` set, and its values cannot fail. */
#include "autotune/measure/extent.h"

#include "ast/operator.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 100 };

typedef struct {
    Arena *arena;
    const char *at;
    ExtentLookup lookup;
    void *data;
    const char *problem;
    bool skipping;
    int depth;
} Reader;

static long read_conditional(Reader *reader);

static long fail(Reader *reader, const char *problem)
{
    if (!reader->problem)
        reader->problem = problem;
    reader->at = "";
    return 0;
}

static long fail_if_evaluated(Reader *reader, const char *problem)
{
    return reader->skipping ? 0 : fail(reader, problem);
}

static long fail_expecting(Reader *reader, const char *what)
{
    if (!*reader->at)
        return fail(reader, arena_format(reader->arena, "expected %s at the end", what));
    return fail(reader, arena_format(reader->arena, "expected %s before `%s`", what, reader->at));
}

static char peek(Reader *reader)
{
    reader->at += strspn(reader->at, " \t");
    return *reader->at;
}

static bool accept(Reader *reader, char token)
{
    if (peek(reader) != token)
        return false;
    reader->at++;
    return true;
}

static long read_until(Reader *reader, char closer)
{
    long value = read_conditional(reader);
    return accept(reader, closer) ? value : fail_expecting(reader, arena_format(reader->arena, "`%c`", closer));
}

static long read_literal(Reader *reader)
{
    char *end = NULL;
    errno = 0;
    long value = strtol(reader->at, &end, 0);
    if (errno)
        return fail(reader, "a number is too large");
    reader->at = end + strspn(end, "uUlL");
    return value;
}

/* How much of the text goes on with a name such as `net->layers[].size` or `planes[2].width`. */
static size_t name_part(const char *text)
{
    size_t digits = *text == '[' ? strspn(text + 1, "0123456789") : 0;
    if (*text == '[' && text[digits + 1] == ']')
        return digits == 0 || text[digits + 2] == '.' || strncmp(text + digits + 2, "->", 2) == 0 ? digits + 2 : 0;
    return strncmp(text, "->", 2) == 0 ? 2 : isalnum((unsigned char)*text) || *text == '_' || *text == '.';
}

static long read_name(Reader *reader)
{
    const char *start = reader->at;
    while (name_part(reader->at))
        reader->at += name_part(reader->at);
    const char *name = arena_string(reader->arena, start, (size_t)(reader->at - start));
    bool subscripted = accept(reader, '[');
    long subscript = subscripted ? read_until(reader, ']') : 0;
    long value = 0;
    const char *problem = reader->lookup(name, subscripted ? &subscript : NULL, &value, reader->data);
    return problem ? fail_if_evaluated(reader, problem) : value;
}

static long apply(Reader *reader, Operator op, long a, long b)
{
    long result = 0;
    bool overflow = false;
    switch (op) {
    case OP_ADD:
        overflow = __builtin_add_overflow(a, b, &result);
        break;
    case OP_SUBTRACT:
        overflow = __builtin_sub_overflow(a, b, &result);
        break;
    case OP_MULTIPLY:
        overflow = __builtin_mul_overflow(a, b, &result);
        break;
    case OP_DIVIDE:
    case OP_REMAINDER:
        if (b == 0)
            return fail_if_evaluated(reader, "it divides by zero");
        overflow = a == LONG_MIN && b == -1;
        if (!overflow)
            result = op == OP_DIVIDE ? a / b : a % b;
        break;
    case OP_SHIFT_LEFT:
        overflow = b < 0 || b > 62 || __builtin_mul_overflow(a, 1L << b, &result);
        break;
    case OP_SHIFT_RIGHT:
        overflow = b < 0 || b > 63;
        result = overflow ? 0 : a >> b;
        break;
    case OP_BIT_AND:
        return a & b;
    case OP_BIT_OR:
        return a | b;
    case OP_BIT_XOR:
        return a ^ b;
    case OP_LESS:
        return a < b;
    case OP_LESS_EQUAL:
        return a <= b;
    case OP_GREATER:
        return a > b;
    case OP_GREATER_EQUAL:
        return a >= b;
    case OP_EQUAL:
        return a == b;
    case OP_NOT_EQUAL:
        return a != b;
    case OP_AND:
        return a && b;
    default:
        return a || b;
    }
    return overflow ? fail_if_evaluated(reader, "it overflows") : result;
}

static long read_nested(Reader *reader, long (*read)(Reader *))
{
    if (reader->depth == MAX_DEPTH)
        return fail(reader, "it is nested too deeply");
    reader->depth++;
    long value = read(reader);
    reader->depth--;
    return value;
}

static long read_operand(Reader *reader)
{
    if (accept(reader, '('))
        return read_until(reader, ')');
    if (accept(reader, '+'))
        return read_nested(reader, read_operand);
    if (accept(reader, '-'))
        return apply(reader, OP_SUBTRACT, 0, read_nested(reader, read_operand));
    if (accept(reader, '~'))
        return ~read_nested(reader, read_operand);
    if (accept(reader, '!'))
        return !read_nested(reader, read_operand);
    if (isdigit((unsigned char)*reader->at))
        return read_literal(reader);
    if (isalpha((unsigned char)*reader->at) || *reader->at == '_')
        return read_name(reader);
    return fail_expecting(reader, "a number or a parameter");
}

/* The longest infix operator that the text goes on with, or OP_COUNT. */
static Operator peek_operator(Reader *reader)
{
    peek(reader);
    Operator found = OP_COUNT;
    size_t longest = 0;
    for (int op = 0; op < OP_COUNT; op++) {
        const OperatorInfo *info = operator_info((Operator)op);
        size_t length = info->form == FORM_INFIX ? strlen(info->spelling) : 0;
        if (length > longest && strncmp(reader->at, info->spelling, length) == 0) {
            found = (Operator)op;
            longest = length;
        }
    }
    return found;
}

static long read_binary(Reader *reader, int precedence)
{
    long value = read_operand(reader);
    bool skipping = reader->skipping;
    for (;;) {
        Operator op = peek_operator(reader);
        if (op == OP_COUNT || operator_info(op)->precedence < precedence)
            return value;
        reader->at += strlen(operator_info(op)->spelling);
        reader->skipping = skipping || (op == OP_AND && !value) || (op == OP_OR && value);
        long right = read_binary(reader, operator_info(op)->precedence + 1);
        reader->skipping = skipping;
        value = apply(reader, op, value, right);
    }
}

static long read_choice(Reader *reader)
{
    long condition = read_binary(reader, 0);
    if (!accept(reader, '?'))
        return condition;
    bool skipping = reader->skipping;
    reader->skipping = skipping || !condition;
    long then = read_until(reader, ':');
    reader->skipping = skipping || condition;
    long otherwise = read_conditional(reader);
    reader->skipping = skipping;
    return condition ? then : otherwise;
}

static long read_conditional(Reader *reader)
{
    return read_nested(reader, read_choice);
}

static const char *read_all(Reader reader, long *value)
{
    *value = read_conditional(&reader);
    if (peek(&reader))
        fail_expecting(&reader, "an operator");
    return reader.problem;
}

const char *extent_evaluate(Arena *arena, const char *text, ExtentLookup lookup, void *data, long *value)
{
    return read_all((Reader){.arena = arena, .at = text, .lookup = lookup, .data = data}, value);
}

const char *extent_check(Arena *arena, const char *text, ExtentLookup lookup, void *data)
{
    long ignored = 0;
    return read_all((Reader){.arena = arena, .at = text, .lookup = lookup, .data = data, .skipping = true}, &ignored);
}
