/* Spells vector expressions with GNU vector types, and collects the types and functions that they need.
 *
 * Single instructions are inline assembly rather than intrinsics: <immintrin.h> alone takes longer to compile than a
 * whole variant. Each has a portable form behind #else. */
#ifndef WHET_BACKENDS_OPENMP_VECTORS_H
#define WHET_BACKENDS_OPENMP_VECTORS_H

#include "ast/print.h"
#include "backends/device.h"

typedef struct {
    const Device *device;
    const char *prefix; /* of every name that it defines */
    const char *target; /* the attribute for functions that use the device's instructions, with a space; or "" */
    bool exact;
    Text definitions;
    StringList defined;
} Vectors;

/* Returns whether the name is new, in which case the caller defines it. */
bool vector_claim(Vectors *vectors, const char *name);

const char *vector_type(Vectors *vectors, Type type);

/* For an expression of vector type, as Dialect.expr. */
const char *vector_expr(Vectors *vectors, Printer *printer, const Expr *expr);

/* shuffles.c. An OP_VECTOR as shuffles of whole vectors; or NULL. */
const char *vector_shuffle(Vectors *vectors, Printer *printer, const Expr *expr);

/* The function `(pointer, vector)` that stores past the cache, or NULL if the device has none for this type. */
const char *vector_stream(Vectors *vectors, Type type);

/* instructions.c. The body of a function of `a`, `b` and `c` that does the operation on x86; or NULL. */
const char *vector_instructions(Vectors *vectors, const Expr *expr);

/* masks.c. The functions `(pointer, mask)` and `(pointer, mask, vector)`, for a type that fills a register. */
const char *vector_masked_load(Vectors *vectors, Type type);
const char *vector_masked_store(Vectors *vectors, Type type);

/* conversions.c. `operand`, which is printed already, converted lane by lane. */
const char *vector_conversion(Vectors *vectors, const char *operand, Type from, Type to);

/* The name of this variant's function for an action on the type. */
const char *vector_helper(const Vectors *vectors, const char *action, Type type);

/* Whether the type fills one of the device's registers, and the device has AVX. */
bool vector_is_register(const Vectors *vectors, Type type);

int vector_bytes(Type type);

/* What stands for its width in the names of x86 instructions. */
char lane_letter(Scalar integer);

#endif
