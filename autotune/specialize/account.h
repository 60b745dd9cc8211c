/* What became of each of the user's loops in one variant. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_ACCOUNT_H
#define WHET_AUTOTUNE_SPECIALIZE_ACCOUNT_H

#include "ast/program.h"

typedef enum {
    FATE_NOT_MODELLED, /* import left it alone */
    FATE_UNSUPPORTED,  /* its region cannot be outlined for the device */
    FATE_ILLEGAL,      /* its iterations must run in order */
    FATE_PARALLEL,     /* it, or a loop that was made of it, has threads, lanes or work-items */
    FATE_MERGED,       /* it is no longer a loop of its own */
    FATE_UNTRIED,      /* it could run in parallel, but does not in this variant */

    /* The tuner turns FATE_UNTRIED into these where other variants did run it in parallel. */
    FATE_SLOWER,
    FATE_REJECTED,
} Fate;

typedef struct {
    Location location;
    const char *label; /* as in choices; NULL with FATE_NOT_MODELLED */
    Fate fate;
    StringList done;  /* the descriptions of the steps that concern it */
    Remark obstacle;  /* the message is NULL if there is none; with FATE_PARALLEL, it holds back a part of the loop */
    const char *hint; /* the tuner fills it in, for the winner */
} LoopAccount;

/* Every variant of a program lists the same loops in the same order. */
typedef LIST(LoopAccount) AccountList;

#endif
