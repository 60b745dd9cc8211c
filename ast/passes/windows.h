/* The loop of a shortcut (see ast/passes/guess.h): it updates windows in scratch memory in the place of its bins. */
#ifndef WHET_AST_PASSES_WINDOWS_H
#define WHET_AST_PASSES_WINDOWS_H

#include "ast/passes/pass.h"

typedef struct {
    Reduction bins;
    const Symbol *window;
    const Expr *highest; /* offset, without a sign, so that one before the array counts as beyond the window */
} Window;

typedef struct {
    int count; /* of bins in each, a power of two */
    LIST(Window) all;
} Windows;

void add_window(Arena *arena, Windows *windows, const Stmt *loop, Reduction bins);

/* A loop that notes the highest offsets, and updates the windows at offsets that wrap around. */
const Stmt *in_windows(Arena *arena, const Windows *windows, const Stmt *loop);

/* The loop with variables for its bins, which shows what else its data steer. It is not to be run. */
const Stmt *without_bins(Arena *arena, const Windows *windows, const Stmt *loop);

/* `loop` is what in_windows returned, and a node of the region. Returns NULL after refusing. */
const Region *schedule_windows(Pass *pass, const Region *region, const Stmt *loop, bool on_threads);

#endif
