/* The frame of an outlined region's function on the host, which is the same for every backend. */
#ifndef WHET_BACKENDS_REGION_FUNCTION_H
#define WHET_BACKENDS_REGION_FUNCTION_H

#include "ast/passes/outlining.h"
#include "ast/print.h"

/* Plain C for the host, which needs no header. It takes no vectors. */
extern const Dialect HOST_DIALECT;

/* The call of a scalar math operator, or of OP_RSQRT, on arguments that are already printed. */
const char *host_call(Arena *arena, const Expr *expr, const char *arguments);

/* Binds a symbol, and gives its declaration as a parameter. A written scalar comes by address. */
const char *print_parameter(Printer *printer, const Outline *outline, const Symbol *symbol, bool written);

/* Prints the copies between such scalars and their addresses. */
void print_copies(Printer *printer, SymbolList results, bool inwards);

/* Prints `static int NAME(whet_context_1 *whet, ...)` with no newline, and binds the outer symbols. */
void print_region_signature(Printer *printer, const Outline *outline, const char *name);

/* "whet, n, x": hands the parameters on to a function with the same signature. */
const char *region_forwarded_arguments(Printer *printer, const Outline *outline);

/* The call that takes the region's place in the user's text. Each result `x` goes through a variable `whet_x_out`. */
const char *region_call(Arena *arena, const Outline *outline);

/* Prints the start of the body: private copies of the results, the prelude, and `return 0` unless the guards hold. */
void print_region_entry(Printer *printer, const Outline *outline);

/* One allocation, `whet_block`. It comes before anything is written, so that a failure can still fall back.
 * Arrays share memory where their lifetimes in `body` allow; with NULL, none do. */
void print_scratch(Printer *printer, SymbolList scratch, const Stmt *body);

/* What starts a function body so that clang fuses multiplications with additions, or does not. gcc is told once. */
const char *clang_contraction(bool exact);

/* Prints the end of the body: hands the results back, and returns 1. */
void print_region_exit(Printer *printer, const Outline *outline);

#endif
