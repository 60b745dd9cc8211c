/* The parts that make a Handwritten. Private to this folder. Those that return text give NULL, or what is wrong. */
#ifndef WHET_AUTOTUNE_HANDWRITTEN_PARTS_H
#define WHET_AUTOTUNE_HANDWRITTEN_PARTS_H

#include "autotune/handwritten/handwritten.h"

/* sources.c */

/* Reads a file, and writes in the headers that lie beside it or in `folders`; or, if their names are in quotes, beside
 * the problem or in the working folder. Adds each to `files`. */
const char *source_gather(Arena *arena, const TuningProblem *problem, const char *path, StringList folders,
                          const char **source, StringList *files);

/* fills.c */

typedef struct {
    const char *place; /* for errors */
    Scalar scalar;
    bool boolean;
    size_t count;
    unsigned long seed; /* unless the fill has its own */
} FillTarget;

const char *fill_numbers(Arena *arena, const ProblemFill *fill, FillTarget target, const void **numbers);

/* operands.c */

/* Gives the program its parameters, which are the arguments but for those in local memory, and gives those values. */
const char *describe_arguments(Arena *arena, Handwritten *handwritten);

/* Says in the standard which results are compared with what. The program must have its return type. */
const char *describe_expectations(Arena *arena, Handwritten *handwritten);

/* functions.c */

/* Reads a C function as it is with these macros and options, and sees that it takes the program's parameters. */
const char *function_read(Arena *arena, const Program *program, const char *path, const char *name,
                          const Configuration *configuration, StringList folders, const Program **function);

/* configurations.c */

/* The folders that the problem's options name with -I. */
StringList include_folders(Arena *arena, const TuningProblem *problem);

typedef struct {
    ChoiceList choices;
    Configuration configuration;
    const char *compiler; /* or NULL */
    StringList flags;     /* for the C compiler, after whet's usual ones */
} Selection;

/* Fills in the choices even where the rest fails. */
const char *select_configuration(Arena *arena, const Handwritten *handwritten, AnswerList pins, AnswerList answers,
                                 Selection *selection);

/* texts.c */

/* The variant for a configuration; NULL after setting the error. */
const char *configuration_text(Arena *arena, const Handwritten *handwritten, const Selection *selection,
                               const char **error);

/* The same interface around a reference function, which `source` defines. */
const char *reference_text(Arena *arena, const Handwritten *handwritten, const Selection *selection,
                           const char *source);

#endif
