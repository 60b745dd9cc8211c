/* Recursive descent over Python's grammar. After the first error every token looks like the end, so it unwinds by
 * itself. Both the descent and the tree's height are bounded, and with them every recursion over the tree. */
#include "autotune/problem/python/syntax.h"

#include <string.h>

enum { MOST_NESTING = 100, MOST_HEIGHT = 500, MOST_CLAUSES = 16, MOST_BYTES = 1 << 20 };

/* The operators of each level stand together in PyOperator. These are the first of each, loosest first. */
static const PyOperator LEVELS[] = {PY_BIT_OR, PY_BIT_XOR, PY_BIT_AND, PY_SHIFT_LEFT, PY_ADD, PY_MULTIPLY, PY_POWER};

const char *py_operator_text(PyOperator operation)
{
    static const char *const texts[] = {"|", "^", "&", "<<", ">>", "+", "-",  "*", "/",  "//", "%",     "**",
                                        "+", "-", "~", "==", "!=", "<", "<=", ">", ">=", "in", "not in"};
    return texts[operation];
}

typedef struct {
    Arena *arena;
    const PyToken *token;
    const char *error;
    int nesting;
} Parser;

static void reject(Parser *parser, const char *reason)
{
    if (!parser->error)
        parser->error = arena_format(parser->arena, "at column %d, %s", parser->token->column, reason);
}

static void reject_token(Parser *parser, const char *expected)
{
    const PyToken *token = parser->token;
    reject(parser, token->kind == PY_TOKEN_END
                       ? arena_format(parser->arena, "expected %s, and found the end", expected)
                       : arena_format(parser->arena, "expected %s, and found `%.40s`", expected, token->text));
}

static bool sees(const Parser *parser, const char *symbol)
{
    return !parser->error && parser->token->kind == PY_TOKEN_SYMBOL && !strcmp(parser->token->text, symbol);
}

static bool takes(Parser *parser, const char *symbol)
{
    bool found = sees(parser, symbol);
    parser->token += found;
    return found;
}

static void expect(Parser *parser, const char *symbol)
{
    if (!takes(parser, symbol))
        reject_token(parser, arena_format(parser->arena, "`%s`", symbol));
}

static bool takes_operator(Parser *parser, PyOperator first, PyOperator last, PyOperator *operation)
{
    for (*operation = first; *operation <= last; ++*operation)
        if (takes(parser, py_operator_text(*operation)))
            return true;
    return false;
}

static PyNode *attach(Parser *parser, PyNode *node, PyNode *operand)
{
    PUSH(parser->arena, node->operands, operand);
    node->height = operand->height < node->height ? node->height : operand->height + 1;
    if (node->height > MOST_HEIGHT)
        reject(parser, arena_format(parser->arena, "more than %d operations are chained", MOST_HEIGHT));
    return node;
}

static PyNode *node_of(Parser *parser, PyNodeKind kind, PyNode *operand)
{
    PyNode *node = NEW(parser->arena, PyNode);
    node->kind = kind;
    return operand ? attach(parser, node, operand) : node;
}

/* Every cycle in the grammar goes through here. */
static PyNode *nested(Parser *parser, PyNode *(*parse)(Parser *parser))
{
    if (++parser->nesting > MOST_NESTING)
        reject(parser, arena_format(parser->arena, "it is nested more than %d deep", MOST_NESTING));
    PyNode *node = parser->error ? node_of(parser, PY_LITERAL, NULL) : parse(parser);
    parser->nesting--;
    return node;
}

static PyNode *parse_expression(Parser *parser);
static PyNode *parse_disjunction(Parser *parser);

static PyNode *parse_clause(Parser *parser)
{
    if (takes(parser, "if"))
        return nested(parser, parse_disjunction);
    expect(parser, "for");
    const char *name = parser->token->text;
    if (parser->token->kind == PY_TOKEN_NAME)
        parser->token++;
    else
        reject_token(parser, "a name");
    if (sees(parser, ","))
        reject(parser, "unpacking into several names is not supported");
    expect(parser, "in");
    PyNode *clause = node_of(parser, PY_FOR, nested(parser, parse_disjunction));
    clause->name = name;
    return clause;
}

/* What stands between brackets: a PY_COMPREHENSION, or a PY_DISPLAY that is a tuple if it has a comma or nothing. */
static PyNode *parse_items(Parser *parser, const char *closer)
{
    PyNode *node = node_of(parser, PY_DISPLAY, NULL);
    bool has_comma = true;
    while (has_comma && !sees(parser, closer) && (*closer || parser->token->kind != PY_TOKEN_END)) {
        if (sees(parser, "*") || sees(parser, "**"))
            reject(parser, "unpacking (`*`) is not supported");
        attach(parser, node, nested(parser, parse_expression));
        has_comma = takes(parser, ",");
    }
    node->value.kind = has_comma || node->operands.count != 1 ? PY_TUPLE : PY_LIST;
    if (node->value.kind == PY_LIST && sees(parser, "for"))
        for (node->kind = PY_COMPREHENSION; sees(parser, "for") || sees(parser, "if");) {
            if (node->operands.count > MOST_CLAUSES)
                reject(parser, arena_format(parser->arena, "a comprehension has more than %d clauses", MOST_CLAUSES));
            attach(parser, node, parse_clause(parser));
        }
    if (*closer)
        expect(parser, closer);
    return node;
}

