/* What must stand around a function for it to compile away from its project, and what it then takes from the program
 * that loads it. */
#ifndef WHET_AST_IMPORT_SURROUNDINGS_H
#define WHET_AST_IMPORT_SURROUNDINGS_H

#include "ast/import/import.h"

/* A variable or a function of which there must be only one: the program's. At the end of the text it is declared under
 * this name, with external linkage, default visibility and no definition, and its symbol has the same name. */
typedef struct {
    const char *name;
    const char *type; /* as C spells it */
    bool is_function;

    /* A variable. Arrays of arrays are flat. */
    bool written;   /* the function may change it */
    bool is_number; /* an element is one `scalar`, and no struct or pointer */
    Scalar scalar;
    bool boolean;
    size_t element_bytes; /* 0 if it is not known */
    size_t elements;      /* 1 if it is no array; 0 if it is not known */
} Import;

typedef struct {
    /* The file before and after the function's definition, with the user's headers written in, and without the
     * functions and variables that it does not reach. They need only the system's headers, and hold no absolute path.
     */
    const char *before, *after;

    LIST(Import) imports;
    bool has_state;          /* the function itself has a `static` variable that may change */
    bool tests_instructions; /* the user's text names a macro such as __AVX2__, so -march may change its meaning */
    const char *obstacle;    /* why it cannot work apart from its program, as `line N: ...`; or NULL */
} Surroundings;

/* `program` is what `request` gave. The arena owns the result. */
Surroundings find_surroundings(Arena *arena, const ImportRequest *request, const Program *program);

#endif
