/* What lets conditional code stay in vectors on a processor that loads and stores under a mask. Private to the
 * vectorizer. Where `mask_bytes` is 0, nothing here finds anything to do. */
#ifndef WHET_AST_PASSES_MASKING_H
#define WHET_AST_PASSES_MASKING_H

#include "ast/passes/vectorize.h"

/* Whether one masked load or store can reach the element in all lanes. */
bool is_maskable(const Vectorizer *vectorizer, const Expr *element);

/* Whether a part of an expression can be evaluated in all lanes though only some would reach it: nothing in it may
 * fault but maskable elements, and nothing around those goes lane by lane. If so, the same holds for each part of it.
 */
bool can_speculate(const Vectorizer *vectorizer, const Expr *part, const Expr *whole);

/* The vectorizer for what only the lanes of `mask` reach, among those that it had. `mask` may be NULL, for all. */
Vectorizer under_mask(const Vectorizer *vectorizer, const Expr *mask);

/* A vector of elements, in the lanes that the vectorizer's mask picks. */
const Expr *masked_element(const Vectorizer *vectorizer, const Expr *vector);

/* A comparison of the iterator with a bound, in lanes of `scalar`, where lanes of 64 bits would outgrow a register.
 * `first` is the comparison in the first lane. NULL for any other condition. */
const Expr *bound_mask(const Vectorizer *vectorizer, const Expr *first, Scalar scalar);

#endif
