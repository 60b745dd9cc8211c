/* An object's name follows from what it was built of, so old and new ones can lie side by side until the config is
 * replaced. A lock on the folder keeps two builds from removing each other's files. */
#include "autotune/record/bundle.h"

#include "autotune/record/file.h"
#include "autotune/record/path.h"
#include "autotune/runtime/compile.h"
#include "autotune/runtime/loader.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_file(const Bundle *bundle, const char *name)
{
    FOR_EACH (file, bundle->files)
        if (!strcmp(file->name, name))
            return true;
    return false;
}

static const char *add_build(Arena *arena, Bundle *bundle, Recipe recipe, Target target)
{
    BundleFile file = {.name = recipe_file_name(arena, recipe, target)};
    if (has_file(bundle, file.name))
        return NULL;
    const char *problem = compile_recipe(arena, recipe, target, bundle->compiler, &file.object);
    if (!problem)
        PUSH(arena, bundle->files, file);
    return problem ? arena_format(arena, "cannot build `%s`: %s", recipe.entry->function, problem) : NULL;
}

static const char *add_recipe(Arena *arena, Bundle *bundle, Recipe recipe)
{
    Processor processor = this_processor();
    const char *function = recipe.entry->function, *problem = NULL;
    if (!recipe_allows(recipe, TARGET_TUNED, &processor))
        return arena_format(arena, "`%s` tests macros that -march=native set on %s; build its bundle there", function,
                            recipe.entry->device.name);
    if (!bundle->targets.count)
        return add_build(arena, bundle, recipe, TARGET_TUNED);
    if (!recipe_allows(recipe, bundle->targets.items[0], &processor)) {
        PUSH(arena, bundle->notes,
             arena_format(arena, "`%s` tests macros of the instruction set, so its entry keeps the flags of tuning",
                          function));
        return add_build(arena, bundle, recipe, TARGET_TUNED);
    }
    FOR_EACH (target, bundle->targets)
        problem = problem ? problem : add_build(arena, bundle, recipe, *target);
    return problem;
}

const char *bundle_add(Arena *arena, Bundle *bundle, const Roster *roster)
{
    Recipe original = {roster->entries.items[0], true, "."};
    bool lacks_original = original.entry->loading->is_handwritten;
    const char *problem = lacks_original ? NULL : add_build(arena, bundle, original, TARGET_BASELINE);
    FOR_EACH (target, bundle->targets)
        problem = problem || lacks_original ? problem : add_build(arena, bundle, original, *target);
    FOR_EACH (entry, roster->entries)
        if (!problem && (!(*entry)->original_won || !strcmp((*entry)->device.kind, "cpu")))
            problem = add_recipe(arena, bundle, (Recipe){*entry, false, "."});
    return problem;
}

static StringList names_in(Arena *arena, const char *folder)
{
    StringList names = {0};
    DIR *listing = opendir(folder);
    for (const struct dirent *item; listing && (item = readdir(listing));)
        if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0)
            PUSH(arena, names, arena_format(arena, "%s", item->d_name));
    if (listing)
        closedir(listing);
    return names;
}

/* Or the draft of one. */
static bool is_object(Arena *arena, const char *name)
{
#define FOUR_DIGITS "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
    bool is = false;
    for (Target target = 0; target < TARGET_COUNT; target++)
        is |= !fnmatch(arena_format(arena, "*-" FOUR_DIGITS FOUR_DIGITS FOUR_DIGITS FOUR_DIGITS "-%s.so?(.whet.lock)",
                                    target_name(target)),
                       name, FNM_EXTMATCH);
    return is;
}

const char *bundle_refusal(Arena *arena, const char *folder)
{
    struct stat status;
    if (!stat(folder, &status) && !S_ISDIR(status.st_mode))
        return arena_format(arena, "%s: a bundle is a folder, and this is not", folder);
    StringList names = names_in(arena, folder);
    const char *stranger = NULL;
    bool has_objects = false;
    FOR_EACH (name, names) {
        has_objects |= is_object(arena, *name);
        if (strcmp(*name, BUNDLED_CONFIG ".whet.lock") != 0)
            stranger = *name;
    }
    if (has_objects || !stranger)
        return NULL;
    return arena_format(arena, "%s: is no bundle, and holds %s; give the bundle a folder of its own", folder, stranger);
}

static bool write_files(Arena *arena, const Bundle *bundle, const char *folder, const Text *config, const char **error)
{
    FOR_EACH (file, bundle->files) {
        Image sealed = image_sealed(arena, file->object, file->name);
        if (!file_replace(arena, path_joined(arena, folder, file->name), sealed.bytes, sealed.length, error))
            return false;
    }
    if (!file_replace(arena, path_joined(arena, folder, BUNDLED_CONFIG), text_string(config), config->length, error))
        return false;
    StringList names = names_in(arena, folder);
    FOR_EACH (name, names)
        if (is_object(arena, *name) && !has_file(bundle, *name))
            unlink(path_joined(arena, folder, *name));
    return true;
}

bool bundle_write(Arena *arena, const Bundle *bundle, const char *folder, const Text *config, const char **error)
{
    DIR *held = mkdir(folder, ACCESSPERMS) == 0 || errno == EEXIST ? opendir(folder) : NULL;
    if (!held) {
        *error = arena_format(arena, "%s: cannot write: %s", folder, strerror(errno));
        return false;
    }
    (void)TEMP_FAILURE_RETRY(flock(dirfd(held), LOCK_EX));
    bool written = write_files(arena, bundle, folder, config, error);
    closedir(held);
    return written;
}
