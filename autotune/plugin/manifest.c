#include "autotune/plugin/manifest.h"

#include "autotune/record/digest.h"
#include "autotune/runtime/dynamic_symbols.h"

#include <whet/specializer.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define HOW_TO_BUILD "cc -shared -fPIC FILE.c $(pkg-config --cflags --libs whet-specializer) -o FILE.so"

typedef struct {
    const char *name;
    int line;
} Definition;

typedef LIST(Definition) DefinitionList;

static DefinitionList defined_after(Arena *arena, Image image, const char *prefix)
{
    DefinitionList definitions = {0};
    const char *name = NULL;
    const Elf64_Sym *symbol = NULL;
    for (size_t index = 0; (symbol = dynamic_symbol_at(image, index, &name)); index++)
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT &&
            !strncmp(name, prefix, strlen(prefix)))
            PUSH(arena, definitions, (Definition){name + strlen(prefix), 0});
    return definitions;
}

static int by_line_and_name(const void *a, const void *b)
{
    const Definition *first = a, *second = b;
    return first->line != second->line ? (first->line < second->line ? -1 : 1) : strcmp(first->name, second->name);
}

static StringList names_in_order(Arena *arena, DefinitionList definitions)
{
    if (definitions.count)
        qsort(definitions.items, (size_t)definitions.count, sizeof(Definition), by_line_and_name);
    StringList names = {0};
    FOR_EACH (definition, definitions)
        PUSH(arena, names, definition->name);
    return names;
}

/* Also gives the definition its line. */
static const char *check_abi(Arena *arena, Image image, Definition *definition)
{
    int mark[2];
    const Elf64_Sym *symbol = dynamic_symbol(image, arena_format(arena, "whet_abi_of_%s", definition->name));
    const char *bytes = symbol ? symbol_contents(image, symbol, sizeof mark) : NULL;
    if (!bytes)
        return arena_format(arena,
                            "`%s` has no ABI version; define it with WHET_SPECIALIZER, and build it with this whet's "
                            "headers:\n    " HOW_TO_BUILD,
                            definition->name);
    memcpy(mark, bytes, sizeof mark);
    definition->line = mark[1];
    return mark[0] == WHET_SPECIALIZER_ABI
               ? NULL
               : arena_format(arena,
                              "it was built for version %d of the specializers' ABI, and this whet has version %d; "
                              "build it again with this whet's headers:\n    " HOW_TO_BUILD,
                              mark[0], WHET_SPECIALIZER_ABI);
}

const char *manifest_read(Arena *arena, const char *path, Manifest *manifest)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return "it is not a file";
    Image image;
    if (!image_read(arena, open(path, O_RDONLY | O_CLOEXEC), &image))
        return strerror(errno);
    const char *name = NULL;
    if (!dynamic_symbol_at(image, 0, &name))
        return "it is not a shared object, or not a whole one; build one with\n    " HOW_TO_BUILD;

    DefinitionList specializers = defined_after(arena, image, SPECIALIZER_PREFIX);
    if (!specializers.count)
        return "it exports no specializer; define one with WHET_SPECIALIZER, from <whet/specializer.h>";
    FOR_EACH (definition, specializers) {
        const char *error = check_abi(arena, image, definition);
        if (error)
            return error;
    }
    *manifest = (Manifest){digest_of(arena, image.bytes, image.length), names_in_order(arena, specializers),
                           names_in_order(arena, defined_after(arena, image, EXAMPLE_PREFIX))};
    return NULL;
}
