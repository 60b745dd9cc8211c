/* Each assignment makes a new value, so that a later statement can be computed in any pass over the vectors. */
#include "autotune/expression/expressions.h"

#include <string.h>

/* Each is a parameter or two of the function that clang types. */
enum { MOST_TERMS = 500 };

enum { LENGTH_TERM, INDEX_TERM };

typedef struct {
    Arena *arena;
    Expressions *expressions;
    const Token *next;
    const char *error; /* the first sticks */
} Reader;

#define REFUSE(reader, token, ...)                                                                                     \
    ((reader)->error = (reader)->error                                                                                 \
                           ? (reader)->error                                                                           \
                           : error_at((reader)->arena, (reader)->expressions->text, (token)->offset, __VA_ARGS__))

int expressions_name(const Expressions *expressions, const char *spelling)
{
    for (int index = 0; index < expressions->names.count; index++)
        if (*expressions->names.items[index].spelling == *spelling &&
            !strcmp(expressions->names.items[index].spelling, spelling))
            return index;
    return -1;
}

static int add_term(Reader *reader, const Token *token, Term term)
{
    if (reader->expressions->terms.count == MOST_TERMS)
        REFUSE(reader, token, "there are more than %d operands, statements and calls", MOST_TERMS);
    term.offset = token->offset;
    PUSH(reader->arena, reader->expressions->terms, term);
    return reader->expressions->terms.count - 1;
}

static int name_for(Reader *reader, const Token *token)
{
    const char *word = token->spelling;
    if (!strcmp(word, "whet") || !strncmp(word, "whet_", 5) || !strncmp(word, "WHET_", 5) || *word == '_')
        REFUSE(reader, token, "the name `%s` is reserved", word);
    if (expressions_name(reader->expressions, word) < 0)
        PUSH(reader->arena, reader->expressions->names, (Name){word, NO_VALUE, NO_VALUE});
    return expressions_name(reader->expressions, word);
}

static int current_value(Reader *reader, const Token *token)
{
    if (!strcmp(token->spelling, "n") || !strcmp(token->spelling, "i"))
        return *token->spelling == 'n' ? LENGTH_TERM : INDEX_TERM;
    int index = name_for(reader, token);
    Name *name = &reader->expressions->names.items[index];
    if (name->result == NO_VALUE && name->operand == NO_VALUE)
        name->operand = add_term(reader, token, (Term){FROM_OPERAND, .name = index});
    return name->result == NO_VALUE ? name->operand : name->result;
}

static Phrase read_phrase(Reader *reader);

/* The next token is the opening bracket. */
static int read_call(Reader *reader, const Token *function)
{
    Term term = {0};
    int arity = 0;
    do {
        reader->next++;
        Phrase argument = read_phrase(reader);
        if (arity++ < MOST_ARGUMENTS)
            term.arguments[arity - 1] = argument;
    } while (!reader->error && reader->next->kind == TOKEN_COMMA);
    if (reader->error)
        return NO_VALUE;
    term.end = reader->next++->offset;
    if (!builtin_find(function->spelling, arity, &term.builtin))
        REFUSE(reader, function, "`%s` does not take %d argument%s", function->spelling, arity, arity == 1 ? "" : "s");
    term.from = term.builtin.reduction.element ? FROM_REDUCTION : FROM_CALL;
    return add_term(reader, function, term);
}

/* The value that starts with the token just read; or NO_VALUE, if that stands for itself. */
static int read_value(Reader *reader, const Token *token)
{
    Builtin builtin;
    if (token->kind == TOKEN_ASSIGNMENT)
        REFUSE(reader, token, "`%s` must follow the name that starts a statement; put `;` between statements",
               token->spelling);
    if (token->kind != TOKEN_WORD || is_left_to_c(token->spelling))
        return NO_VALUE;
    if (reader->next->kind != TOKEN_OPEN)
        return current_value(reader, token);
    if (builtin_find(token->spelling, -1, &builtin))
        return read_call(reader, token);
    if (!is_function_of_c(token->spelling))
        REFUSE(reader, token, "there is no function `%s`", token->spelling);
    return NO_VALUE;
}

/* Up to a comma, a closing bracket or an end that is not within its own brackets. */
static Phrase read_phrase(Reader *reader)
{
    Phrase phrase = {0};
    for (int depth = 0; !reader->error;) {
        const Token *token = reader->next;
        if (!depth && (token->kind == TOKEN_COMMA || token->kind == TOKEN_CLOSE || token->kind == TOKEN_END))
            break;
        depth += (token->kind == TOKEN_OPEN) - (token->kind == TOKEN_CLOSE);
        reader->next++;
        PUSH(reader->arena, phrase, (Piece){*token, read_value(reader, token)});
    }
    if (!phrase.count)
        REFUSE(reader, reader->next, "expected an expression");
    else
        phrase.items[0].token.spaced = false;
    return phrase;
}

