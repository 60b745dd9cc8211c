/* In the worker: a private copy of a sample's arguments, each between guard pages, for calls to work on.
 * Globals are used where the library has them, and have no guards. */
#ifndef WHET_AUTOTUNE_MEASURE_STAGE_H
#define WHET_AUTOTUNE_MEASURE_STAGE_H

#include "autotune/measure/protocol.h"

/* The pages around one slot. */
typedef struct {
    char *begin, *end; /* NULL if it lies in another's, or in the library */
    char **rows;       /* where each lies; a null one has a place too */
    bool dirty;        /* the slot may differ from the sample's input */
} Pen;

/* {0} is an empty one. */
typedef struct {
    int descriptor;
    const Layout *layout;
    Placement placement;
    char **rows;    /* of all pens */
    char *gathered; /* room for the rows of any one slot */
    Pen pens[MAX_SLOTS];
    void *pointers[MAX_SLOTS]; /* to each slot that has one row: the first are the `arguments` of a variant */
} Stage;

/* Takes the descriptor. Returns false, with errno set, if memory runs out. */
bool stage_open(Stage *stage, int descriptor);
void stage_close(Stage *stage);

/* Gives the slots their places. The next restoring completes them. Returns false, with errno set, if it cannot. */
bool stage_place(Stage *stage, Placement placement);

const void *stage_input(const Stage *stage, int slot);
char *stage_row(const Stage *stage, int slot, size_t row); /* NULL for a null pointer */

/* Takes one library's addresses, one a slot, for the next calls. What its globals hold counts as left by an earlier
 * call. */
void stage_bind(Stage *stage, void *const *addresses);

/* Frees the memory behind one library's globals, whose contents are lost. */
void stage_discard_globals(const Stage *stage, void *const *addresses);

/* Undoes the last call, except in the arrays that a device may hold. */
void stage_restore_all_but_plain(Stage *stage);

/* Undoes the last call, and expects another. Returns whether there was anything to copy. */
bool stage_restore(Stage *stage);

/* Copies each slot that changed to the sample. Returns false, with errno set, if it cannot. */
bool stage_record(Stage *stage, Section section, bool only_globals);

/* The first slot with a write just outside it, or -1. */
int stage_overrun(const Stage *stage);

/* The first array that has changed though it is not `written`, or -1. */
int stage_trespass(const Stage *stage);

#endif
