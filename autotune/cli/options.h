/* Command lines, read from a table that is also the text of --help. */
#ifndef WHET_AUTOTUNE_CLI_OPTIONS_H
#define WHET_AUTOTUNE_CLI_OPTIONS_H

#include "ast/arena.h"

#include <stdbool.h>

typedef struct {
    const char *name;  /* "--budget" */
    const char *value; /* "TIME"; NULL if it takes none */
    const char *help;
    bool repeats;
} Option;

typedef struct {
    const char *operand; /* the word that is no option: "FILE.c", "FILE.c..." for several, "[FILE.c]"; or NULL */
    const Option *options;
    int option_count;
    bool takes_flags; /* after "--" */
} Grammar;

typedef struct {
    const Grammar *grammar;
    const char *operand; /* the first */
    StringList operands;
    StringList *values; /* one list for each option */
    StringList flags;
    bool has_dashes; /* "--" was given, with or without flags after it */
    bool help;       /* --help was given, and the rest may be incomplete */
} CommandLine;

/* Reads the words after the command's name. Takes "--name value" and "--name=value". Returns false on wrong usage. */
bool command_line_parse(Arena *arena, const Grammar *grammar, int count, char *const *words, CommandLine *line,
                        const char **error);

/* These two take an option's index in the grammar. The first returns `otherwise` if it was not given. */
const char *option_value(const CommandLine *line, int option, const char *otherwise);
bool option_given(const CommandLine *line, int option);

/* "whet tune FILE.c [OPTIONS] [-- COMPILER FLAGS]" */
const char *grammar_usage(Arena *arena, const char *command, const Grammar *grammar);

/* A line for each option. */
const char *grammar_help(Arena *arena, const Grammar *grammar);

#endif
