/* Writes the text around the function: what it reaches, with the program's own variables and functions only declared.
 */
#ifndef WHET_AST_IMPORT_PRUNING_H
#define WHET_AST_IMPORT_PRUNING_H

#include "ast/import/flat_file.h"
#include "ast/import/reach.h"
#include "ast/import/surroundings.h"

/* Before the name in a declaration that is set aside. */
#define SET_ASIDE_PREFIX "whet_type_of_"

/* Fills in `before` and `after`. The unit is that of the flat file. */
void write_surroundings(const Unit *unit, const FlatFile *flat, const Reach *reach, Surroundings *surroundings);

#endif
