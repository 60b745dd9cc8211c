/* A file's text as a row of items, each of which can be left out whole: a function's definition, a declaration up to
 * its semicolon, or a macro that makes several. */
#ifndef WHET_AST_IMPORT_FILE_ITEMS_H
#define WHET_AST_IMPORT_FILE_ITEMS_H

#include "ast/import/syntax.h"
#include "ast/import/unseen.h"

typedef struct {
    const Node *node;
    const char *name;
    Span written_name; /* empty if a macro makes it */
    const Node *value; /* the initializer or the body, or NULL */
    Span value_span;   /* its text, with the `=`; empty if that cannot be cut out */
} Declarator;

typedef struct {
    Span span;
    Span margins; /* with what stands before it since the last item, and the comment that ends its line */
    LIST(Declarator) declarators;
} Item;

typedef LIST(Item) ItemList;

/* `declarations` are from syntax_build_file(). */
ItemList find_items(const Unit *unit, const UnseenText *unseen, NodeList declarations);

/* Whether the node declares a variable or a function. */
bool node_declares_object(const Node *node);

#endif
