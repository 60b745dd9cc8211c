/* Matches a call's arguments to a signature, and checks them. Nothing here allocates. */
#ifndef WHET_AUTOTUNE_RUNTIME_VALUES_H
#define WHET_AUTOTUNE_RUNTIME_VALUES_H

#include "autotune/runtime/numbers.h"
#include "autotune/runtime/signature.h"
#include "autotune/runtime/station.h"

#include <stdint.h>

#define UNKNOWN_BYTES SIZE_MAX

typedef enum { VALUE_MISSING, VALUE_DEFAULT, VALUE_GIVEN, VALUE_BOUND } Provenance;

typedef struct Mirror Mirror;

/* Where an array lies in a buffer that is no sub-buffer. */
typedef struct {
    cl_mem root;
    size_t root_bytes;
    size_t start;      /* of element 0 */
    size_t begin, end; /* from the start of the buffer that was given, to the end of the array */
    bool closed;       /* its flags keep the host from reading it or from writing it */
    bool unaligned;    /* it is host memory that kernels could not read in whole vectors */
} BufferPart;

/* What one slot has in a call. */
typedef struct {
    Number number;
    void *address; /* of anything that is neither a number nor a buffer */
    size_t bytes;  /* of an array; or UNKNOWN_BYTES */
    BufferPart buffer;
    Mirror *mirror; /* of a bound array; or NULL */
    Provenance provenance;
} Value;

typedef enum { FOR_CALL, FOR_BINDING, FOR_QUESTION } Purpose;

/* A function's values before anything is bound: its defaults. */
void values_start(const Signature *signature, Value *values);

/* Adds the arguments to `values`. A call needs them all, and a question the imports. `station` is the caller's, or
 * NULL. */
whet_status values_add(const Signature *signature, const Station *station, const whet_argument *arguments, size_t count,
                       Purpose purpose, Value *values, whet_error *error);

/* Fails if an array is shorter than the other arguments require. Only a call that is about to run goes by arrays'
 * contents and by globals, and a binding does not go by defaults. */
whet_status values_check_lengths(const Signature *signature, const Value *values, Purpose purpose, whet_error *error);

/* How many bytes before its element 0 a call may use of an array, as far as can be told. */
size_t values_lead(const Signature *signature, const Value *values, int index);

/* Moves what is passed by value, but through an address, into `room`, which has the signature's `copied_bytes`. */
void values_copy_in(const Signature *signature, Value *values, char *room);

/* The integer that a parameter or a global has; false if there is no telling. */
bool value_integer(const Slot *slot, const Value *value, long *integer);

#endif
