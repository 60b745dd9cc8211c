/* How an entry, or the original that it holds, becomes a shared object: one C file, and the flags for each target. */
#ifndef WHET_AUTOTUNE_RUNTIME_RECIPE_H
#define WHET_AUTOTUNE_RUNTIME_RECIPE_H

#include "autotune/record/entry.h"
#include "autotune/runtime/processor.h"

#include <whet/variant.h>

typedef struct {
    const Entry *entry; /* with a `loading` that has no obstacle */
    bool original;
    const char *working; /* the folder that its paths start from */
} Recipe;

/* The first has the flags as they were in tuning. The others leave out those that widen the instructions, and all but
 * the last then have their own -march. They stand in the order in which a loader prefers them. */
typedef enum { TARGET_TUNED, TARGET_V4, TARGET_V3, TARGET_V2, TARGET_BASELINE, TARGET_COUNT } Target;

/* "tuned", "x86-64-v4", "baseline" */
const char *target_name(Target target);

/* The two symbols that each object exports. Bundles hold such objects, so their layout is fixed for good. */
#define NEEDS_SYMBOL "whet_needs_1"
#define EXPORTS_SYMBOL "whet_exports_1"

typedef struct {
    int (*prepare)(whet_context_1 *context);
    void (*run)(whet_context_1 *context, void *const *arguments, void *result);
    void (*release)(whet_context_1 *context);
    void (*find_imports)(void **addresses); /* as the code sees them */
    const char *arrays;                     /* WHET_HOSTED_ARRAYS_1, or NULL */
    long enqueues;                          /* whether it has WHET_HOSTED_ENQUEUES_1 */
} Exports;

bool recipe_uses_opencl(Recipe recipe);

/* Whether the code means the same with that target's flags, built on that processor. */
bool recipe_allows(Recipe recipe, Target target, const Processor *builder);

/* The user's text, with the variant or the original in its place. */
const char *recipe_text(Arena *arena, Recipe recipe);

/* The same, with all that libwhet adds. */
const char *recipe_unit(Arena *arena, Recipe recipe);

/* The words of a compiler's command, less the flags that the target leaves out. */
StringList recipe_command(Arena *arena, const char *compiler, Target target);

/* Those that go before the file's name. */
StringList recipe_flags(Arena *arena, Recipe recipe, Target target);

/* The object's name in a bundle. It follows from the entry alone, and must never change. */
const char *recipe_file_name(Arena *arena, Recipe recipe, Target target);

#endif
