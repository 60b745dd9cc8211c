/* Vector expressions, cut into the values that their statements and calls give. Within a value the text stays a row of
 * tokens: what those mean is for clang to say. */
#ifndef WHET_AUTOTUNE_EXPRESSION_EXPRESSIONS_H
#define WHET_AUTOTUNE_EXPRESSION_EXPRESSIONS_H

#include "autotune/expression/tokens.h"
#include "autotune/expression/vocabulary.h"

enum { NO_VALUE = -1 };

/* A token, or an earlier value in its place. */
typedef struct {
    Token token;
    int value;
} Piece;

typedef LIST(Piece) Phrase;

typedef enum { FROM_LENGTH, FROM_INDEX, FROM_OPERAND, FROM_STATEMENT, FROM_CALL, FROM_REDUCTION } Derivation;

typedef struct {
    Derivation from;
    int offset;                       /* of its name or its function in the text */
    int name;                         /* of an operand, or that a statement assigns */
    Builtin builtin;                  /* of a call or a reduction */
    Phrase arguments[MOST_ARGUMENTS]; /* a statement's right side is the first */
    int end;                          /* the offset of what follows the last of them */
} Term;

typedef struct {
    const char *spelling;
    int operand; /* its value before any statement assigns it, if that is used; or NO_VALUE */
    int result;  /* its value after the last statement that does; or NO_VALUE */
} Name;

/* `n` and `i` are the first two terms, and are not among the names. */
typedef struct {
    const char *text;
    LIST(Name) names; /* in the order that they appear */
    LIST(Term) terms; /* each comes after those that it uses */
} Expressions;

/* Returns NULL, or the error. */
const char *expressions_read(Arena *arena, const char *text, Expressions *expressions);

/* -1 if there is no such name. */
int expressions_name(const Expressions *expressions, const char *spelling);

/* How a caller supplies a name, or takes it. Both members are bytes, so that an array of these can be a key. */
enum {
    PASSED_NOT,    /* a temporary */
    PASSED_NUMBER, /* by value */
    PASSED_VECTOR,
    PASSED_SINGLE, /* the address of a result that is a scalar */
};

typedef struct {
    unsigned char passed;
    unsigned char type; /* a whet_type; WHET_OTHER leaves that of an assigned name to C's rules */
} Binding;

/* Says for each term whether it differs from element to element. It goes by the operands' bindings alone. */
void expressions_shapes(const Expressions *expressions, const Binding *bindings, bool *is_vector);

/* Whether the caller takes the name's result. */
bool is_result(const Name *name, Binding binding);

#endif
