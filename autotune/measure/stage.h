/* In the worker: a private copy of a sample's arguments, each between guard pages, for calls to work on.
 * Globals are used where the library has them, and have no guards. */
#ifndef WHET_AUTOTUNE_MEASURE_STAGE_H
#define WHET_AUTOTUNE_MEASURE_STAGE_H

#include "autotune/measure/protocol.h"

/* The accessible pages around one slot. What the slot does not fill holds a known byte. */
typedef struct {
    char *begin, *end;
    bool dirty; /* the slot differs from the sample's input */
} Pen;

/* {0} is an empty one. */
typedef struct {
    int descriptor;
    const Layout *layout;
    Pen pens[MAX_SLOTS];
    void *pointers[MAX_SLOTS]; /* the `arguments` of a variant's run function, the globals, and its `result` */
} Stage;

/* Takes the descriptor. Returns false, with errno set, if memory runs out. */
bool stage_open(Stage *stage, int descriptor);
void stage_close(Stage *stage);

/* Copies the sample's input in. */
void stage_place(Stage *stage, Placement placement);

const void *stage_input(const Stage *stage, int slot);

/* Takes one library's globals for those of the next calls. Whatever they hold counts as left by an earlier call. */
void stage_bind_globals(Stage *stage, void *const *addresses);

/* Frees the memory behind one library's globals, whose contents are lost. */
void stage_discard_globals(const Stage *stage, void *const *addresses);

/* Undoes what the last call did to the globals, but not to the arguments. */
void stage_restore_globals(Stage *stage);

/* Undoes the last call, and expects another. Returns whether there was anything to copy. */
bool stage_restore(Stage *stage);

/* Copies each slot that changed to the sample. Returns false, with errno set, if it cannot. */
bool stage_record(Stage *stage, Section section);

/* The first slot with a write just outside it, or -1. */
int stage_overrun(const Stage *stage);

/* The first array that has changed though it is not `written`, or -1. */
int stage_trespass(const Stage *stage);

#endif
