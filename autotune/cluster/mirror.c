/* The mirror has no symbolic links, so ".." is taken by its spelling, and each folder on the way there is made. */
#include "autotune/cluster/mirror.h"

#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *make_root(Arena *arena, Mirror *mirror)
{
    if (mirror->root)
        return NULL;
    /* A relative TMPDIR would mean another place once this process has moved. */
    const char *temporary = getenv("TMPDIR");
    if (temporary && *temporary)
        setenv("TMPDIR", path_resolved(arena, temporary), true);
    const char *problem = folder_make(arena, &mirror->folder);
    mirror->root = mirror->folder.path;
    return problem;
}

/* Returns the copy of an absolute folder. A failure shows when that is used. */
static const char *make_folders(Arena *arena, const Mirror *mirror, const char *folder)
{
    const char *made = mirror->root;
    for (char *rest = arena_format(arena, "%s", folder), *name; (name = strsep(&rest, "/"));) {
        if (!strcmp(name, "..")) {
            made = strcmp(made, mirror->root) != 0 ? path_folder(arena, made) : made;
        } else if (*name && strcmp(name, ".") != 0) {
            made = arena_format(arena, "%s/%s", made, name);
            mkdir(made, S_IRWXU);
        }
    }
    return made;
}

const char *mirror_write(Arena *arena, Mirror *mirror, const char *working_folder, const char *path, long offset,
                         const Text *bytes)
{
    const char *problem = make_root(arena, mirror);
    if (problem)
        return problem;
    const char *whole = *path == '/' ? path : arena_format(arena, "%s/%s", working_folder, path);
    const char *copy =
        arena_format(arena, "%s/%s", make_folders(arena, mirror, path_folder(arena, whole)), path_name(whole));
    int descriptor = open(copy, O_WRONLY | O_CREAT | O_CLOEXEC | (offset ? O_APPEND : O_TRUNC), S_IRUSR | S_IWUSR);
    if (descriptor < 0 || !write_fully(descriptor, bytes->data, bytes->length))
        problem = arena_format(arena, "cannot write %s: %s", copy, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return problem;
}

const char *mirror_enter(Arena *arena, Mirror *mirror, const char *working_folder)
{
    const char *problem = make_root(arena, mirror);
    const char *copy = problem ? NULL : make_folders(arena, mirror, working_folder);
    return copy && chdir(copy) != 0 ? arena_format(arena, "cannot enter %s: %s", copy, strerror(errno)) : problem;
}

static bool comes_before_a_path(const char *word, size_t length)
{
    static const char *const flags[] = {"-I", "-L", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"};
    for (int index = 0; index < COUNT_OF(flags); index++)
        if (length == strlen(flags[index]) && !strncmp(word, flags[index], length))
            return true;
    return !length || (strchr("=,", word[length - 1]) && strncmp(word, "-D", 2) != 0);
}

const char *mirror_word(Arena *arena, const Mirror *mirror, const char *word)
{
    const char *path = strchr(word, '/');
    if (!mirror->root || !path || !comes_before_a_path(word, (size_t)(path - word)) ||
        access(arena_format(arena, "%s%s", mirror->root, path), F_OK) != 0)
        return word;
    return arena_format(arena, "%.*s%s%s", (int)(path - word), word, mirror->root, path);
}

void mirror_remove(Mirror *mirror)
{
    folder_remove(&mirror->folder);
    mirror->root = NULL;
}
