/* An inspection may have to read an array before its overlaps are known: `while (text[k]) k++`. It makes no stores, so
 * if the region plants the sentinel through an alias, it would run on past the end. It therefore tests each such read,
 * and stops at the first that lies where the region writes. */
#ifndef WHET_AST_PASSES_WATCH_H
#define WHET_AST_PASSES_WATCH_H

#include "ast/analysis/footprint.h"

typedef struct {
    SymbolList arrays;     /* those whose reads are tested */
    FootprintList written; /* with their bounds or rows */
    StmtList prelude;      /* the region's, whose reads are tested first */
    const Symbol *clear;   /* stays 1 unless the inspection stops; NULL until a read needs it */
} Watch;

/* The inspection with its tests. Appends the declaration of `clear` to `code` when it is first needed. */
const Stmt *watch_reads(Arena *arena, Watch *watch, const Stmt *inspection, StmtList *code);

/* The address of an element's first byte. */
const Expr *element_address(Arena *arena, const Expr *element);

/* The address at which a footprint begins, or else ends. */
const Expr *footprint_address(Arena *arena, const Footprint *footprint, bool end);

/* Sets `clear` to whether the access lies outside all of `avoided`. */
const Stmt *watch_test(Arena *arena, const Symbol *clear, const Access *access, FootprintList avoided);

/* As watch_reads, where `clear` is declared. No statement runs once it is 0. */
const Stmt *watch_slice(Arena *arena, const Watch *watch, const Stmt *slice);

#endif
