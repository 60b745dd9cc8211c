/* Symbols in the order in which they were added, each once. Unlike a SymbolList, it stays quick with thousands of them,
 * and must not be copied. */
#ifndef WHET_AST_SYMBOL_SET_H
#define WHET_AST_SYMBOL_SET_H

#include "ast/tree.h"

/* {0} is the empty one. */
typedef struct {
    SymbolList list;
    int *slots; /* a hash table of positions from 1, once the list is too long to search */
    size_t capacity;
} SymbolSet;

/* Its position in the list, or -1. With a second list in step, that makes a map. */
int symbol_set_find(const SymbolSet *set, const Symbol *symbol);
bool symbol_set_has(const SymbolSet *set, const Symbol *symbol);
void symbol_set_add(Arena *arena, SymbolSet *set, const Symbol *symbol);
SymbolSet symbol_set_of(Arena *arena, SymbolList symbols);

#endif
