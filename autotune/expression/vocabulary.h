/* The words that have a meaning of their own in vector expressions: functions, types, and what is left to C. */
#ifndef WHET_AUTOTUNE_EXPRESSION_VOCABULARY_H
#define WHET_AUTOTUNE_EXPRESSION_VOCABULARY_H

#include <whet/whet.h>

enum { MOST_ARGUMENTS = 3 };

typedef enum {
    TOTAL_WIDE, /* double for floats, and 64 bits for integers */
    TOTAL_REAL, /* at least double */
    TOTAL_ELEMENT,
    TOTAL_COUNT,
} Total;

/* All but `total` and `keeps_place` are C, in which $1 to $3 stand for the arguments, $e for the element, $t for the
 * total and $p for the place. $l and $h are the lowest and the highest value of the total's type, $T is that type, and
 * $r is its square root function. */
typedef struct {
    const char *element;
    Total total;
    bool keeps_place;
    const char *start, *step, *finish;
} Folding;

typedef struct {
    const char *name;
    int arity;
    const char *type; /* as a Folding's C: something that has the type of the result */

    /* An elementwise function. */
    const char *on_doubles;  /* from <math.h>; or else: */
    const char *on_reals;    /* the body of a function of `a` and `b` */
    const char *on_integers; /* likewise; NULL if integers become doubles */

    Folding reduction; /* its `element` is NULL for an elementwise one */
} Builtin;

/* With an arity below 0, any will do. Returns false if there is none. */
bool builtin_find(const char *name, int arity, Builtin *builtin);

/* A keyword, a type or a constant, which is no operand. */
bool is_left_to_c(const char *word);

/* One whose types are fixed, such as `sqrtf`, or that C itself makes generic, such as `isnan`. */
bool is_function_of_c(const char *word);

/* "int8_t" for WHET_INT8; NULL for what is no number. */
const char *c_type(whet_type type);

/* The type must be a number's. */
size_t c_type_bytes(whet_type type);

/* Takes "int8", "int8_t", "int" and so on. Returns WHET_OTHER for any other word. */
whet_type type_called(const char *word);

#endif
