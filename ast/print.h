/* Prints trees as C or OpenCL C. A dialect takes over the nodes that its language spells in its own way. */
#ifndef WHET_AST_PRINT_H
#define WHET_AST_PRINT_H

#include "ast/text.h"
#include "ast/tree.h"

typedef struct Printer Printer;

/* Any hook may be NULL. */
typedef struct {
    const char *(*vector_name)(Printer *printer, Type type);

    /* Returns the node's text, which must bind as tightly as a call; or NULL to leave it to the printer. */
    const char *(*expr)(Printer *printer, const Expr *expr);

    /* Prints the statement with its last newline and returns true; or leaves it to the printer. */
    bool (*stmt)(Printer *printer, const Stmt *stmt);

    /* Names that a variable must not take, beyond those that start with "whet". */
    bool (*reserved)(const char *name);
} Dialect;

typedef struct {
    const Symbol *symbol;
    const char *name;
} Binding;

/* Start one as `Printer printer = {.text = &text, .dialect = &dialect}`. With no dialect it prints plain C for people
 * to read, with schedules as comments. */
struct Printer {
    Text *text;
    const Dialect *dialect;
    void *data;          /* the dialect's */
    LIST(Binding) scope; /* the names in scope; restore `scope.count` to leave a scope */
};

/* Brings a symbol into scope under its own name, or a numbered one if that is taken. */
const char *print_bind(Printer *printer, const Symbol *symbol);

/* The name of a symbol; binds one that is not in scope. */
const char *print_name(Printer *printer, const Symbol *symbol);

const char *print_type(Printer *printer, Type type);
const char *print_expr(Printer *printer, const Expr *expr);

/* In parentheses, unless it binds as tightly as a cast. */
const char *print_operand(Printer *printer, const Expr *expr);

/* The operands, separated by commas. */
const char *print_arguments(Printer *printer, const Expr *expr);

/* "(a + i)": where an EXPR_ELEMENT is. */
const char *print_pointer(Printer *printer, const Expr *element);

void print_stmt(Printer *printer, const Stmt *stmt);
void print_statements(Printer *printer, const Stmt *block); /* without braces */
void print_plain_loop(Printer *printer, const Stmt *loop);  /* whatever its schedule says */

/* Plain C, for messages, dumps and tests. Subscripts are shown by dimension. */
const char *expr_text(Arena *arena, const Expr *expr);
const char *stmt_text(Arena *arena, const Stmt *stmt);

#endif
