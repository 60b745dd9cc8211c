/* Rewrites a loop's body so that one run of it does several iterations, statement by statement. Private to lowering.
 *
 * It never refuses. What has no vector form, such as a scattered store or a conditional load with no mask for it, is
 * done one lane at a time. */
#ifndef WHET_AST_PASSES_VECTORIZE_H
#define WHET_AST_PASSES_VECTORIZE_H

#include "ast/tree.h"

/* A variable that differs between the iterations, and the vector that stands for it in each copy. */
typedef struct {
    const Symbol *original;
    SymbolList copies;
} Widened;

typedef struct {
    Arena *arena;
    const Symbol *iterator; /* stands for the first of the iterations */
    long step;
    int lanes, copies;
    const Expr *distance; /* from the iterator in one copy to that in the next */
    SymbolList varying;
    LIST(Widened) widened;
    ExprList safe;      /* elements that every iteration touches */
    ExprList streaming; /* stores to mark as such */
    int mask_bytes;     /* see Schedule */
    const Expr *mask;   /* the lanes that reach the expression in hand; NULL for all */
} Vectorizer;

/* Makes the vectors for a varying variable. */
SymbolList widen_variable(Vectorizer *vectorizer, const Symbol *variable);

const Stmt *vectorize_block(Vectorizer *vectorizer, const Stmt *block);
const Expr *vectorize_value(const Vectorizer *vectorizer, const Expr *value); /* for the first copy */

/* `value` in every lane. */
const Expr *broadcast(Arena *arena, const Expr *value, int lanes);

/* Whether the next iteration touches the next element. */
bool is_contiguous(Arena *arena, const Expr *element, const Symbol *iterator, long step, SymbolList varying);

#endif
