/* The flags in a build's command that whet needs too. Each function returns what is wrong, or NULL. */
#ifndef WHET_AUTOTUNE_RECORD_BUILD_FLAGS_H
#define WHET_AUTOTUNE_RECORD_BUILD_FLAGS_H

#include "ast/arena.h"

/* Appends the words of a command, with its quotes and backslashes read as a shell does. Nothing is expanded. */
const char *split_words(Arena *arena, const char *command, StringList *words);

/* Those that bear on the code's meaning or speed, with their paths moved from `folder` to the working one. */
const char *pick_build_flags(Arena *arena, StringList words, const char *folder, StringList *flags);

#endif
