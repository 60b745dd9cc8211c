/* Stores that follow each other and together leave no gap, as to the parts of complex numbers, become whole vectors.
 * Private to lowering. */
#ifndef WHET_AST_PASSES_INTERLEAVING_H
#define WHET_AST_PASSES_INTERLEAVING_H

#include "ast/passes/vectorize.h"

enum { MOST_INTERLEAVED = 4 };

typedef struct {
    int count;                    /* of statements; 0 if they are no such group */
    int places[MOST_INTERLEAVED]; /* where each one stores, from 0 */
} Interleaving;

/* The group that starts with the first of `statements`. All its values may be computed before any is stored. */
Interleaving find_interleaving(const Vectorizer *vectorizer, const Stmt *const *statements, int count);

/* `targets` has each statement's element in the first lane, and `values` its vector. */
void store_interleaved(Arena *arena, const Interleaving *group, ExprList targets, ExprList values, Location location,
                       StmtList *out);

#endif
