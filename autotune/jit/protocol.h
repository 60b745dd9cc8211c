/* What libwhet-jit and the whet program say to each other. It is private, and holds only within one version.
 *
 * The library runs `whet --internal-jit WORDS...`, with words for `whet tune`. A request is the program's stdin, and
 * the reply its stdout. Each is a list of parts. */
#ifndef WHET_AUTOTUNE_JIT_PROTOCOL_H
#define WHET_AUTOTUNE_JIT_PROTOCOL_H

#include "autotune/runtime/image.h"

#define JIT_ARGUMENT "--internal-jit"

#define DESCRIBE_FUNCTION "function"
#define DESCRIBE_EXPRESSIONS "expressions"
#define SPECIALIZE_FUNCTION "specialize"
#define SPECIALIZE_EXPRESSIONS "specialize translation" /* the text is the C file of a description */

enum {
    REQUEST_VERSION,
    REQUEST_VERB,
    REQUEST_TEXT,
    REQUEST_DETAIL, /* the function's name, or ""; for expressions, their bindings */
    REQUEST_ARRAYS, /* from here on, names of arrays and their .npy files take turns */
};

#define OUTCOME_DONE "done"
#define OUTCOME_REFUSED "refused" /* bad input */
#define OUTCOME_FAILED "failed"
#define OUTCOME_STOPPED "stopped" /* by a signal, or by another version */

enum {
    REPLY_OUTCOME,
    REPLY_MESSAGE, /* when it is done: why the original stays, or "" */
    REPLY_CONFIG,  /* a description's has one entry, which runs the text as written */
    REPLY_HASH,    /* of the function and all that it uses */
    REPLY_SOURCE,  /* a description's C file */
    REPLY_SIZES,   /* a description's: for each declared parameter, `1` if it is a size and else `0` */
    REPLY_STATE,   /* a description's: not empty if the function has static variables that may change */
    REPLY_PARTS,
};

/* Each part is followed by a zero, and so may be read as a string. */
typedef LIST(Image) Parts;

Image text_part(const char *text);

Image parts_joined(Arena *arena, Parts parts);

/* Returns no parts unless all of them are whole. */
Parts parts_split(Arena *arena, Image whole);

#endif
