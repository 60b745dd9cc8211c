/* Divides a function's body into regions and the rest. */
#ifndef WHET_AST_IMPORT_REGIONS_H
#define WHET_AST_IMPORT_REGIONS_H

#include "ast/import/lower.h"

/* Fills in `regions` and `left_alone`, and returns each region's statements. */
typedef LIST(Run) RunList;
RunList find_regions(const Unit *unit, const Function *function, Program *program);

/* Fills in `sketch`, and each parameter's `escapes` and `declared_length`. */
void make_sketch(const Unit *unit, const Function *function, Program *program);

/* A lowering that is ready for its first statement. */
Lowering *lowering_new(const Unit *unit, Run run, long *fuel);

/* The region of all that has been emitted, without its span. */
Region *region_from(Lowering *lowering);

/* Gives each loop a label that no earlier one has. */
void label_loops(Arena *arena, const Region *const *regions, int count);

#endif
