/* All that a statement reads and writes, variables as well as elements. */
#ifndef WHET_AST_ANALYSIS_TOUCHES_H
#define WHET_AST_ANALYSIS_TOUCHES_H

#include "ast/analysis/access.h"

typedef struct {
    const Symbol *symbol;
    bool write;           /* a variable that is written may be read too */
    const Access *access; /* NULL for a variable, and for the declaration of an array */
} Touch;

typedef LIST(Touch) TouchList;

/* Each once, without iterators and what is declared deeper inside it. `scope` is what surrounds it. */
TouchList stmt_touches(Arena *arena, const Stmt *stmt, const Scope *scope);

/* Those of a loop's bounds, or of a branch's condition. */
TouchList head_touches(Arena *arena, const Stmt *stmt, const Scope *scope);

/* Whether they have one symbol, and are not both reads. */
bool touches_conflict(const Touch *a, const Touch *b);

#endif
