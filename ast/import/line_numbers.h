/* Where a file uses __LINE__, itself or through macros, its code must keep its line numbers among whet's own. */
#ifndef WHET_AST_IMPORT_LINE_NUMBERS_H
#define WHET_AST_IMPORT_LINE_NUMBERS_H

#include "ast/import/unit.h"

/* Fills in the program's `lines`, but for `movable`. It needs the span of the definition. */
void read_line_numbers(const Unit *unit, Program *program);

/* Whether a directive of the user's sets the line number. */
bool has_line_directive(const Source *source);

#endif
