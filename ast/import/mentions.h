/* What the code does with a variable or a function where it names it. */
#ifndef WHET_AST_IMPORT_MENTIONS_H
#define WHET_AST_IMPORT_MENTIONS_H

#include "ast/import/c_library.h"
#include "ast/import/syntax.h"

/* None is set where only its type counts, as under `sizeof`. */
enum {
    MENTION_USES = 1,
    MENTION_WRITES = 2,
    MENTION_LENDS = 4,     /* its address goes where it cannot be followed, if only as a pointer to const */
    MENTION_IDENTIFIES = 8 /* its address may be compared or kept, so a copy of it would not do */
};

typedef struct {
    const Unit *unit;
    CLibrary *library;
    NodeList calls; /* of the functions that have a definition */
} MentionContext;

MentionContext mention_context(const Unit *unit, CLibrary *library, NodeList declarations);

/* Follows the address through local pointers, and into and out of helpers. */
unsigned mention_effects(const MentionContext *context, const Node *mention);

#endif