static PyNode *parse_group(Parser *parser, const char *closer)
{
    PyNode *node = parse_items(parser, closer);
    if (node->kind == PY_COMPREHENSION)
        reject(parser, "a generator is supported only as a function's one argument");
    return node->value.kind == PY_TUPLE ? node : node->operands.items[0];
}

static PyNode *parse_call(Parser *parser, const char *name)
{
    PyNode *node = parse_items(parser, ")");
    if (node->kind == PY_COMPREHENSION) {
        node->kind = PY_GENERATOR;
        node = node_of(parser, PY_CALL, node);
    }
    node->kind = PY_CALL;
    node->name = name;
    return node;
}

static PyNode *parse_atom(Parser *parser)
{
    if (takes(parser, "("))
        return parse_group(parser, ")");
    if (takes(parser, "[")) {
        PyNode *list = parse_items(parser, "]");
        list->value.kind = PY_LIST;
        return list;
    }
    const PyToken *token = parser->token;
    if (token->kind == PY_TOKEN_NAME || token->kind == PY_TOKEN_LITERAL)
        parser->token++;
    else
        reject_token(parser, "a value");
    if (token->kind == PY_TOKEN_NAME && takes(parser, "("))
        return parse_call(parser, token->text);
    PyNode *node = node_of(parser, token->kind == PY_TOKEN_NAME ? PY_NAME : PY_LITERAL, NULL);
    node->name = token->text;
    node->value = token->value;
    return node;
}

static PyNode *parse_factor(Parser *parser)
{
    PyOperator operation;
    PyNode *node;
    if (takes_operator(parser, PY_PLUS, PY_INVERT, &operation)) {
        node = node_of(parser, PY_UNARY, nested(parser, parse_factor));
        node->operation = operation;
        return node;
    }
    for (node = parse_atom(parser); takes(parser, "["); expect(parser, "]"))
        node = attach(parser, node_of(parser, PY_SUBSCRIPT, node), nested(parser, parse_expression));
    if (takes(parser, "**")) {
        node = attach(parser, node_of(parser, PY_BINARY, node), nested(parser, parse_factor));
        node->operation = PY_POWER;
    }
    return node;
}

static PyNode *parse_level(Parser *parser, int level)
{
    if (LEVELS[level] == PY_POWER)
        return parse_factor(parser);
    PyNode *node = parse_level(parser, level + 1);
    for (PyOperator operation; takes_operator(parser, LEVELS[level], LEVELS[level + 1] - 1, &operation);) {
        node = attach(parser, node_of(parser, PY_BINARY, node), parse_level(parser, level + 1));
        node->operation = operation;
    }
    return node;
}

static bool takes_relation(Parser *parser, PyOperator *relation)
{
    if (!takes(parser, "not"))
        return takes_operator(parser, PY_EQUAL, PY_IN, relation);
    expect(parser, "in");
    *relation = PY_NOT_IN;
    return true;
}

static PyNode *parse_inversion(Parser *parser)
{
    if (takes(parser, "not"))
        return node_of(parser, PY_NOT, nested(parser, parse_inversion));
    PyNode *first = parse_level(parser, 0), *chain = NULL;
    for (PyOperator relation; takes_relation(parser, &relation);) {
        PyNode *operand = parse_level(parser, 0);
        operand->relation = relation;
        chain = attach(parser, chain ? chain : node_of(parser, PY_COMPARISON, first), operand);
    }
    return chain ? chain : first;
}

static PyNode *parse_series(Parser *parser, PyNodeKind kind, const char *word, PyNode *(*parse)(Parser *parser))
{
    PyNode *first = parse(parser), *series = NULL;
    while (takes(parser, word))
        series = attach(parser, series ? series : node_of(parser, kind, first), parse(parser));
    return series ? series : first;
}

static PyNode *parse_conjunction(Parser *parser)
{
    return parse_series(parser, PY_AND, "and", parse_inversion);
}

static PyNode *parse_disjunction(Parser *parser)
{
    return parse_series(parser, PY_OR, "or", parse_conjunction);
}

static PyNode *parse_expression(Parser *parser)
{
    PyNode *node = parse_disjunction(parser);
    if (!takes(parser, "if"))
        return node;
    node = attach(parser, node_of(parser, PY_CONDITIONAL, node), parse_disjunction(parser));
    expect(parser, "else");
    return attach(parser, node, nested(parser, parse_expression));
}

const PyFormula *py_parse(Arena *arena, const char *text, StringList names, int sequence_offset, const char **error)
{
    if (strlen(text) > MOST_BYTES) {
        *error = "it is longer than a megabyte";
        return NULL;
    }
    Parser parser = {.arena = arena, .token = py_tokens(arena, text, error)};
    if (!parser.token)
        return NULL;
    if (parser.token->kind == PY_TOKEN_END)
        reject_token(&parser, "a value");
    PyNode *root = parse_group(&parser, "");
    if (parser.token->kind != PY_TOKEN_END)
        reject_token(&parser, "an operator");
    PyFormula *formula = NEW(arena, PyFormula);
    const char *fault = parser.error ? parser.error : py_resolve(arena, root, names, sequence_offset, formula);
    if (fault)
        *error = fault;
    return fault ? NULL : formula;
}
