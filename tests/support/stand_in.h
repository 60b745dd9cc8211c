/* The tuning loop on a real bench, with a stand-in specializer whose variants are written by hand. */
#ifndef WHET_TESTS_SUPPORT_STAND_IN_H
#define WHET_TESTS_SUPPORT_STAND_IN_H

#include "ast/text.h"
#include "autotune/tune/tune.h"

/* Where it stands in the function, a variant has its own statement. */
#define STATEMENT "y[i] = 2 * x[i];"
#define TWICE_LOOP "    for (int i = 0; i < n; i++)\n        " STATEMENT "\n"
#define TWICE(before) "void twice(int n, const int *x, int *y)\n{\n" before TWICE_LOOP "}\n"

/* So many times slower than STATEMENT that no load on the machine turns a race. */
#define SLOW_STATEMENT "for (volatile int again = 0; again < 300; again++) " STATEMENT

typedef struct {
    TuneRequest request;
    Toolchain toolchain;
    sig_atomic_t interrupt;
    int interrupt_after;      /* trials */
    const char *interrupt_at; /* a stage */
    void (*stop)(void);       /* is called then, in the place of an interrupt; or NULL */
    Text warnings, notes;
    int kept;
} Fixture;

/* For the function `twice` at n=1024. The original is no candidate, so that no result hangs on a close race. */
Fixture *fixture_new(Arena *arena, const char *source);

/* Changes the function or its size. */
void fixture_import(Fixture *fixture, const char *source, const char *set);

/* Adds a value to the choice "kind"; the first is the default, and the others are tried in their order. A NULL
 * statement crashes the specializer, and kind 0 asks one more choice. */
void fixture_offer(Fixture *fixture, int kind, const char *statement);

TuneResult fixture_tune(Fixture *fixture);

/* Of the one device, on which a variant must have won. */
int winning_kind(TuneResult result);

#endif
