/* Takes a script's steps in the place of the specializers'. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_FOLLOWING_H
#define WHET_AUTOTUNE_SPECIALIZE_FOLLOWING_H

#include "autotune/specialize/script.h"

/* A step that was taken, and the loop that it was about. */
typedef struct {
    int line;
    Location loop;
} Milestone;

/* How far one variant has come in its script. */
typedef struct Following {
    const Passage *passage; /* for the region in hand */
    int line;
    bool stopped;   /* that line was refused */
    StepList steps; /* all that were taken, which a refusal does not undo */
    LIST(Milestone) milestones;
} Following;

/* Returns false after refusing a script that names a region which the function lacks. */
bool open_script(whet_variant *variant);

/* Whether the script has steps for the region with this index, which then is the one in hand. */
bool turn_to_region(whet_variant *variant, int index);

/* Takes them. */
void follow_script(whet_variant *variant);

/* After a refusal. A backend's comes when all steps are taken, and falls on the last that was about its loop. */
int line_to_blame(const whet_variant *variant);

#endif
