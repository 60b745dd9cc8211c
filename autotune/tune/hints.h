/* What the user could change, for each thing that stands in a loop's way. */
#ifndef WHET_AUTOTUNE_TUNE_HINTS_H
#define WHET_AUTOTUNE_TUNE_HINTS_H

/* Takes the message of an obstacle at import, or of a refusal. Returns NULL for one that the table lacks. */
const char *hint_for(const char *message);

#endif
