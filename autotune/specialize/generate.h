/* From a program and a set of answers to the text of one variant. The same answers always give the same text. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_GENERATE_H
#define WHET_AUTOTUNE_SPECIALIZE_GENERATE_H

#include "ast/program.h"
#include "autotune/specialize/account.h"
#include "autotune/specialize/choice.h"
#include "backends/device.h"

#include <whet/specializer.h>

typedef LIST(const whet_specializer *) SpecializerList;

typedef struct {
    const Program *program;
    const long *arguments; /* one a parameter, members and globals too: an integer's tuned value, or else 0 */
    bool exact;            /* --math exact */
    const Device *device;
    bool forced;        /* every region that can run on the device does, as under --device opencl */
    StringList without; /* passes and specializers to leave out */
    StringList only;    /* if not empty, the only specializers to use */
    AnswerList answers;
    bool snapshots;         /* keep the tree after each step */
    bool deterministic;     /* --deterministic */
    AnswerList preferences; /* defaults, in the place of the specializers' own */
    SpecializerList loaded; /* those that are not built in */

    struct Oversight *oversight; /* or NULL */
    const struct Script *script; /* takes the place of the specializers; or NULL */
    unsigned long draw;          /* unless it is 0, the seed of random answers for the choices that have none */

    struct ScheduleListing *listing; /* gets what each call of the scheduler finds; or NULL */
} VariantRequest;

typedef struct {
    const char *pass;         /* "fusion" */
    const char *description;  /* "merge loop i with loop i:2": "loop LABEL" for each that it concerns */
    const char *c, *graphviz; /* the region after this step, with `snapshots` */
    const char *command;      /* the line of a script that takes this step; "" if the one before does; or NULL */
    const char *specializer;  /* the loaded one that took it; or NULL */
    const char *claim;        /* the equivalence that it asserts, and that analysis has not proved; or NULL */
} Step;

typedef LIST(Step) StepList;

typedef struct {
    const char *text; /* takes the place of `program->definition`; NULL if these answers were refused */
    Remark refusal;
    int refused_line;   /* of the script; `steps` then has those that came before */
    ChoiceList choices; /* in the order asked, also after a refusal */
    StepList steps;     /* with `snapshots`, each region's first step is its import */
    RemarkList notes;   /* about the function as a whole */
    AccountList loops;
    int outlined; /* how many regions it replaces; with none it is the original behind the variants' interface */
} Variant;

/* The arena owns the result. Runs specializers, which may crash: call it in a child process. */
Variant generate_variant(Arena *arena, const VariantRequest *request);

typedef enum {
    REFERENCE_ORIGINAL, /* the user's text, with its pragmas unless the request is deterministic */
    REFERENCE_IMPORTED, /* regions printed from their trees, with no pass applied: it must give the original's bits */
    REFERENCE_PRECISE,  /* regions computed in double for float, and in long double for double */
} Reference;

/* Text with the variants' interface. It reads `program`, `arguments` and `deterministic`. Never NULL. */
const char *generate_reference(Arena *arena, const VariantRequest *request, Reference reference);

/* What --without and --only can name. */
StringList pass_names(Arena *arena);
StringList specializer_names(Arena *arena);

#endif
