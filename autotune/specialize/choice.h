/* The questions that specializers ask, and the answers that the search gives. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_CHOICE_H
#define WHET_AUTOTUNE_SPECIALIZE_CHOICE_H

#include "ast/arena.h"

typedef struct {
    const char *name;
    int value;
} Answer;

typedef LIST(Answer) AnswerList;

typedef struct {
    const char *name;  /* "i:2.chains": the site, then the decision; unique in a variant */
    LIST(int) values;  /* in an order where neighbours are alike */
    int preferred;     /* the default */
    int answer;        /* the given answer if it is one of the values; otherwise the default */
    StringList labels; /* where the values are 0, 1, ... and stand for names, those; otherwise empty */
} Choice;

typedef LIST(Choice) ChoiceList;

#endif
