/* Calls specializers, and notes what each does in one variant if the request has an oversight. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_OVERSIGHT_H
#define WHET_AUTOTUNE_SPECIALIZE_OVERSIGHT_H

#include "autotune/specialize/generate.h"

typedef struct {
    const char *name;
    bool applied;        /* somewhere */
    bool ran;            /* its `specialize` returned */
    bool took_steps;     /* that it did not undo */
    Remark undoing;      /* the first refusal that cost it all its work; the message is NULL if there was none */
    Remark refusal;      /* the last, even within an attempt of its own */
    Remark invalid;      /* the first that was for an invalid tree */
    StringList switches; /* the choices that turn it off */
    StringList choices;  /* those that it asked */
    double slowest;      /* of its calls, in seconds */
} Conduct;

typedef LIST(Conduct) ConductList;

/* It lies in shared memory, and so outlives a crash. */
typedef struct {
    const whet_specializer *running; /* a loaded one; or NULL */
    bool specializing;               /* that is in `specialize`, and not in `applies` */
    const whet_specializer *latest;  /* the last to specialize; or else the last to be asked; or NULL */
} Witness;

typedef struct Oversight {
    volatile Witness *witness;
    const double *limits; /* for each loaded one: the seconds after which a call ends the process */
    ConductList conduct;
    const char *current; /* the name of the one that is being called; or NULL */
} Oversight;

bool oversee_applies(whet_variant *variant, const whet_specializer *specializer, const whet_region *region);
void oversee_specialize(whet_variant *variant, const whet_specializer *specializer, const whet_region *region);

/* Asks the tuner whether to use the specializer here. */
bool oversee_switch(whet_variant *variant, const whet_specializer *specializer, const whet_region *region);

/* For the end of an attempt, after which a refusal would be forgotten. */
void oversee_refusal(whet_variant *variant);

/* NULL if that specializer was never asked. */
Conduct *conduct_of(ConductList conduct, const char *name);

#endif
