/* What the function is called with while it is tuned: from --set, --input and --extent, and from its own code. */
#ifndef WHET_AUTOTUNE_MEASURE_ARGUMENTS_H
#define WHET_AUTOTUNE_MEASURE_ARGUMENTS_H

#include "ast/program.h"

#include <stdint.h>

#define NULL_ROW SIZE_MAX

/* The value that a parameter, a member or a global had in a real call. Its length is taken on trust. */
typedef struct {
    const char *name; /* as Parameter.name */
    bool null;        /* a null pointer, to which nothing below applies. Its members need no values */

    /* A scalar's own bytes, or an array's elements, or all of its rows with nothing between them. In these, pointers
     * count for nothing, and a number that is a member needs no value of its own. NULL leaves the contents random. */
    const void *contents;
    size_t bytes;

    /* For an array that is `many`: the elements in each row, or NULL_ROW for a null pointer. */
    const size_t *rows;
    size_t row_count;

    /* The name of another array, or NULL: this one starts `offset` bytes after that one does, and may end after it.
     * It is ignored if either is `many` or holds pointers. */
    const char *inside;
    size_t offset;
} Supplied;

typedef LIST(Supplied) SuppliedList;

typedef struct {
    StringList sets, inputs, extents; /* each as it was typed: "n=1e6", "x=x.npy", "x=2*n+1" */
    SuppliedList supplied;            /* --set and --input override these */
    size_t memory_limit; /* in bytes, for all the copies that measuring needs; 0 means what the machine has free */
} ArgumentRequest;

/* The blocks that an array is made of. One that is not `many` has one. */
typedef struct {
    size_t count;
    size_t each;           /* the elements in a row, or NULL_ROW */
    const size_t *lengths; /* the same for each row, if they differ; otherwise NULL */
    size_t elements;       /* in all of them; SIZE_MAX if that overflows */
} Rows;

typedef struct {
    bool given; /* on the command line or by a recording */
    bool null;  /* a null pointer, or a member of what one points to */

    /* A scalar. A member or a global may have no value of its own, and then has what lies there. */
    const char *text; /* its value in one spelling, however it was typed: "1000000", "0.02". For an address, a name */
    long double real; /* a float's value; an integer's is in `Arguments.integers` */
    bool is_size;     /* an integer that a loop bound, a subscript or a length depends on */

    /* An array. */
    Rows rows;
    size_t elements;      /* of the parameter's `element_bytes`, in all rows */
    const void *contents; /* `elements` of them; NULL if they are random */
    bool recorded;        /* its length comes from a real call */
    const Expr *inferred; /* the length of a row that the code needs; or NULL */
    const char *extent;   /* the expression from --extent; or NULL */
    int inside;           /* an array that it starts in, and that itself starts in none; or -1 */
    size_t offset;        /* how many bytes in */
} Argument;

typedef struct {
    const Program *program;
    const Argument *values; /* one a parameter */
    const long *integers;   /* one a parameter, as VariantRequest.arguments */

    const struct Standard *standard; /* a hand-written kernel's; NULL for a function that whet rewrites */
} Arguments;

/* The arena owns the result. On bad input returns NULL, with a message of one or more lines in `*error`. */
const Arguments *arguments_parse(Arena *arena, const Program *program, const ArgumentRequest *request,
                                 const char **error);

#endif