/* `y += x` is `y = y + (x)`. */
static Phrase read_compound(Reader *reader, const Token *target, const Token *assignment)
{
    Arena *arena = reader->arena;
    const char *operation = arena_string(arena, assignment->spelling, strlen(assignment->spelling) - 1);
    Phrase phrase = {0};
    PUSH(arena, phrase, (Piece){{TOKEN_WORD, "", target->offset, false}, current_value(reader, target)});
    PUSH(arena, phrase, (Piece){{TOKEN_OTHER, operation, assignment->offset, true}, NO_VALUE});
    PUSH(arena, phrase, (Piece){{TOKEN_OPEN, "(", assignment->offset, true}, NO_VALUE});
    Phrase right = read_phrase(reader);
    FOR_EACH (piece, right)
        PUSH(arena, phrase, *piece);
    PUSH(arena, phrase, (Piece){{TOKEN_CLOSE, ")", reader->next->offset, false}, NO_VALUE});
    return phrase;
}

/* The last may be a bare expression, whose value is called `result`. */
static void read_statement(Reader *reader, const Token *last_end)
{
    Token target = reader->next[0];
    const Token *assignment =
        target.kind == TOKEN_WORD && reader->next[1].kind == TOKEN_ASSIGNMENT ? reader->next + 1 : NULL;
    if (!assignment)
        target.spelling = "result";
    else if (!strcmp(target.spelling, "n") || !strcmp(target.spelling, "i"))
        REFUSE(reader, &target, "`n` is the vectors' length and `i` an element's index, so neither can be assigned");
    else if (is_left_to_c(target.spelling))
        REFUSE(reader, &target, "`%s` is a word of C, and cannot be assigned", target.spelling);
    reader->next += assignment ? 2 : 0;

    Term term = {FROM_STATEMENT, .name = name_for(reader, &target)};
    term.arguments[0] =
        assignment && assignment->spelling[1] ? read_compound(reader, &target, assignment) : read_phrase(reader);
    term.end = reader->next->offset;
    if (reader->next->kind != TOKEN_END)
        REFUSE(reader, reader->next, "expected `;`");
    if (!assignment && reader->next != last_end)
        REFUSE(reader, &target, "expected `NAME = `; only the last statement may do without");
    int value = add_term(reader, &target, term);
    reader->expressions->names.items[term.name].result = value;
}

const char *expressions_read(Arena *arena, const char *text, Expressions *expressions)
{
    *expressions = (Expressions){.text = arena_string(arena, text, strlen(text))};
    TokenList tokens = {0};
    const char *error = tokens_read(arena, text, &tokens);
    if (error)
        return error;
    const Token *last_end = &tokens.items[tokens.count - 1];
    while (last_end > tokens.items && last_end[-1].kind == TOKEN_END)
        last_end--;
    if (last_end == tokens.items)
        return "there is no expression; one looks like `r = 2*x + y`";

    Reader reader = {arena, expressions, tokens.items, NULL};
    add_term(&reader, tokens.items, (Term){.from = FROM_LENGTH});
    add_term(&reader, tokens.items, (Term){.from = FROM_INDEX});
    for (; reader.next < last_end && !reader.error; reader.next++)
        if (reader.next->kind != TOKEN_END)
            read_statement(&reader, last_end);
    return reader.error;
}

void expressions_shapes(const Expressions *expressions, const Binding *bindings, bool *is_vector)
{
    for (int index = 0; index < expressions->terms.count; index++) {
        const Term *term = &expressions->terms.items[index];
        bool varies =
            term->from == FROM_INDEX || (term->from == FROM_OPERAND && bindings[term->name].passed == PASSED_VECTOR);
        for (int argument = 0; argument < MOST_ARGUMENTS && term->from != FROM_REDUCTION; argument++)
            FOR_EACH (piece, term->arguments[argument])
                varies |= piece->value != NO_VALUE && is_vector[piece->value];
        is_vector[index] = varies;
    }
}

bool is_result(const Name *name, Binding binding)
{
    return name->result != NO_VALUE && (binding.passed == PASSED_VECTOR || binding.passed == PASSED_SINGLE);
}
