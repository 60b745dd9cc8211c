/* The option that loads specializers. */
#ifndef WHET_AUTOTUNE_CLI_PLUGINS_H
#define WHET_AUTOTUNE_CLI_PLUGINS_H

#include "autotune/tune/tune.h"

#define SPECIALIZER_OPTION {"--specializer", "FILE.so", "load more specializers", true}

/* Gives the request those of the files, and a supervision that tells the user of their faults. Returns what is wrong,
 * or NULL. */
const char *load_specializers(Arena *arena, StringList paths, TuneRequest *request);

#endif
