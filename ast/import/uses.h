/* What the code does with fields and pointers, which says more about an argument than its type does. */
#ifndef WHET_AST_IMPORT_USES_H
#define WHET_AST_IMPORT_USES_H

#include "ast/import/syntax.h"

typedef struct {
    CXCursor field;
    NodeList references;
} FieldUse;

typedef struct {
    Arena *arena;
    LIST(FieldUse) fields;
    NodeList rows;     /* pointers that are read as `p[i]` or `*p` */
    CursorList handed; /* the structs that code outside the file gets, or gets pointers to */
    bool calls_out;    /* there is such code, other than the system's */
} Uses;

/* Of the function and its helpers. */
Uses find_uses(Arena *arena, const Syntax *syntax);

NodeList field_references(const Uses *uses, CXCursor field);

/* Where a pointer of this type is read from an array of them. */
NodeList row_references(const Uses *uses, CXType pointer);

/* Whether one of them is assigned to, or has its address taken. */
bool may_change(NodeList references);

typedef struct {
    bool stepped; /* it is subscripted or moved, so it may point to more than one */
    CXType cast;  /* what it is taken to point to, if it is only ever converted to one type; else CXType_Invalid */
} PointerUse;

/* Follows a pointer from its references into the variables, fields and helpers that it is copied to. */
PointerUse pointer_use(const Uses *uses, NodeList references);

bool cursors_contain(CursorList cursors, CXCursor cursor);

#endif
