/* Whether two work-items of one group may touch the same place, and one of them write it. */
#ifndef WHET_AST_ANALYSIS_RACES_H
#define WHET_AST_ANALYSIS_RACES_H

#include "ast/analysis/analyzer.h"
#include "ast/analysis/touches.h"

/* A touch, and which work-items make it. */
typedef struct {
    Touch touch;
    bool by_first;      /* that one alone */
    const Stmt *shared; /* or else they share this loop; or with NULL, each may make it */
} Contact;

typedef LIST(Contact) ContactList;

typedef struct RaceFinder RaceFinder;

/* `body` is what one group runs. */
RaceFinder *race_finder(Analyzer *analyzer, const Stmt *body);

/* Those of a loop of work-items, or of two that are perfectly nested. `scope` is what surrounds it in the body. */
ContactList shared_contacts(RaceFinder *finder, const Stmt *loop, const Scope *scope);

typedef enum {
    SAME_ROUND,  /* the same iteration of all the loops in a scope */
    NEXT_ROUND,  /* but for the innermost, of which the later contacts have the next */
    LATER_ROUND, /* or any later one */
} Round;

bool may_race(RaceFinder *finder, ContactList earlier, ContactList later, const Scope *scope, Round round);

#endif
