/* Turns an --extent into code for the recorder. None of the user's text is passed on as it was typed. */
#ifndef WHET_AUTOTUNE_CAPTURE_EXTENT_CODE_H
#define WHET_AUTOTUNE_CAPTURE_EXTENT_CODE_H

#include "ast/program.h"

/* Sets `is_size` for each scalar that the extent names. Returns NULL on bad input, with the reason in `*error`. */
const char *extent_code(Arena *arena, const Program *program, int array, const char *extent, bool *is_size,
                        const char **error);

#endif
