/* The winning configuration of a hand-written kernel: an entry's `problem` member. */
#ifndef WHET_AUTOTUNE_RECORD_CONFIGURATION_H
#define WHET_AUTOTUNE_RECORD_CONFIGURATION_H

#include "autotune/record/members.h"

typedef struct {
    const char *name, *value;
} Definition;

typedef LIST(Definition) DefinitionList;

/* Paths are from the working folder here, and from the config's folder in JSON. */
typedef struct {
    const char *kernel_file;
    const char *reference_file, *reference_function; /* of --reference; or NULL */
    DefinitionList values;                           /* of the parameters */
    DefinitionList defines;                          /* the macros that the kernel is built with */
    StringList options;                              /* for the kernel's compiler */

    /* An OpenCL kernel's launch. A C function has no dimensions. */
    int dimensions;
    long global[3], local[3];
    DefinitionList local_bytes; /* of each argument in local memory */
} Configuration;

json_t *configuration_to_json(Arena *arena, const Configuration *configuration, const char *folder);

/* NULL if the member is absent. */
const Configuration *configuration_from_json(Cursor object, const char *folder);

/* Whether that is the kernel's file or the reference's. */
bool configuration_has_file(const Configuration *configuration, const char *path);

#endif
