/* The user's file as text: where its code, comments and preprocessor directives are. */
#ifndef WHET_AST_IMPORT_SOURCE_H
#define WHET_AST_IMPORT_SOURCE_H

#include "ast/program.h"

typedef enum {
    DIRECTIVE_IF,
    DIRECTIVE_ELSE,
    DIRECTIVE_ENDIF,
    DIRECTIVE_PRAGMA,
    DIRECTIVE_OTHER,
} DirectiveKind;

typedef struct {
    DirectiveKind kind;
    Span span;        /* from the `#` to the end of its last line */
    const char *text; /* after the directive's name, without comments */
} Directive;

/* The three texts have the same length, so an offset means the same in each. */
typedef struct {
    const char *text;
    const char *serial; /* OpenMP pragmas are blank */
    const char *code;   /* comments, directives and the insides of literals are blank */
    size_t length;
    LIST(Directive) directives;
} Source;

/* Returns NULL, or why the file cannot be read. */
const char *source_read(Arena *arena, const char *path, Source *source);
Source source_scan(Arena *arena, const char *text);

bool directive_is(const Source *source, const Directive *directive, const char *name); /* such as "define" */

/* These step over one thing in `code`, and stay where they are if it is not there. */
size_t skip_blanks(const char *code, size_t at);
size_t skip_word(const char *code, size_t at);
size_t skip_parentheses(const char *code, size_t at); /* blanks, and then a balanced group */

bool word_is_at(const char *code, size_t at, const char *word);

/* Where `word` next stands as a whole word in `code`, or NULL. */
const char *find_word(const char *code, const char *word);

#endif
