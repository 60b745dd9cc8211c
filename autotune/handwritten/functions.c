/* A C function gets its arguments through untyped pointers, so a problem that describes them wrongly would only show
 * as nonsense. Its declaration is therefore read first. */
#include "autotune/handwritten/parts.h"

#include "ast/import/import.h"

#include <string.h>

static StringList reading_flags(Arena *arena, const Configuration *configuration, StringList folders)
{
    static const char *const BEARING[] = {"-D", "-U", "-std=", "-march=", "-mavx", "-msse", "-mfma"};
    StringList flags = {0};
    FOR_EACH (define, configuration->defines)
        PUSH(arena, flags, arena_format(arena, "-D%s=%s", define->name, define->value));
    FOR_EACH (folder, folders)
        PUSH(arena, flags, arena_format(arena, "-I%s", *folder));
    FOR_EACH (option, configuration->options)
        for (int index = 0; index < COUNT_OF(BEARING); index++)
            if (!strncmp(*option, BEARING[index], strlen(BEARING[index])))
                PUSH(arena, flags, *option);
    return flags;
}

/* A number is converted as in any call, unless that would lose a fraction. */
static bool takes(const Parameter *declared, const Parameter *given)
{
    if (given->kind == PARAMETER_SCALAR)
        return declared->kind == PARAMETER_SCALAR &&
               (scalar_is_float(declared->scalar) || !scalar_is_float(given->scalar));
    if (declared->kind == PARAMETER_SCALAR || declared->own_elements || declared->is_function)
        return false;
    return !declared->is_number || (declared->element_bytes == given->element_bytes &&
                                    scalar_is_float(declared->scalar) == scalar_is_float(given->scalar));
}

const char *function_read(Arena *arena, const Program *program, const char *path, const char *name,
                          const Configuration *configuration, StringList folders, const Program **function)
{
    const char *error = NULL;
    ImportRequest request = {path, name, .flags = reading_flags(arena, configuration, folders)};
    const Program *read = *function = import_program(arena, &request, &error);
    if (!read)
        return error;
    if (read->name_clash)
        return read->name_clash;
    if (read->declared_count != program->declared_count)
        return arena_format(arena, "%s:%d:%d: `%s` takes %d argument%s, and %s gives it %d", path, read->location.line,
                            read->location.column, read->name, read->declared_count,
                            read->declared_count == 1 ? "" : "s", program->path, program->declared_count);
    for (int index = 0; index < read->declared_count; index++) {
        const Parameter *declared = &read->parameters.items[index], *given = &program->parameters.items[index];
        if (!takes(declared, given))
            return arena_format(arena, "%s:%d:%d: `%s` is `%s`, and %s gives it `%s`, which is `%s`", path,
                                declared->location.line, declared->location.column, declared->name, declared->type,
                                program->path, given->name, given->type);
    }
    return NULL;
}
