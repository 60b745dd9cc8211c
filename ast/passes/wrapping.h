/* The prelude reads sizes before the guards have shown that no store changes them. One that is yet to be stored may be
 * any number, and a range that wrapped around with it would hide the very store that the guards look for. */
#ifndef WHET_AST_PASSES_WRAPPING_H
#define WHET_AST_PASSES_WRAPPING_H

#include "ast/analysis/footprint.h"

/* Conditions under which nothing overflows in the ranges of the region's stores. They are computed in floats. */
ExprList wrapping_guards(Arena *arena, const Region *region, FootprintList footprints);

#endif
