/* A function's parameters in the form that calls check their arguments against. */
#ifndef WHET_AUTOTUNE_RUNTIME_SIGNATURE_H
#define WHET_AUTOTUNE_RUNTIME_SIGNATURE_H

#include "autotune/record/entry.h"
#include "autotune/runtime/formula.h"

/* A parameter, an import, or the result. */
typedef struct {
    Operand operand;
    const Formula *length; /* or NULL. Equal ones are the same, so a call need not evaluate each */
    const Formula *first;  /* or NULL */
    long double usual;     /* a number's default, if it has one */
} Slot;

typedef struct {
    const char *function;
    Slot *slots; /* the declared parameters, the imports, and the result if there is one */
    int declared, parameters, count;
    bool has_state;
    size_t copied_bytes; /* room for the values that are passed through an address, each with its alignment */
} Signature;

typedef LIST(const Entry *) EntryPointers;

/* `entries` are one function's, latest first, and all have the first one's signature. A default comes from the latest
 * that has one. Returns NULL, or what is wrong with them. */
const char *signature_read(Arena *arena, EntryPointers entries, Signature *signature);

bool same_signature(const Loading *a, const Loading *b);

/* -1 if there is none of that name. */
int signature_find(const Signature *signature, const char *name);

/* Whether it is passed as whet_integer() and whet_real() are, rather than through an address. */
bool slot_is_number(const Slot *slot);

/* The size of a parameter's value, if that may be passed through an address; or else 0. */
size_t slot_copied_bytes(const Slot *slot);

#endif
