/* Folders are resolved before they are compared, since ".." climbs out of where a symbolic link leads. */
#include "autotune/record/path.h"

#include "ast/text.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *spelling;
    bool searched; /* the compiler also looks for it on the include path */
} PathFlag;

/* Each takes its path in the same word or the next. */
static const PathFlag path_flags[] = {
    {"-I", false},          {"-L", false},          {"-isystem", false},   {"-iquote", false},
    {"-idirafter", false},  {"-isysroot", false},   {"--sysroot=", false}, {"--sysroot", false},
    {"-Wl,-rpath,", false}, {"-Wl,-rpath=", false}, {"-include", true},    {"-imacros", true},
};

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(Arena *arena, const char *path)
{
    size_t length = (size_t)(path_name(path) - path);
    return length == 0 ? "." : length == 1 ? "/" : arena_string(arena, path, length - 1);
}

const char *path_joined(Arena *arena, const char *folder, const char *path)
{
    return path[0] == '/' ? path : arena_format(arena, "%s/%s", strcmp(folder, "/") != 0 ? folder : "", path);
}

const char *path_resolved(Arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return arena_string(arena, resolved, strlen(resolved));
    if (errno == ENOMEM)
        arena_give_up(arena);
    const char *folder = path_folder(arena, path);
    return strcmp(folder, path) != 0 ? path_joined(arena, path_resolved(arena, folder), path_name(path)) : path;
}

static StringList components(Arena *arena, const char *path)
{
    StringList list = {0};
    while (*(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/");
        if (length != 1 || path[0] != '.')
            PUSH(arena, list, arena_string(arena, path, length));
        path += length;
    }
    return list;
}

const char *path_rebased(Arena *arena, const char *path, const char *from, const char *to)
{
    /* The last name is kept as it is: a compiler looks for headers beside a link, not beside what it leads to. */
    const char *whole = path_joined(arena, from, path), *name = path_name(whole);
    whole = strcmp(name, "..") != 0 ? path_joined(arena, path_resolved(arena, path_folder(arena, whole)), name)
                                    : path_resolved(arena, whole);
    StringList goal = components(arena, whole), start = components(arena, path_resolved(arena, to));

    int shared = 0;
    while (shared < goal.count && shared < start.count && !strcmp(goal.items[shared], start.items[shared]))
        shared++;
    Text way = {.arena = arena};
    for (int level = shared; level < start.count; level++)
        text_add(&way, "../");
    for (int level = shared; level < goal.count; level++)
        text_add(&way, "%s/", goal.items[level]);
    return way.length ? arena_string(arena, way.data, way.length - 1) : ".";
}

static const PathFlag *find_path_flag(const char *word)
{
    for (int index = 0; index < COUNT_OF(path_flags); index++)
        if (!strncmp(word, path_flags[index].spelling, strlen(path_flags[index].spelling)))
            return &path_flags[index];
    return NULL;
}

static const char *operand_rebased(Arena *arena, const PathFlag *flag, const char *path, const char *from,
                                   const char *to)
{
    bool is_no_path = path[0] == '$' || (flag->searched && access(path_joined(arena, from, path), F_OK));
    return is_no_path ? path : path_rebased(arena, path, from, to);
}

StringList flags_rebased(Arena *arena, StringList flags, const char *from, const char *to)
{
    StringList rebased = {0};
    const PathFlag *waiting = NULL;
    FOR_EACH (item, flags) {
        const char *word = *item;
        const PathFlag *flag = waiting ? NULL : find_path_flag(word);
        const char *operand = flag ? word + strlen(flag->spelling) : "";
        if (waiting)
            word = operand_rebased(arena, waiting, word, from, to);
        else if (flag && *operand)
            word = arena_format(arena, "%s%s", flag->spelling, operand_rebased(arena, flag, operand, from, to));
        else if (word[0] == '/')
            word = path_rebased(arena, word, from, to);
        waiting = *operand ? NULL : flag;
        PUSH(arena, rebased, word);
    }
    return rebased;
}
