/* `--default`: values that a program may leave out when it calls through libwhet. */
#ifndef WHET_AUTOTUNE_CLI_DEFAULTS_H
#define WHET_AUTOTUNE_CLI_DEFAULTS_H

#include "autotune/measure/arguments.h"

/* `given` are "NAME=VALUE", or "NAME" for the value in tuning. Returns a text or NULL for each declared parameter; or
 * NULL on bad input. */
const char *const *defaults_read(Arena *arena, const Arguments *arguments, StringList given, const char **error);

#endif
