/* Builds the user's file, with a variant in the place of the function, as a shared object that the worker can load. */
#ifndef WHET_AUTOTUNE_MEASURE_TOOLCHAIN_H
#define WHET_AUTOTUNE_MEASURE_TOOLCHAIN_H

#include "autotune/measure/arguments.h"
#include "autotune/measure/process.h"

#define DEFAULT_COMPILER "gcc"

typedef struct {
    StringList compiler;   /* the words of --cc, or of $CC, or the default */
    const char *command;   /* the same for the record: in one string, and without the folders of absolute paths */
    const char *identity;  /* the first line of its --version */
    StringList base_flags; /* what whet adds that changes the code: -O2 -fopenmp */
    StringList user_flags; /* these come later, and so win */
    StringList links;      /* --link */
} Toolchain;

/* `compiler` is --cc, or NULL. Returns false on bad input: a compiler that does not run, or a file to link that is not
 * there. */
bool toolchain_find(Arena *arena, const char *compiler, StringList user_flags, StringList links, Toolchain *toolchain,
                    const char **error);

/* `source` with `text` in the place of `span`. */
const char *splice_text(Arena *arena, const char *source, Span span, const char *text);

typedef struct {
    const Arguments *arguments;
    const char *text;    /* a variant or a reference; NULL for the file as it is */
    const char *library; /* the path to write; the C file goes beside it */
    bool serial;         /* with no OpenMP pragma in effect and no contraction, as references are built */
    bool opencl;
    double seconds;
    Interrupt interrupt;
} BuildRequest;

/* After a failure, `output` has the compiler's first errors. */
ProcessResult toolchain_build(Arena *arena, const Toolchain *toolchain, const BuildRequest *request);

#endif
