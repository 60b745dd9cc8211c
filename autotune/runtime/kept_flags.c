/* The user's headers are in the entry's text, and whatever it would link to is bound, so of the flags from tuning only
 * those are kept that bear on the code. */
#include "autotune/runtime/kept_flags.h"

#include "autotune/record/path.h"

#include <string.h>

#define PREPROCESSOR "-Wp,"

/* Each takes a value, joined to it or as the next word. The second name is the one that is passed on. */
static const char *const WITH_VALUE[][2] = {
    {"-D", "-D"},       {"-U", "-U"},           {"--define-macro", "-D"}, {"--undefine-macro", "-U"},
    {"--std", "-std="}, {"--param", "--param="}};
static const char *const KEPT[] = {"-std=", "-ansi",    "--ansi",     "-O",          "-m",
                                   "-f",    "-pthread", "-trigraphs", "--trigraphs", "--target="};
static const char *const KEPT_WITH_NEXT[] = {"-mllvm", "-Xclang", "-Xpreprocessor", "-target"};
static const char *const SYSTEM_FOLDERS[] = {"-isystem", "-idirafter", "-isysroot", "--sysroot=", "--sysroot"};

void push_pieces(Arena *arena, StringList *words, const char *text, const char *separators)
{
    for (; *(text += strspn(text, separators)); text += strcspn(text, separators))
        PUSH(arena, *words, arena_string(arena, text, strcspn(text, separators)));
}

static bool begins(const char *word, const char *start)
{
    return !strncmp(word, start, strlen(start));
}

/* The one of `starts` that the word begins with, or NULL. */
static const char *start_of(const char *word, const char *const *starts, int count)
{
    for (int index = 0; index < count; index++)
        if (begins(word, starts[index]))
            return starts[index];
    return NULL;
}

/* The flag at `*index` and its value as one word, if it is among WITH_VALUE; or else NULL. */
static const char *joined(Arena *arena, StringList words, int *index)
{
    for (int known = 0; known < COUNT_OF(WITH_VALUE); known++) {
        if (!begins(words.items[*index], WITH_VALUE[known][0]))
            continue;
        const char *value = words.items[*index] + strlen(WITH_VALUE[known][0]);
        if (!*value && *index + 1 < words.count)
            value = words.items[++*index];
        return arena_format(arena, "%s%s", WITH_VALUE[known][1], value + (*value == '='));
    }
    return NULL;
}

/* Its other parts may name files to write. */
static void keep_macros(Arena *arena, const char *list, StringList *flags)
{
    StringList parts = {0};
    push_pieces(arena, &parts, list, ",");
    for (int index = 0; index < parts.count; index++) {
        const char *part = joined(arena, parts, &index);
        if (part)
            PUSH(arena, *flags, arena_format(arena, PREPROCESSOR "%s", part));
    }
}

StringList kept_flags(Arena *arena, StringList given, const char *working)
{
    StringList flags = {0};
    for (int index = 0; index < given.count; index++) {
        const char *word = given.items[index], *next = index + 1 < given.count ? given.items[index + 1] : "";
        const char *pair = start_of(word, KEPT_WITH_NEXT, COUNT_OF(KEPT_WITH_NEXT));
        const char *folder = start_of(word, SYSTEM_FOLDERS, COUNT_OF(SYSTEM_FOLDERS));
        const char *with_value = joined(arena, given, &index);
        if (pair && !strcmp(word, pair)) {
            PUSH(arena, flags, word);
            PUSH(arena, flags, next);
            index++;
        } else if (folder && working) {
            PUSH(arena, flags, strcmp(folder, "--sysroot=") ? folder : "--sysroot");
            PUSH(arena, flags, path_joined(arena, working, word[strlen(folder)] ? word + strlen(folder) : next));
        } else if (with_value || start_of(word, KEPT, COUNT_OF(KEPT))) {
            PUSH(arena, flags, with_value ? with_value : word);
        } else if (begins(word, PREPROCESSOR)) {
            keep_macros(arena, word + strlen(PREPROCESSOR), &flags);
        } else if (!strcmp(word, "-Xlinker") || !strcmp(word, "-Xassembler")) {
            index++;
        }
    }
    return flags;
}

StringList macros_of_flags(Arena *arena, StringList kept)
{
    StringList names = {0};
    FOR_EACH (flag, kept) {
        const char *word = *flag + (begins(*flag, PREPROCESSOR) ? strlen(PREPROCESSOR) : 0);
        if (begins(word, "-D") && word[2])
            PUSH(arena, names, arena_string(arena, word + 2, strcspn(word + 2, "=( ")));
    }
    return names;
}
