#include "autotune/specialize/table.h"

#include <string.h>

#define EACH_SPECIALIZER(X)                                                                                            \
    X(factorization)                                                                                                   \
    X(locality)                                                                                                        \
    X(merging)                                                                                                         \
    X(arrangement)                                                                                                     \
    X(unrolling)                                                                                                       \
    X(untangling)                                                                                                      \
    X(algebra)                                                                                                         \
    X(borders)                                                                                                         \
    X(pipeline)                                                                                                        \
    X(tiling)                                                                                                          \
    X(mirroring)                                                                                                       \
    X(tasks)                                                                                                           \
    X(contraction)                                                                                                     \
    X(scan)                                                                                                            \
    X(histogram)                                                                                                       \
    X(sparse)                                                                                                          \
    X(stencil)                                                                                                         \
    X(wavefront)                                                                                                       \
    X(waves)                                                                                                           \
    X(window)                                                                                                          \
    X(transposition)                                                                                                   \
    X(elementwise)                                                                                                     \
    X(reduction)                                                                                                       \
    X(device_contraction)                                                                                              \
    X(device_scan)                                                                                                     \
    X(device_histogram)                                                                                                \
    X(device_transposition)                                                                                            \
    X(device_elementwise)                                                                                              \
    X(device_reduction)

#define DECLARE(name) extern const whet_specializer whet_specializer_##name;
#define ADDRESS(name) &whet_specializer_##name,

EACH_SPECIALIZER(DECLARE)

const whet_specializer *const SPECIALIZERS[] = {EACH_SPECIALIZER(ADDRESS) NULL};

StringList specializer_names(Arena *arena)
{
    StringList names = {0};
    for (const whet_specializer *const *specializer = SPECIALIZERS; *specializer; specializer++)
        PUSH(arena, names, (*specializer)->name);
    return names;
}

StringList all_specializer_names(Arena *arena, SpecializerList loaded)
{
    StringList names = specializer_names(arena);
    FOR_EACH (specializer, loaded)
        PUSH(arena, names, (*specializer)->name);
    return names;
}

bool names_contain(StringList names, const char *name)
{
    FOR_EACH (other, names)
        if (!strcmp(*other, name))
            return true;
    return false;
}

bool specializer_is_allowed(StringList only, StringList without, const char *name)
{
    return (!only.count || names_contain(only, name)) && !names_contain(without, name);
}
