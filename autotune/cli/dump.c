/* --dump: the winner's tree after each step, in files that sort in the order of the steps. */
#include "autotune/cli/results.h"
#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Opens every file of a dump. Only files that start with it are ever removed. */
#define MARK "/* whet, step "

bool dump_can_write(Arena *arena, const char *folder, const char **error)
{
    const char *existing = path_resolved(arena, folder);
    struct stat status = {0};
    while (stat(existing, &status) && strcmp(existing, path_folder(arena, existing)) != 0)
        existing = path_folder(arena, existing);
    if (S_ISDIR(status.st_mode) && !access(existing, W_OK | X_OK))
        return true;
    *error = arena_format(arena, "--dump %s: cannot write there: %s", folder,
                          strerror(S_ISDIR(status.st_mode) ? errno : ENOTDIR));
    return false;
}

static void remove_earlier_dump(Arena *arena, const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *item; (item = readdir(listing));) {
        const char *suffix = strrchr(item->d_name, '.');
        if (!isdigit((unsigned char)item->d_name[0]) || !suffix ||
            (strcmp(suffix, ".c") != 0 && strcmp(suffix, ".dot") != 0))
            continue;
        const char *path = arena_format(arena, "%s/%s", folder, item->d_name);
        Text contents = {.arena = arena};
        if (file_read(path, &contents) && !strncmp(text_string(&contents), MARK, strlen(MARK)))
            unlink(path);
    }
    closedir(listing);
}

/* A description may quote C such as `2*` followed by a slash. */
static const char *safe_in_comment(Arena *arena, const char *text)
{
    Text safe = {.arena = arena};
    for (; *text; text++) {
        text_add_raw(&safe, text, 1);
        if (!strncmp(text, "*/", 2) || !strncmp(text, "/*", 2))
            text_add_raw(&safe, " ", 1);
    }
    return text_string(&safe);
}

bool dump_write(Arena *arena, const char *folder, StepList steps, const char **error)
{
    file_make_folders(arena, folder, 0777);
    remove_earlier_dump(arena, folder);
    int digits = steps.count > 100 ? 4 : 2;
    for (int index = 0; index < steps.count; index++) {
        const Step *step = &steps.items[index];
        const char *suffixes[] = {"c", "dot"}, *bodies[] = {step->c, step->graphviz};
        for (int form = 0; form < COUNT_OF(bodies); form++) {
            if (!bodies[form])
                continue;
            const char *path = arena_format(arena, "%s/%0*d-%s.%s", folder, digits, index, step->pass, suffixes[form]);
            const char *text = arena_format(arena, MARK "%d, %s: %s */\n%s", index, step->pass,
                                            safe_in_comment(arena, step->description), bodies[form]);
            if (!file_replace(arena, path, text, strlen(text), error))
                return false;
        }
    }
    return true;
}
