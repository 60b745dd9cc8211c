/* Which names every compiled file can count on: those of the compiler, the C library, libm and OpenMP's runtime. */
#ifndef WHET_AST_IMPORT_C_LIBRARY_H
#define WHET_AST_IMPORT_C_LIBRARY_H

#include "ast/import/unit.h"

/* Start one as `CLibrary library = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    StringList standard; /* what the usual headers declare, once it has been needed */
} CLibrary;

/* Of a function or a variable that the user's text does not define. */
bool c_library_has(CLibrary *library, CXCursor declaration);

/* Whether a function needs no declaration, or has one in gcc's <omp.h> that libclang may not see. */
bool is_known_to_compiler(const char *name);

#endif
