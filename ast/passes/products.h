/* Reads `target += a * b / c - d * e` as products of factors, through conversions and the constants that name its
 * parts. Floats are read in the type of the sum. Integers are read as unsigned, where every order gives the same. */
#ifndef WHET_AST_PASSES_PRODUCTS_H
#define WHET_AST_PASSES_PRODUCTS_H

#include "ast/tree.h"

/* A variable whose definition would give the same value wherever it is in scope. */
typedef struct {
    const Stmt *declaration;
    const Expr *spelt; /* its definition, without other constants */
} Constant;

typedef LIST(Constant) ConstantList;

/* Those that `root` declares, and that are in scope at the end of `block`. In the order of the text. */
ConstantList constants_in_scope(Arena *arena, const Stmt *root, const Stmt *block);
const Constant *find_constant(ConstantList constants, const Symbol *symbol); /* or NULL */
const Expr *spell_out(Arena *arena, ConstantList constants, const Expr *expr);
const Stmt *without_unused_constants(Arena *arena, const Stmt *root, ConstantList constants);

typedef struct {
    const Expr *expr;
    bool divides;
} Factor;

typedef LIST(Factor) FactorList;

typedef struct {
    FactorList moving; /* the factors that use the iterator, spelt out */
    FactorList fixed;  /* the others, as written */
    bool negative;
} Product;

typedef struct {
    const Stmt *stmt;
    Scalar scalar; /* of every factor */
    LIST(Product) products;
} Update;

/* Returns false if the statement is no assignment that adds to its target. */
bool read_update(Arena *arena, ConstantList constants, const Stmt *stmt, const Symbol *iterator, Update *update);

/* 1 if there are no factors. */
const Expr *product_expr(Arena *arena, Scalar scalar, FactorList factors);

#endif
