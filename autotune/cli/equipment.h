/* What the options of `whet tune` need of this machine. Each returns false if that is not here. */
#ifndef WHET_AUTOTUNE_CLI_EQUIPMENT_H
#define WHET_AUTOTUNE_CLI_EQUIPMENT_H

#include "autotune/cli/tune_options.h"

/* Gives the request its devices. */
bool find_devices(Arena *arena, TuneSettings *settings, const char **error);

/* Gives a request that has its devices a meter, if its objective needs one. The caller closes that. */
bool find_meter(Arena *arena, TuneRequest *request, const char **error);

#endif
