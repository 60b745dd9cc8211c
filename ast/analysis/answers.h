/* What isl has said of scopes and of pairs of accesses. Specializers ask about a loop again after every step, and most
 * of its accesses have not changed. Private to the analyses. */
#ifndef WHET_AST_ANALYSIS_ANSWERS_H
#define WHET_AST_ANALYSIS_ANSWERS_H

#include "ast/analysis/meeting.h"

typedef enum { NOT_ASKED, APART, MAY_MEET } Meeting;

/* Where the answer is kept, for the caller to read or set; NULL if the question is too long to keep. */
Meeting *kept_meeting(const Model *model, const Access *a, const Access *b, DirectionList directions);

/* The iterations of a scope, in a space of their own. */
typedef struct {
    isl_set *set; /* NULL until it is asked for; the analyzer owns it */
    bool exact;
} Domain;

/* Likewise. */
Domain *kept_domain(const Model *model, const Scope *scope);

void forget_answers(Analyzer *analyzer);

#endif
