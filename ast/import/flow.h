/* What may happen to a variable before and after some statements, judged from the syntax alone and erring toward
 * "it may". */
#ifndef WHET_AST_IMPORT_FLOW_H
#define WHET_AST_IMPORT_FLOW_H

#include "ast/import/syntax.h"

/* Statements that follow each other under one parent. */
typedef struct {
    const Node *first, *last;
} Run;

bool run_contains(Run run, const Node *node);
bool any_inside(Run run, NodeList nodes);
bool any_after(Run run, NodeList nodes); /* later in the text */

/* Whether one of the variable's `uses` may have run by the time that the run starts. Uses inside the run are left out
 * unless `own_too`. */
bool any_may_precede(Run run, const Variable *variable, NodeList uses, bool own_too);

/* Whether the value that the run leaves in the variable may be read. */
bool is_live_after(Run run, const Variable *variable);

/* Whether the run may read the value that the variable has before it. */
bool is_read_on_entry(Run run, const Variable *variable);

/* Whether the variable keeps the value that it was declared with. */
bool is_fixed(const Variable *variable);

/* Whether its name, written just before the statement, would mean the variable. */
bool is_visible_at(const Unit *unit, const Node *statement, const Variable *variable);

#endif
