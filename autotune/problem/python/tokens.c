/* Splits a Python expression into tokens. A line break is a space wherever it stands. */
#include "autotune/problem/python/syntax.h"

#include "ast/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const KEYWORDS[] = {"and", "or", "not", "in", "if", "else", "for"};
static const char *const OTHER_KEYWORDS[] = {"None",   "as",   "assert", "async",  "await", "class",
                                             "def",    "del",  "elif",   "from",   "is",    "import",
                                             "lambda", "pass", "raise",  "return", "while", "yield"};

/* Longer ones come first. */
static const struct {
    const char *text, *refusal;
} SYMBOLS[] = {
    {"&&", "`&&` is not Python; write `and`"},
    {"||", "`||` is not Python; write `or`"},
    {":=", "assignment (`:=`) is not supported"},
    {"**", NULL},
    {"//", NULL},
    {"<<", NULL},
    {">>", NULL},
    {"<=", NULL},
    {">=", NULL},
    {"==", NULL},
    {"!=", NULL},
    {"!", "`!` is not Python; write `not`"},
    {"=", "assignments and keyword arguments (`=`) are not supported; to compare, write `==`"},
    {"{", "sets and dictionaries (`{`) are not supported"},
    {":", "slices (`:`) are not supported"},
    {"#", "comments (`#`) are not supported"},
};

typedef struct {
    Arena *arena;
    const char *at, *error;
} Scanner;

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_word_character(text[length]))
        length++;
    return length;
}

static bool is_among(const char *word, const char *const *words, int count)
{
    for (int index = 0; index < count; index++)
        if (!strcmp(word, words[index]))
            return true;
    return false;
}

static void scan_word(Scanner *scanner, PyToken *token)
{
    const char *word = arena_string(scanner->arena, scanner->at, word_length(scanner->at));
    scanner->at += strlen(word);
    token->kind = is_among(word, KEYWORDS, COUNT_OF(KEYWORDS)) ? PY_TOKEN_SYMBOL : PY_TOKEN_NAME;
    if (!strcmp(word, "True") || !strcmp(word, "False")) {
        token->kind = PY_TOKEN_LITERAL;
        token->value = py_bool(*word == 'T');
    } else if (is_among(word, OTHER_KEYWORDS, COUNT_OF(OTHER_KEYWORDS))) {
        scanner->error = arena_format(scanner->arena, "`%s` is not supported", word);
    } else if (token->kind == PY_TOKEN_NAME && (*scanner->at == '\'' || *scanner->at == '"')) {
        scanner->error = arena_format(scanner->arena, "strings with a prefix (`%.8s`) are not supported", word);
    }
}

static bool is_digit_in(char character, int base)
{
    return base == 16 ? isxdigit((unsigned char)character) : character >= '0' && character < '0' + base;
}

/* Copies digits without the underscores between them. Returns how many. */
static int scan_digits(Scanner *scanner, Text *digits, int base)
{
    int count = 0;
    for (; is_digit_in(scanner->at[count && *scanner->at == '_'], base); count++) {
        scanner->at += *scanner->at == '_';
        text_add_raw(digits, scanner->at++, 1);
    }
    return count;
}

/* Returns whether there is a fraction or an exponent. */
static bool scan_float_part(Scanner *scanner, Text *digits)
{
    const char *start = scanner->at;
    if (*scanner->at == '.') {
        text_add_raw(digits, scanner->at++, 1);
        scan_digits(scanner, digits, 10);
    }
    const char *at = scanner->at;
    size_t lead = *at != 'e' && *at != 'E' ? 0 : at[1] == '+' || at[1] == '-' ? 2 : 1;
    if (lead && isdigit((unsigned char)at[lead])) {
        text_add_raw(digits, at, lead);
        scanner->at += lead;
        scan_digits(scanner, digits, 10);
    }
    return scanner->at != start;
}

