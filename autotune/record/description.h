/* Works out, while the source is at hand, what libwhet needs to load a function without it. */
#ifndef WHET_AUTOTUNE_RECORD_DESCRIPTION_H
#define WHET_AUTOTUNE_RECORD_DESCRIPTION_H

#include "ast/program.h"
#include "autotune/record/loading.h"

/* `flags` are those that the program was imported with. `integers` has the tuned value of each integer parameter, and
 * `defaults` a text or NULL for each declared one; either may be NULL. */
const Loading *describe_loading(Arena *arena, const Program *program, StringList flags, const long *integers,
                                const char *const *defaults);

/* A parameter or a result as one that is passed by value, and is neither read nor written. */
Operand value_operand(const char *name, const char *declared, const Parameter *parameter);

#endif
