/* The options with which `whet check` and `whet explain` pick entries, and say what has moved since tuning. */
#ifndef WHET_AUTOTUNE_CLI_SELECTION_H
#define WHET_AUTOTUNE_CLI_SELECTION_H

#include "autotune/cli/options.h"
#include "autotune/report/machine.h"

/* They come first in a command's table. */
enum {
    SELECTION_FUNCTION,
    SELECTION_SOURCE,
    SELECTION_SET,
    SELECTION_INPUT,
    SELECTION_EXTENT,
    SELECTION_ARGUMENTS,
    SELECTION_LINK,
    SELECTION_COMPILER,
    SELECTION_ALLOW_IO,
    SELECTION_OPTION_COUNT,
};

#define SELECTION_OPTIONS                                                                                              \
    {"--function", "NAME", "only this function", false},                                                               \
        {"--source", "FILE.c", "the source, if it has moved; or which one, if there are several", false},              \
        {"--set", "NAME=VALUE", "a scalar argument, in the place of the recorded one", true},                          \
        {"--input", "NAME=FILE.npy", "an array's contents, if the file has moved", true},                              \
        {"--extent", "NAME=EXPRESSION", "an array's length, in the place of the recorded one", true},                  \
        {"--arguments", "FOLDER", "the recorded call, if it has moved", false},                                        \
        {"--link", "FILE", "what the function calls into, in the place of the recorded files", true},                  \
        {"--cc", "COMPILER", "the C compiler; the recorded one by default", false},                                    \
    {                                                                                                                  \
        "--allow-io", NULL, "run the function even if it may do I/O", false                                            \
    }

/* The entries that the command line asks for, with its source and flags in the place of their own. Returns false on
 * bad input. */
bool select_entries(Arena *arena, const CommandLine *line, EntryList *entries, Machine *machine, const char **error);

/* The same, but they keep their own flags. */
bool select_as_recorded(Arena *arena, const CommandLine *line, EntryList *entries, Machine *machine,
                        const char **error);

#endif
