/* Chooses libclang's arguments. The user's flags are meant for their own compiler, so only those on a list pass: the
 * rest may be unknown to clang, write files, or turn warnings into errors. */
#include "ast/import/flags.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

/* Each takes a value, joined to it or as the next flag. */
static const char *const with_value[] = {"-D",         "-U",       "-I",       "-isystem",  "-iquote",
                                         "-idirafter", "-include", "-imacros", "-isysroot", "--sysroot"};

static const char *const meaningful[] = {"-std=",
                                         "--std=",
                                         "-ansi",
                                         "-O",
                                         "-pthread",
                                         "-nostdinc",
                                         "-Wp,-D",
                                         "-Wp,-U",
                                         "-fsigned-char",
                                         "-funsigned-char",
                                         "-fno-signed-char",
                                         "-fno-unsigned-char",
                                         "-fshort-enums",
                                         "-fshort-wchar",
                                         "-fpack-struct",
                                         "-fms-extensions",
                                         "-fgnu89-inline",
                                         "-ffast-math",
                                         "-fno-fast-math",
                                         "-ffreestanding"};

/* What gcc only warns about, clang must not refuse. */
static const char *const always[] = {"-xc",
                                     "-w",
                                     "-Wno-implicit-function-declaration",
                                     "-Wno-implicit-int",
                                     "-Wno-int-conversion",
                                     "-Wno-incompatible-function-pointer-types",
                                     "-Wno-return-type",
                                     "-fbracket-depth=1000",
                                     "-ferror-limit=10"};

static const char *find_prefix(const char *flag, const char *const *prefixes, int count)
{
    for (int i = 0; i < count; i++)
        if (strncmp(flag, prefixes[i], strlen(prefixes[i])) == 0)
            return prefixes[i];
    return NULL;
}

/* The option's value is in `flags[*at]` or in the next flag, which `*at` then moves to. */
static bool skip_option(StringList flags, int *at, const char *const *options, int count)
{
    const char *option = find_prefix(flags.items[*at], options, count);
    if (option && strcmp(option, flags.items[*at]) == 0)
        ++*at;
    return option != NULL;
}

StringList without_user_headers(Arena *arena, StringList flags)
{
    static const char *const options[] = {"-I", "-iquote", "-include", "-imacros"};
    StringList kept = {0};
    for (int i = 0; i < flags.count; i++)
        if (!skip_option(flags, &i, options, COUNT_OF(options)))
            PUSH(arena, kept, flags.items[i]);
    return kept;
}

/* libclang cannot find <stddef.h> and its like on its own. */
static const char *builtin_headers(Arena *arena)
{
    const char *folder = getenv("WHET_CLANG_HEADERS");
    if (folder && *folder)
        return folder;
    glob_t found = {0};
    bool exists = glob(WHET_LLVM "/lib/clang/*/include", 0, NULL, &found) == 0;
    folder = exists ? arena_format(arena, "%s", found.gl_pathv[0]) : NULL;
    globfree(&found);
    return folder;
}

/* A flag that clang must hear in other words, or NULL. */
static const char *translate(const char *flag)
{
    /* With -fopenmp itself, libclang would hide the loops under the pragmas. */
    if (strcmp(flag, "-fopenmp") == 0 || strncmp(flag, "-fopenmp=", strlen("-fopenmp=")) == 0)
        return "-D_OPENMP=201511";
    return strcmp(flag, "-fsingle-precision-constant") == 0 ? "-cl-single-precision-constant" : NULL;
}

StringList parser_arguments(Arena *arena, StringList flags, bool with_machine_flags)
{
    StringList arguments = {0};
    PUSH(arena, arguments, "-D__FILE__=\"\""); /* the hash must not depend on where the file is */
    for (int i = 0; i < COUNT_OF(always); i++)
        PUSH(arena, arguments, always[i]);

    for (int i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i], *option = find_prefix(flag, with_value, COUNT_OF(with_value));
        bool is_machine_flag = strncmp(flag, "-m", 2) == 0 && strcmp(flag, "-mllvm") != 0;
        if (option && strcmp(option, flag) == 0) {
            if (++i < flags.count) {
                PUSH(arena, arguments, flag);
                PUSH(arena, arguments, flags.items[i]);
            }
        } else if (option || find_prefix(flag, meaningful, COUNT_OF(meaningful)) ||
                   (is_machine_flag && with_machine_flags)) {
            PUSH(arena, arguments, flag);
        } else if (translate(flag)) {
            PUSH(arena, arguments, "-Xclang");
            PUSH(arena, arguments, translate(flag));
        }
    }

    const char *headers = builtin_headers(arena);
    if (headers)
        PUSH(arena, arguments, arena_format(arena, "-isystem%s", headers));
    PUSH(arena, arguments, "-idirafter" FALLBACK_HEADERS);
    return arguments;
}
