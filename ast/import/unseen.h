/* Text that libclang's tree does not show, and that a compiler may yet act on. Only its words are known. */
#ifndef WHET_AST_IMPORT_UNSEEN_H
#define WHET_AST_IMPORT_UNSEEN_H

#include "ast/import/unit.h"

typedef enum {
    UNSEEN_PRAGMA, /* a directive of OpenMP's, _Pragma, or a macro that leads to that */
    UNSEEN_BRANCH, /* a branch of an #if that another compiler, -march or -fopenmp may take */
    UNSEEN_DEAD,   /* any other branch that is not taken; it has no words */
} UnseenKind;

typedef struct {
    UnseenKind kind;
    Span span;
    StringList words; /* with those of the macros that it names */
} Unseen;

typedef struct {
    LIST(Unseen) parts;
    const char *code; /* as in Source, and the branches that are not taken are blank too */
} UnseenText;

UnseenText find_unseen_text(const Unit *unit);

StringList words_in(Arena *arena, const char *text); /* each once */
bool words_contain(StringList words, const char *word);

/* Whether it names a macro that -march decides. */
bool names_instructions(const char *text);

#endif
