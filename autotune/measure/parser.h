/* The state of arguments_parse, for the files that make up its steps. Each returns NULL, or a message that names the
 * parameter and shows what to type. */
#ifndef WHET_AUTOTUNE_MEASURE_PARSER_H
#define WHET_AUTOTUNE_MEASURE_PARSER_H

#include "autotune/measure/arguments.h"

typedef struct {
    Arena *arena;
    const Program *program;
    Argument *values;
    long *integers;
    bool *overridden; /* --set has changed a supplied value */
    const Arguments *result;
} Parser;

/* arguments.c */

void set_number(Parser *parser, int index, long double value);
const char *at_parameter(const Parser *parser, const Parameter *parameter, const char *message);

/* supplied.c */

const char *take_supplied(Parser *parser, SuppliedList supplied);

/* words.c */

const char *take_words(Parser *parser, const ArgumentRequest *request);

/* settle.c */

/* Gives each array its rows. They must fit in `memory_limit`, which is as in ArgumentRequest. */
const char *settle_arrays(Parser *parser, size_t memory_limit);

#endif
