/* What one element of an argument is made of. Unlike layout.h, which serves trees, this takes nearly any type: it only
 * has to say which bytes to fill and to compare. Types must be canonical. */
#ifndef WHET_AST_IMPORT_ELEMENTS_H
#define WHET_AST_IMPORT_ELEMENTS_H

#include "ast/import/uses.h"

/* A number or a pointer that could be a member. */
typedef struct {
    const char *path; /* ".shape.rows", ".planes[2]"; "" for the element itself */
    size_t offset;
    CXType type;
    CXCursor field; /* the innermost that it is in, or a null cursor */
    bool handed;    /* code outside the file may use it */
} Leaf;

typedef struct {
    size_t bytes;
    NumberList numbers;
    bool boolean;        /* the first of them is */
    bool is_number;      /* it is that number, and nothing around it */
    LIST(Leaf) leaves;   /* without the numbers of long arrays, and the pointers that nothing uses */
    const char *problem; /* why the type cannot be described, to follow "which"; or NULL */
} Element;

/* With `handed`, every pointer counts as used, and `uses` may be NULL. */
Element read_element(Arena *arena, const Uses *uses, CXType type, bool handed);

bool element_has_pointers(Element element);

/* Fills in the parameter's `scalar`, `boolean`, `is_number`, `element_bytes` and `fields`. */
void describe_element(Parameter *parameter, Element element);

bool is_number(CXType type); /* long double too, and whatever its qualifiers */

#endif
