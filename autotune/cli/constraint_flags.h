/* Constraints from the command line, and the specializer that states them. */
#ifndef WHET_AUTOTUNE_CLI_CONSTRAINT_FLAGS_H
#define WHET_AUTOTUNE_CLI_CONSTRAINT_FLAGS_H

#include "autotune/schedule/listing.h"

typedef enum { FLAG_TAG, FLAG_PRIORITY, FLAG_ORDER, FLAG_APART } ConstraintKind;

typedef LIST(int) LineList;

typedef struct {
    ConstraintKind kind;
    const char *text;  /* "--tag i=threads" */
    StringList loops;  /* labels */
    LineList lines[2]; /* of statements, on each side */
    whet_loop_tag tag;
    int size;
    bool met; /* some nest has all that it names */
} ConstraintFlag;

typedef LIST(ConstraintFlag) ConstraintFlags;

/* Appends one. Returns what is wrong with the value, or NULL. */
const char *read_constraint(Arena *arena, ConstraintKind kind, const char *option, const char *value,
                            ConstraintFlags *flags);

/* Schedules each nest. The `user` of the request's listing points to the flags. */
extern const whet_specializer flag_specializer;

#endif
