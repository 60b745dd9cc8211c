/* A system header may be another library's, so the C library itself is asked. It also exports names such as `error`
 * and `index`, which a program may use for its own. So one that is declared by hand must have its usual type too. */
#include "ast/import/c_library.h"

#include "ast/import/flags.h"
#include "ast/import/layout.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

static const char USUAL_HEADERS[] = "#define _GNU_SOURCE\n#include <complex.h>\n#include <ctype.h>\n#include <fenv.h>\n"
                                    "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
                                    "#include <time.h>\n#include <unistd.h>\nvoid whet_nothing(void) {}\n";

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool is_known_to_compiler(const char *name)
{
    static const char *const PREFIXES[] = {"__builtin_", "__sync_", "__atomic_", "__c11_",
                                           "__tg_",      "_mm_",    "__rdtsc",   "omp_"};
    for (int i = 0; i < COUNT_OF(PREFIXES); i++)
        if (starts_with(name, PREFIXES[i]))
            return true;
    return false;
}

/* libm depends on libc, so both are searched. A few functions are only in the part of libc that is linked in. */
static bool is_exported(const char *name)
{
    void *handle = dlopen(LIBM_SO, RTLD_LAZY);
    bool found = handle && dlsym(handle, name);
    if (handle)
        dlclose(handle);
    return found || find_word("alloca atexit at_quick_exit pthread_atfork", name);
}

/* As in "abs: int (int)". It stops after the parenthesis where the parameters are not given. */
static const char *describe(Arena *arena, CXCursor declaration)
{
    CXType type = cursor_type(declaration);
    char *text = arena_format(arena, "%s: %s;", cursor_name(arena, declaration),
                              take_string(arena, clang_getTypeSpelling(type)));
    char *attribute = strstr(text, " __attribute__"), *parameters = strstr(text, "()");
    if (attribute)
        *attribute = '\0';
    if (parameters && type.kind == CXType_FunctionNoProto)
        parameters[1] = '\0';
    else if (type.kind == CXType_FunctionProto && !attribute)
        text[strlen(text) - 1] = '\0';
    return text;
}

static void read_usual_headers(CLibrary *library)
{
    Unit unit;
    ImportRequest request = {.path = FALLBACK_HEADERS "/usual.c"};
    if (!unit_open_text(library->arena, &request, USUAL_HEADERS, &unit))
        FOR_EACH (cursor, unit.declarations)
            if (cursor->kind == CXCursor_FunctionDecl || cursor->kind == CXCursor_VarDecl)
                PUSH(library->arena, library->standard, describe(library->arena, *cursor));
    unit_close(&unit);
}

bool c_library_has(CLibrary *library, CXCursor declaration)
{
    const char *name = cursor_name(library->arena, declaration);
    if (declaration.kind == CXCursor_FunctionDecl && is_known_to_compiler(name))
        return true;
    if (cursor_is_in_system_header(declaration) || cursor_is_in_system_header(clang_getCanonicalCursor(declaration)))
        return is_exported(name) ||
               (starts_with(name, "__") && clang_getCursorLinkage(declaration) == CXLinkage_External);
    if (!is_exported(name))
        return false;
    if (library->standard.count == 0)
        read_usual_headers(library);
    const char *description = describe(library->arena, declaration);
    FOR_EACH (standard, library->standard)
        if (starts_with(*standard, description))
            return true;
    return false;
}
