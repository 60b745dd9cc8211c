/* Where nodes are in the user's text, and whether the text can be cut there. */
#ifndef WHET_AST_IMPORT_SPANS_H
#define WHET_AST_IMPORT_SPANS_H

#include "ast/import/flow.h"

/* The text of a node, widened to whole macro expansions. False if it is not all in the main file. */
bool node_span(const Unit *unit, const Node *node, Span *span);

/* The text of whole statements, with the pragmas before them. Returns NULL, or why it cannot be cut out, and then
 * sets `*culprit` to the statement in the way. */
const char *run_span(const Unit *unit, Run run, Span *span, const Node **culprit);

typedef struct {
    const Node *start, *condition, *step; /* each may be NULL */
} LoopHeader;

/* False for a `for` with empty parts whose semicolons a macro hides. */
bool loop_header(const Unit *unit, const Node *loop, LoopHeader *header);

#endif
