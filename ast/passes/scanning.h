/* Threads and lanes for loops that carry running sums, products, minima or maxima. whet/specializer.h says what each
 * pass does. */
#ifndef WHET_AST_PASSES_SCANNING_H
#define WHET_AST_PASSES_SCANNING_H

#include "ast/passes/pass.h"

const Region *carry_elements(Pass *pass, const Region *region, const Symbol *iterator);

/* Sets `*summing` to the iterator of the new loop that totals one block. */
const Region *split_scan(Pass *pass, const Region *region, const Symbol *iterator, int size, int blocks,
                         const Symbol **summing);

const Region *scan_in_lanes(Pass *pass, const Region *region, const Symbol *iterator, int lanes);
const Region *scan_in_group(Pass *pass, const Region *region, const Symbol *iterator, int items, int lanes, int copies);

#endif
