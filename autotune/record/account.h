/* What an entry says of each loop. It quotes the source, so that it can be read after that has moved or changed. */
#ifndef WHET_AUTOTUNE_RECORD_ACCOUNT_H
#define WHET_AUTOTUNE_RECORD_ACCOUNT_H

#include "ast/arena.h"

typedef struct {
    const char *file; /* NULL for the entry's source */
    int line, column; /* 0 where it is about no place */
    const char *text; /* that line, from quote_line(); or NULL */
} Place;

typedef struct {
    Place place;
    const char *message;
    const char *hint; /* or NULL */
} EntryNote;

typedef struct {
    Place place;
    const char *label; /* or NULL */
    const char *fate;  /* docs/config.md lists them, and a later whet may have more */
    StringList done;
    EntryNote obstacle; /* its message may be NULL */
} EntryLoop;

#endif
