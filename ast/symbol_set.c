/* Open addressing, in a table that is at most half full. Only the list is ever walked, so nothing depends on addresses.
 */
#include "ast/symbol_set.h"

#include <stdint.h>

enum { LONGEST_SEARCHED = 16 };

/* The slot that holds the symbol, or the empty one where it belongs. */
static int *slot_for(const SymbolSet *set, const Symbol *symbol)
{
    size_t mask = set->capacity - 1, at = ((uint64_t)(uintptr_t)symbol * 0x9e3779b97f4a7c15 >> 32) & mask;
    while (set->slots[at] && set->list.items[set->slots[at] - 1] != symbol)
        at = (at + 1) & mask;
    return &set->slots[at];
}

int symbol_set_find(const SymbolSet *set, const Symbol *symbol)
{
    if (set->slots)
        return *slot_for(set, symbol) - 1;
    int position = set->list.count - 1;
    while (position >= 0 && set->list.items[position] != symbol)
        position--;
    return position;
}

bool symbol_set_has(const SymbolSet *set, const Symbol *symbol)
{
    return symbol_set_find(set, symbol) >= 0;
}

void symbol_set_add(Arena *arena, SymbolSet *set, const Symbol *symbol)
{
    if (symbol_set_has(set, symbol))
        return;
    PUSH(arena, set->list, symbol);
    if (set->slots && 2 * (size_t)set->list.count <= set->capacity) {
        *slot_for(set, symbol) = set->list.count;
    } else if (set->list.count > LONGEST_SEARCHED) {
        set->capacity = set->slots ? 4 * set->capacity : (size_t)8 * LONGEST_SEARCHED;
        set->slots = NEW_ARRAY(arena, int, set->capacity);
        for (int k = 0; k < set->list.count; k++)
            *slot_for(set, set->list.items[k]) = k + 1;
    }
}

SymbolSet symbol_set_of(Arena *arena, SymbolList symbols)
{
    SymbolSet set = {0};
    FOR_EACH (symbol, symbols)
        symbol_set_add(arena, &set, *symbol);
    return set;
}
