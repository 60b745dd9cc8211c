/* What C's types are made of. Every type that is passed in must be canonical, and so is every one that comes back. */
#ifndef WHET_AST_IMPORT_LAYOUT_H
#define WHET_AST_IMPORT_LAYOUT_H

#include "ast/program.h"

#include <clang-c/Index.h>

typedef enum {
    SORT_OTHER, /* volatile, atomic, long double, complex, a union, a function... */
    SORT_VOID,
    SORT_NUMBER,
    SORT_POINTER,
    SORT_ARRAY,
    SORT_STRUCT,
} Sort;

typedef struct {
    const char *name; /* "position_x" for `.position.x` */
    Field field;
    bool boolean;
} Member;

/* The numbers inside a number or a struct. */
typedef struct {
    LIST(Member) members;
    long bytes;
    long grain; /* the size of its largest number or pointer, in which offsets of this type are counted; 0 if unmodelled
                 */
    bool complete;  /* `members` is all that it holds */
    bool has_array; /* among its fields, at any depth */
} Layout;

Sort type_sort(CXType type);
Scalar type_scalar(CXType type); /* TYPE_F64 or TYPE_I64, whichever is nearer, for what is not a number */
bool type_is_boolean(CXType type);

CXType type_target(CXType type);  /* what a pointer points to, or an array holds */
CXType type_element(CXType type); /* what is left of a type without its array dimensions */
bool type_has_variable_size(CXType type);

/* Whether pointers to the two see the same numbers at the same places. */
bool types_match(CXType a, CXType b);

/* Of the type's element. */
Layout type_layout(Arena *arena, CXType type);

/* The declarations of a struct's fields. */
typedef LIST(CXCursor) FieldList;
FieldList type_fields(Arena *arena, CXType type);

CXType cursor_type(CXCursor cursor);

#endif
