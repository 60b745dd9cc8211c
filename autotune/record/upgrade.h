/* Gives entries that were tuned before libwhet what it needs of them. */
#ifndef WHET_AUTOTUNE_RECORD_UPGRADE_H
#define WHET_AUTOTUNE_RECORD_UPGRADE_H

#include "autotune/record/entry.h"

/* Adds `loading` to each entry that lacks it and whose source is still as it was tuned; all else stays. `notes` gets a
 * line for each such entry, added to or not. A config that needs nothing is not written. */
bool config_upgrade(Arena *arena, const char *path, StringList *notes, const char **error);

#endif
