/* Copies what a contraction reads by column into panels, where each step of its inner loops finds whole vectors side by
 * side. Arithmetic that is the same for all rows is done on the way, once. What it reads by row may go into bunches
 * likewise. Private to blocking. */
#ifndef WHET_AST_PASSES_PACKING_H
#define WHET_AST_PASSES_PACKING_H

#include "ast/passes/contraction.h"

typedef struct {
    const Symbol *iterator; /* NULL if a panel is in one piece */
    int count;
    const Expr *is_used;
    const Expr *most_used; /* of any panel in this call */
} Strips;

/* The columns of one panel, or of one of its strips. Those from `begin` to `end` exist; the others up to `padded_end`
 * are filled with zeros. */
typedef struct {
    const Expr *first, *begin, *end, *padded_end;
    const Expr *is_ragged; /* there are such others */
    int width;             /* the most from `first` to `padded_end` */
    Strips strips;
} PanelColumns;

/* Places from `first` on, of which those from `begin` to `end` exist. */
typedef struct {
    const Expr *first, *begin, *end;
    long length;
} Stretch;

typedef struct {
    StmtList statements; /* declare and fill the panels */
    const Stmt *depth;   /* reads them */
} Packed;

/* `depth` is the contraction's inner loop, or a piece of it, and has at most `trips` iterations. */
Packed pack_panels(Arena *arena, const Region *region, const Contraction *contraction, const Stmt *depth,
                   const Expr *trips, PanelColumns columns);

/* The same for the elements that it reads by row, where those of neighbouring rows lie side by side. Their steps are
 * then far apart, and a group of rows would use only a part of each cache line. */
Packed pack_rows(Arena *arena, const Region *region, const Contraction *contraction, const Stmt *depth,
                 const Expr *trips, Stretch rows);

/* Runs the statement for each strip that is used. */
const Stmt *over_strips(Arena *arena, Strips strips, const Stmt *stmt);

/* Whether the loop's next iteration touches the next element. */
bool lies_along(Arena *arena, const Expr *element, const Stmt *loop);

/* `a <= b`, as tests that isl takes in one piece. */
const Expr *at_most(Arena *arena, const Expr *a, const Expr *b);

/* A loop like `model`, with a new iterator in the place of its own, whose label ends in the suffix. */
const Stmt *loop_like(Arena *arena, const Stmt *model, const Expr *lower, const Expr *upper, const Stmt *body,
                      const char *suffix);

#endif
