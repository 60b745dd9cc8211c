/* The names of parameters, as users type them and as messages show them. */
#ifndef WHET_AUTOTUNE_MEASURE_NAMES_H
#define WHET_AUTOTUNE_MEASURE_NAMES_H

#include "ast/program.h"

/* `.` stands for `->` and for `[].`, and `[]` for any constant subscript. */
bool name_matches(const char *typed, const char *name);

/* These give a parameter's position, or -1: that of exactly this name, and that or else the first that matches. */
int parameter_index(const Program *program, const char *name);
int parameter_named(const Program *program, const char *typed);

/* "n=VALUE", or "'m->cols=VALUE'" where a shell needs the quotes. */
const char *assignment_text(Arena *arena, const char *name, const char *value);

#endif
