#include "autotune/runtime/formula.h"

#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* In order of how many operands they take. */
typedef enum {
    NUMBER,
    SCALAR,
    ADDRESS,

    ELEMENT,
    NEGATE,
    COMPLEMENT,
    NOT,
    INT8,
    UINT8,
    INT16,
    UINT16,
    INT32,
    UINT32,
    UINT64,

    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    BIT_AND,
    BIT_OR,
    BIT_XOR,
    MIN,
    MAX,
    LESS,
    LESS_EQUAL,
    GREATER,
    GREATER_EQUAL,
    EQUAL,
    NOT_EQUAL,
    AND,
    OR,

    SELECT
} Word;

static const char *const SPELLINGS[] = {"",      "$",      "#",     "@",      "neg",    "~",  "!",   "int8", "uint8",
                                        "int16", "uint16", "int32", "uint32", "uint64", "+",  "-",   "*",    "/",
                                        "%",     "<<",     ">>",    "&",      "|",      "^",  "min", "max",  "<",
                                        "<=",    ">",      ">=",    "==",     "!=",     "&&", "||",  "?"};

struct Formula {
    Word word;
    long number;
    const Formula *operands[3];
};

typedef struct {
    Arena *arena;
    const char *rest;
    int parameters, words;
} Parser;

static bool read_word(Parser *parser, Formula *formula)
{
    const char *word = parser->rest;
    size_t length = strcspn(word, " ");
    parser->rest += length + (word[length] == ' ');
    for (Word known = NEGATE; known <= SELECT; known++)
        if (strlen(SPELLINGS[known]) == length && !strncmp(word, SPELLINGS[known], length)) {
            formula->word = known;
            return true;
        }
    formula->word = *word == '$' ? SCALAR : *word == '#' ? ADDRESS : *word == '@' ? ELEMENT : NUMBER;
    const char *digits = word + (formula->word != NUMBER);
    char *end = NULL;
    errno = 0;
    formula->number = strtol(digits, &end, 10);
    return !errno && end > digits && end == word + length &&
           (formula->word == NUMBER || (formula->number >= 0 && formula->number < parser->parameters));
}

static const Formula *parse(Parser *parser)
{
    Formula *formula = NEW(parser->arena, Formula);
    if (++parser->words > MOST_FORMULA_WORDS || !read_word(parser, formula))
        return NULL;
    int count = (formula->word >= ELEMENT) + (formula->word >= ADD) + (formula->word == SELECT);
    for (int index = 0; index < count; index++)
        if (!(formula->operands[index] = parse(parser)))
            return NULL;
    return formula;
}

const Formula *formula_parse(Arena *arena, const char *text, int parameters)
{
    Parser parser = {arena, text, parameters, 0};
    const Formula *formula = parse(&parser);
    return *parser.rest ? NULL : formula;
}

static FormulaOutcome apply_unary(Word word, long a, long *value)
{
    if (word == NEGATE)
        return __builtin_sub_overflow(0, a, value) ? FORMULA_OVERFLOWS : FORMULA_KNOWN;
    const long results[] = {[COMPLEMENT] = ~a,    [NOT] = !a,
                            [INT8] = (int8_t)a,   [UINT8] = (uint8_t)a,
                            [INT16] = (int16_t)a, [UINT16] = (uint16_t)a,
                            [INT32] = (int32_t)a, [UINT32] = (uint32_t)a,
                            [UINT64] = a};
    *value = results[word];
    return word == UINT64 && a < 0 ? FORMULA_UNKNOWN : FORMULA_KNOWN;
}

static long apply_total(Word word, long a, long b)
{
    switch (word) {
    case MIN:
        return a < b ? a : b;
    case MAX:
        return a > b ? a : b;
    case BIT_AND:
        return a & b;
    case BIT_OR:
        return a | b;
    case BIT_XOR:
        return a ^ b;
    case LESS:
        return a < b;
    case LESS_EQUAL:
        return a <= b;
    case GREATER:
        return a > b;
    case GREATER_EQUAL:
        return a >= b;
    case EQUAL:
        return a == b;
    case NOT_EQUAL:
        return a != b;
    default:
        return b != 0; /* of && and ||, where the first operand has not settled it */
    }
}

static FormulaOutcome apply_binary(Word word, long a, long b, long *value)
{
    bool overflows = false;
    switch (word) {
    case ADD:
        overflows = __builtin_add_overflow(a, b, value);
        break;
    case SUBTRACT:
        overflows = __builtin_sub_overflow(a, b, value);
        break;
    case MULTIPLY:
        overflows = __builtin_mul_overflow(a, b, value);
        break;
    case DIVIDE:
    case REMAINDER:
        if (b == 0 || (a == LONG_MIN && b == -1))
            return FORMULA_UNKNOWN;
        *value = word == DIVIDE ? a / b : a % b;
        break;
    case SHIFT_LEFT:
    case SHIFT_RIGHT:
        if (b < 0 || b > 62)
            return FORMULA_UNKNOWN;
        *value = a >> b;
        overflows = word == SHIFT_LEFT && __builtin_mul_overflow(a, 1L << b, value);
        break;
    default:
        *value = apply_total(word, a, b);
    }
    return overflows ? FORMULA_OVERFLOWS : FORMULA_KNOWN;
}

FormulaOutcome formula_evaluate(const Formula *formula, FormulaLookup *lookup, const void *data, long *value)
{
    Word word = formula->word;
    long a = 0, b = 0;
    *value = formula->number;
    if (word == NUMBER)
        return FORMULA_KNOWN;
    FormulaOutcome outcome = word < ELEMENT ? FORMULA_KNOWN : formula_evaluate(formula->operands[0], lookup, data, &a);
    if (outcome != FORMULA_KNOWN)
        return outcome;
    if (word <= ELEMENT)
        return lookup(data, *SPELLINGS[word], (int)formula->number, a, value) ? FORMULA_KNOWN : FORMULA_UNKNOWN;
    if (word < ADD)
        return apply_unary(word, a, value);
    if (word == SELECT)
        return formula_evaluate(formula->operands[a ? 1 : 2], lookup, data, value);
    if ((word == AND && !a) || (word == OR && a)) {
        *value = word == OR;
        return FORMULA_KNOWN;
    }
    outcome = formula_evaluate(formula->operands[1], lookup, data, &b);
    return outcome == FORMULA_KNOWN ? apply_binary(word, a, b, value) : outcome;
}
