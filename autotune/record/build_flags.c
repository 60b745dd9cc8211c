/* A build's command also names its inputs and outputs, and asks for warnings, instruments and plugins, none of which
 * belongs in a trial. So flags are taken by family. An unknown -f flag is kept, since it may change the meaning. */
#include "autotune/record/build_flags.h"

#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

enum { MAX_RESPONSE_FILES = 32 };

/* Each of these is a list of patterns for fnmatch(). */
static const char *const WITH_VALUE[] = {"-D",         "-U",       "-I",       "-isystem",  "-iquote",
                                         "-idirafter", "-include", "-imacros", "-isysroot", "--sysroot"};

static const char *const KEPT[] = {"-[DUIOfm]*", "-isystem*",  "-iquote*",   "-idirafter*", "-include*",
                                   "-imacros*",  "-isysroot*", "--sysroot*", "-std=*",      "--std=*",
                                   "-ansi",      "-pthread",   "-nostdinc",  "-Wp,-[DU]*"};

static const char *const DROPPED_WITH_VALUE[] = {"-o", "-M[FTQJ]", "-mllvm", "-include-pch", "-Xlinker", "-Xassembler"};

/* Timing a debugging build's code would say nothing of production's. */
static const char *const DROPPED[] = {
    "-O[0g]",         "-f*plugin*",        "-f*profile*",    "-f*coverage*",      "-f*sanitize*",  "-f*lto*",
    "-f*diagnostic*", "-f*prefix-map*",    "-f*instrument*", "-f*[pP][iI][cCeE]", "-fvisibility*", "-fdump*",
    "-fopt-info*",    "-fsave-*",          "-fstack-usage",  "-ftime-*",          "-fsyntax-only", "-fanalyzer*",
    "-fuse-ld*",      "-fcallgraph-info*", "-ferror-limit*", "-fdebug-*",         "-f*pch-*"};

#define IS_AMONG(word, patterns) matches_any(word, patterns, COUNT_OF(patterns))

static bool matches_any(const char *word, const char *const *patterns, int count)
{
    for (int index = 0; index < count; index++)
        if (fnmatch(patterns[index], word, 0) == 0)
            return true;
    return false;
}

const char *split_words(Arena *arena, const char *command, StringList *words)
{
    for (const char *at = command; *(at += strspn(at, " \t\n\r\f\v"));) {
        Text word = {.arena = arena};
        char quote = 0;
        for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
            if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
                text_add_raw(&word, ++at, 1);
            else if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? 0 : *at);
            else
                text_add_raw(&word, at, 1);
        }
        if (quote)
            return arena_format(arena, "a %c is never closed", quote);
        PUSH(arena, *words, text_string(&word));
    }
    return NULL;
}

/* Puts the words of each @FILE in its place. Those after -Xclang and -Xpreprocessor count as if they stood alone. */
static const char *expand(Arena *arena, StringList words, const char *folder, int *files, StringList *plain)
{
    FOR_EACH (word, words) {
        if (**word != '@') {
            if (strcmp(*word, "-Xclang") != 0 && strcmp(*word, "-Xpreprocessor") != 0)
                PUSH(arena, *plain, *word);
            continue;
        }
        Text contents = {.arena = arena};
        StringList inner = {0};
        if (++*files > MAX_RESPONSE_FILES)
            return arena_format(arena, "it reads more than %d files such as %s", MAX_RESPONSE_FILES, *word);
        if (!file_read(path_joined(arena, folder, *word + 1), &contents))
            return arena_format(arena, "cannot read %s: %s", *word, strerror(errno));
        const char *problem = split_words(arena, text_string(&contents), &inner);
        if (problem || (problem = expand(arena, inner, folder, files, plain)))
            return problem;
    }
    return NULL;
}

const char *pick_build_flags(Arena *arena, StringList words, const char *folder, StringList *flags)
{
    StringList plain = {0}, kept = {0};
    const char *problem = expand(arena, words, folder, &(int){0}, &plain);
    for (int index = 0; index < plain.count && !problem; index++) {
        const char *word = plain.items[index];
        if (IS_AMONG(word, DROPPED_WITH_VALUE))
            index++;
        else if (IS_AMONG(word, KEPT) && !IS_AMONG(word, DROPPED))
            PUSH(arena, kept, word);
        if (IS_AMONG(word, WITH_VALUE) && ++index < plain.count)
            PUSH(arena, kept, plain.items[index]);
    }
    *flags = flags_rebased(arena, kept, folder, ".");
    return problem;
}
