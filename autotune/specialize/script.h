/* Scripts: the steps of a variant as lines of text, which docs/scripts.md describes. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_SCRIPT_H
#define WHET_AUTOTUNE_SPECIALIZE_SCRIPT_H

#include "autotune/specialize/verbs.h"

typedef LIST(int) ValueList;

typedef struct {
    OperandKind kind;
    const char *choice; /* what the tuner is asked, if there are several values */
    StringList words;
    ValueList values; /* the numbers; for loops and arrays, the places of the words */
} ScriptOperand;

typedef struct {
    int line;
    const char *switch_name; /* after `maybe`, the choice of whether it is taken; or NULL */
    const Verb *verb;        /* NULL for `specialize` */
    LIST(ScriptOperand) operands;

    const char *specializer; /* NULL for all of them */
    const char *nest;        /* or NULL */
    AnswerList answers;
} ScriptStep;

/* The steps for one region on one kind of device. */
typedef struct Passage {
    DeviceKind device; /* counts only if the script names devices */
    int region;        /* from 1 */
    int line;          /* its first */
    LIST(ScriptStep) steps;
} Passage;

typedef struct Script {
    const char *path;
    StringList lines; /* without comments and with even spaces; some are empty */
    bool names_devices;
    LIST(Passage) passages;
    bool lenient;                      /* a step that is refused is passed over */
    AnswerList defaults[DEVICE_MIXED]; /* for each other kind of device, in the place of the first values */
} Script;

/* Returns NULL for a mistake, with its place in `*error`. `path` is only for messages. */
Script *script_parse(Arena *arena, const char *path, const char *text, const char **error);

/* The lines that say something, with newlines between them. Scripts that are equal in this do the same. */
const char *script_essence(Arena *arena, const Script *script);

bool passage_is_for(const Script *script, const Passage *passage, const Device *device);
bool script_is_for(const Script *script, const Device *device);

/* The script that takes a variant's steps again on that kind of device, with their descriptions as comments. A step
 * that has no command gets a line that script_parse refuses. */
const char *script_of_steps(Arena *arena, const char *device_kind, StepList steps);

/* The numbers that the script's steps give a single value, among which are the sizes of its tiles. */
ValueList script_constants(Arena *arena, const Script *script);

#endif
