/* A copy of libclang's tree for the function and those that it calls, with parents, order, and each variable's uses.
 * Parentheses and the attributes of statements are left out. */
#ifndef WHET_AST_IMPORT_SYNTAX_H
#define WHET_AST_IMPORT_SYNTAX_H

#include "ast/import/layout.h"
#include "ast/import/unit.h"

typedef struct Node Node;
typedef struct Variable Variable;
typedef struct Function Function;
typedef LIST(const Node *) NodeList;

struct Node {
    CXCursor cursor;
    enum CXCursorKind kind;
    CXSourceRange extent; /* with the parentheses around it */
    const Function *function;
    const Node *parent;
    NodeList children;
    int order, last_order; /* its own number and its last descendant's, parents first */

    CXType type; /* canonical. A pointer that was declared as an array has the array's type */
    Sort sort;
    Scalar scalar;
    bool implicit;      /* a conversion that the text does not show */
    bool has_attribute; /* one that libclang does not name */
    bool may_loop;      /* it is or holds a loop, or a call of a function that the file defines */
    bool has_entry;     /* it is or holds a `case` of a `switch` around it */
    enum CXUnaryOperatorKind unary;
    enum CXBinaryOperatorKind binary;

    Variable *variable;     /* the one that it declares or names */
    CXCursor field;         /* the one that it names, if it is `.field = value` in an initializer */
    const Function *callee; /* of a call, where the definition is at hand */
};

struct Variable {
    CXCursor cursor;
    const char *name;
    CXType type;
    Sort sort;
    const Node *declaration; /* NULL for a global */
    bool is_static;          /* it outlives a call, as a global does */
    NodeList references;
    NodeList assignments; /* the references that change it, or a field of it */
    NodeList addresses;   /* those that take its address, or a field's */

    struct Meaning *meaning; /* see lower.h */
    struct Object *targets;
};

struct Function {
    CXCursor cursor;
    const char *name;
    const Node *root, *body;
    NodeList parameters;
    bool has_labels;
};

typedef struct {
    LIST(Function *) functions;     /* the imported one comes first */
    LIST(const Variable *) statics; /* the variables that outlive a call */
    CursorList used;                /* every declaration outside the system's headers that they rest on */
    CursorList types;               /* the structs, unions and enums that are defined in those */
} Syntax;

/* Returns NULL, or an error for code that is too large or too deeply nested. */
const char *syntax_build(const Unit *unit, Syntax *syntax);

/* The same for all that the main file declares at file scope, in order, whether or not the function uses it. */
const char *syntax_build_file(const Unit *unit, NodeList *declarations);

const Node *node_child(const Node *node, int index);    /* a negative index counts from the end */
const Node *node_without_conversions(const Node *node); /* implicit ones */
const Node *node_without_casts(const Node *node);       /* written ones too */
const Node *node_initializer(const Node *declaration);  /* or NULL */
bool node_contains(const Node *outer, const Node *inner);
bool node_holds_kind(const Node *node, enum CXCursorKind kind);
bool node_is_loop(const Node *node);
bool node_is_case(const Node *node);       /* `default` too */
bool node_is_tag(const Node *node);        /* it declares a struct, a union or an enum */
bool node_is_assignment(const Node *node); /* compound ones, ++ and -- too */
bool node_has_effects(const Node *node);   /* an assignment or a call, anywhere in it */
const Node *loop_body(const Node *loop);

/* The declaration of the function that a call names; a null cursor for a call through a pointer. */
CXCursor call_target(const Node *call);

#endif
