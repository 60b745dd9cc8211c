/* A hand-written OpenCL kernel or C function, in the terms that the tuner works in: a program with arguments, and a
 * generator of texts that have the variants' interface. docs/kernel-tuner.md is the user's side. */
#ifndef WHET_AUTOTUNE_HANDWRITTEN_HANDWRITTEN_H
#define WHET_AUTOTUNE_HANDWRITTEN_HANDWRITTEN_H

#include "autotune/measure/arguments.h"
#include "autotune/measure/standard.h"
#include "autotune/problem/problem.h"
#include "autotune/record/entry.h"
#include "autotune/specialize/generate.h"

typedef struct {
    const TuningProblem *problem;
    const char *reference_file;     /* or NULL */
    const char *reference_function; /* NULL for the only one there */
    unsigned long seed;             /* of the random fills that have none */
} HandwrittenRequest;

typedef struct {
    Program program; /* first, so that a generator finds the rest. Its file is empty, and a variant is all of it */
    Arguments arguments;
    Standard standard; /* its device is for the caller to set */
    AnswerList pins;   /* and so are these */

    HandwrittenRequest request; /* with the reference function's name */
    const char *source;         /* the kernel's file, with the headers that it includes written in */
    StringList files;           /* the sources and headers that were read */
    const char *io;             /* why the C code should not be run; or NULL */
} Handwritten;

/* The arena owns the result. On bad input returns NULL with an error. */
Handwritten *handwritten_load(Arena *arena, const HandwrittenRequest *request, const char **error);

/* For a program that came from handwritten_load(). */
const Handwritten *handwritten_of(const Program *program);

/* Such a program's TuneRequest.generate. It asks the problem's parameters as choices. */
Variant generate_handwritten(Arena *arena, const VariantRequest *request);

/* The commands of the C compilers that configurations name; none if they name none. */
StringList handwritten_compilers(Arena *arena, const Handwritten *handwritten);

/* What libwhet needs. */
const Loading *handwritten_loading(Arena *arena, const Handwritten *handwritten);

/* Gives an entry the configuration, the compiler and the flags that its choices stand for. Returns NULL, or why not. */
const char *handwritten_complete(Arena *arena, const Handwritten *handwritten, Entry *entry);

#endif
