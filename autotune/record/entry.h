/* The result of tuning one function on one device at one set of sizes. docs/config.md describes its JSON. */
#ifndef WHET_AUTOTUNE_RECORD_ENTRY_H
#define WHET_AUTOTUNE_RECORD_ENTRY_H

#include "autotune/record/account.h"
#include "autotune/record/configuration.h"
#include "autotune/record/goal.h"
#include "autotune/record/invocation.h"
#include "autotune/record/json.h"
#include "autotune/record/limit.h"
#include "autotune/record/loading.h"
#include "autotune/record/origins.h"
#include "autotune/record/speedup.h"

#include <stdbool.h>

/* The version of whet/variant.h that this whet writes. */
enum { VARIANT_INTERFACE = 1 };

typedef struct {
    const char *name;
    long value;
} Size;

typedef struct {
    const char *name, *type;
    const char *value;  /* a scalar's, in tuning; NULL for an array */
    const char *extent; /* an array's --extent; or NULL */
    long elements;      /* an array's length, in tuning */
} EntryParameter;

typedef struct {
    const char *pass, *description;
    const char *specializer, *claim; /* as in a Step */
    const char *command;             /* its line in a script; NULL if it has none */
} EntryPass;

/* Paths are from the working folder here, and from the config's folder in JSON. */
typedef struct {
    const char *function, *source;
    int line;      /* of the function's name; 0 if it was not recorded */
    long sequence; /* higher for later runs; config_add() sets it */
    LIST(Size) sizes;
    struct {
        const char *kind, *name; /* the kind is "cpu", "opencl" or "mixed" */
        const char *driver, *instructions;
        long threads;
    } device;

    const char *math, *data;
    double tolerance;
    bool deterministic;
    Goal goal;

    const char *hash; /* from written_hash() */
    const char *compiler, *whet;
    const char *cc; /* the compiler's command; NULL if it was not recorded */
    StringList flags, links;

    const char *returns;
    LIST(EntryParameter) parameters;
    const Invocation *invocation; /* NULL if it was not recorded */

    bool original_won;
    double seconds, error;
    struct {
        double seconds, error;
        bool lower_bound;
        double joules;
    } original;
    double joules;                    /* of one call, under --objective energy; or 0 */
    SpeedupInterval speedup_interval; /* of a variant over the original */
    SpeedupInterval energy_interval;  /* the same for their energies */
    double busy;                      /* the processors that other programs took, if that disturbed the times; or 0 */
    Limit limit;

    AnswerList choices;
    LIST(EntryPass) passes;
    PluginOriginList specializers; /* the loaded ones that took any of those steps */
    LIST(EntryNote) notes;   /* in brief, for readers that know no `loops`: with a line, a column and a message only */
    LIST(EntryNote) remarks; /* on the function as a whole */
    LIST(EntryLoop) loops;
    bool lacks_loops; /* they were not recorded */
    long interface;
    const char *text;
    const Loading *loading; /* NULL if it was not recorded */

    const Configuration *problem; /* where `source` is a problem, the winning configuration; otherwise NULL */
} Entry;

typedef LIST(Entry) EntryList;

/* `folder` is the config's. The caller owns the result. */
json_t *entry_to_json(Arena *arena, const Entry *entry, const char *folder);

/* On failure `*error` names the member and what it should be. */
bool entry_from_json(Arena *arena, json_t *object, const char *folder, Entry *entry, const char **error);

/* As flags_rebased(), for --link, which takes files as well as flags. */
StringList links_rebased(Arena *arena, StringList links, const char *from, const char *to);

bool entry_same_function(Arena *arena, const Entry *a, const Entry *b);
bool entry_same_sizes(const Entry *a, const Entry *b);
bool entry_same_flags(const Entry *a, const Entry *b);

/* Whether `a`'s winner is known to be faster than `b`'s; or, if both were tuned for energy, to need less. An original
 * is not faster than itself, nor if it was stopped. */
bool entry_is_faster(const Entry *a, const Entry *b);

/* Whether one can stand in for the other, and their times compare: the same code, flags, sizes and settings. */
bool entry_same_terms(const Entry *a, const Entry *b);

#endif
