/* All the points of a space that is known beforehand, as a recorded one is. It holds no times, so no search can see one
 * that it has not asked for. */
#ifndef WHET_AUTOTUNE_SEARCH_LISTING_H
#define WHET_AUTOTUNE_SEARCH_LISTING_H

#include "autotune/specialize/choice.h"

/* A row answers every choice, with a position among its values. Start one as `Listing listing = {.choices = ...}`. */
typedef struct {
    ChoiceList choices; /* their `preferred` values make one of the rows */
    bool has_defaults;  /* that row is a specializer's, and not just where the search begins */
    LIST(const int *) rows;
    int *slots; /* a hash table of row numbers plus one */
    int slot_count;
    int *probe; /* room in which to put together a row that is to be looked up */
} Listing;

/* Returns the row's number, which is an earlier one if it is there already. The listing keeps the pointer. */
int listing_add(Arena *arena, Listing *listing, const int *row);

/* The row's number; -1 if it is not listed. */
int listing_find(const Listing *listing, const int *row);

/* Where a row differs from the preferred values. */
AnswerList listing_answers(Arena *arena, const Listing *listing, int number);

#endif