static void scan_number(Scanner *scanner, PyToken *token)
{
    const char *start = scanner->at, *fault = NULL;
    int letter = *start == '0' ? tolower((unsigned char)start[1]) : 0;
    int base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    scanner->at += base == 10 ? 0 : 2;
    Text digits = {.arena = scanner->arena};
    int count = scan_digits(scanner, &digits, base);
    token->kind = PY_TOKEN_LITERAL;
    if (base == 10 && scan_float_part(scanner, &digits)) {
        token->value = (PyValue){PY_FLOAT, .real = strtod(text_string(&digits), NULL)};
        fault = isfinite(token->value.real) ? NULL : "is too large for a float";
    } else {
        errno = 0;
        token->value = py_int(strtoll(text_string(&digits), NULL, base));
        fault = errno                                               ? "does not fit in 64 bits"
                : !count                                            ? "is not a number"
                : base == 10 && *start == '0' && token->value.whole ? "has a leading zero"
                                                                    : NULL;
    }
    size_t rest = word_length(scanner->at), length = (size_t)(scanner->at - start) + rest;
    if (fault || rest)
        scanner->error = arena_format(scanner->arena, "`%.40s` %s", arena_string(scanner->arena, start, length),
                                      rest ? "is not a number that whet reads" : fault);
}

static void scan_string(Scanner *scanner, PyToken *token)
{
    char quote = *scanner->at++;
    Text text = {.arena = scanner->arena};
    for (; *scanner->at != quote; text_add_raw(&text, scanner->at++, 1)) {
        bool is_escape = *scanner->at == '\\';
        scanner->at += is_escape;
        if (!*scanner->at || *scanner->at == '\n' || *scanner->at == '\r')
            scanner->error = "a string is not closed";
        else if (is_escape && !strchr("\\'\"", *scanner->at))
            scanner->error = "escapes other than \\\\, \\' and \\\" are not supported";
        if (scanner->error)
            return;
    }
    scanner->at++;
    token->kind = PY_TOKEN_LITERAL;
    token->value = (PyValue){PY_STRING, (int64_t)text.length, .string = text_string(&text)};
}

static void scan_symbol(Scanner *scanner, PyToken *token)
{
    Arena *arena = scanner->arena;
    const char *at = scanner->at;
    token->kind = PY_TOKEN_SYMBOL;
    for (int index = 0; index < COUNT_OF(SYMBOLS); index++)
        if (!strncmp(at, SYMBOLS[index].text, strlen(SYMBOLS[index].text))) {
            scanner->at += strlen(SYMBOLS[index].text);
            scanner->error = SYMBOLS[index].refusal;
            return;
        }
    if (*at == '.')
        scanner->error = arena_format(arena, "attributes (`%.40s`) are not supported",
                                      arena_string(arena, at, 1 + word_length(at + 1)));
    else if (!isgraph((unsigned char)*at))
        scanner->error = "a character that is not printable ASCII stands outside a string";
    else if (!strchr("+-*/%&|^~<>()[],", *at))
        scanner->error = arena_format(arena, "`%c` is not supported", *at);
    scanner->at++;
}

const PyToken *py_tokens(Arena *arena, const char *text, const char **error)
{
    Scanner scanner = {arena, text, NULL};
    LIST(PyToken) tokens = {0};
    for (;;) {
        const char *start = scanner.at += strspn(scanner.at, " \t\r\n\f");
        PyToken token = {.column = (int)(start - text) + 1};
        if (isdigit((unsigned char)start[*start == '.']))
            scan_number(&scanner, &token);
        else if (is_word_character(*start))
            scan_word(&scanner, &token);
        else if (*start == '\'' || *start == '"')
            scan_string(&scanner, &token);
        else if (*start)
            scan_symbol(&scanner, &token);
        if (scanner.error) {
            *error = arena_format(arena, "at column %d, %s", token.column, scanner.error);
            return NULL;
        }
        token.text = arena_string(arena, start, (size_t)(scanner.at - start));
        PUSH(arena, tokens, token);
        if (!*start)
            return tokens.items;
    }
}
