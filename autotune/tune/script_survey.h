/* Finds out, before anything is built, whether a device can take each step of a script. */
#ifndef WHET_AUTOTUNE_TUNE_SCRIPT_SURVEY_H
#define WHET_AUTOTUNE_TUNE_SCRIPT_SURVEY_H

#include "autotune/tune/tune.h"

typedef struct {
    bool refused;
    AnswerList answers; /* the first that are legal; or after a refusal, those that came furthest */

    /* After a refusal. */
    Variant variant; /* of those answers, with snapshots if the request asks for them */
    int tried;       /* combinations of values */
    bool exhausted;  /* there are no others */
} ScriptSurvey;

/* A script is refused if no answers within the pins give a variant, if none take one of its optional steps, or if it
 * offers a loop or an array that none have. A specializer that crashes is no refusal: the search reports that. */
ScriptSurvey survey_script(Arena *arena, const TuneRequest *tuning, const Device *device);

#endif
