/* The options of `whet tune`, checked as far as they can be without reading any file. */
#ifndef WHET_AUTOTUNE_CLI_TUNE_OPTIONS_H
#define WHET_AUTOTUNE_CLI_TUNE_OPTIONS_H

#include "ast/import/import.h"
#include "autotune/cli/options.h"
#include "autotune/cli/size_lists.h"
#include "autotune/tune/tune.h"

enum { TUNE_OPTION_COUNT = 34 };
extern const Option tune_options[TUNE_OPTION_COUNT];

typedef struct {
    ImportRequest import;
    ArgumentRequest arguments; /* its `sets` are the first of `size_sets` */
    SetsList size_sets;
    const char *compile_commands; /* or NULL */
    const char *capture;          /* the folder of --arguments, or NULL */
    const char *reference;        /* or NULL */
    StringList defaults, links;
    const char *device;
    const char *compiler; /* or NULL */
    int threads;          /* or 0 */
    TuneRequest request;  /* the parts of it that are plain values */
    const char *config;
    const char *dump;   /* or NULL */
    const char *export; /* or NULL */
    bool json;
} TuneSettings;

/* Returns false on wrong usage. */
bool tune_settings_read(Arena *arena, const CommandLine *line, TuneSettings *settings, const char **error);

#endif
