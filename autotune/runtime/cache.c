/* A file is opened through the very folder that was checked, and its bytes are used rather than its name. So the rights
 * of the folders above do not matter. */
#include "autotune/runtime/cache.h"

#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *cache_folder(Arena *arena, const char *given)
{
    if (given)
        return path_resolved(arena, given);
    const char *caches = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    if (caches && *caches == '/')
        return path_joined(arena, caches, "whet");
    return home && *home == '/' ? path_joined(arena, home, ".cache/whet") : NULL;
}

static bool is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

const char *cache_refusal(Arena *arena, const char *folder)
{
    struct stat status;
    if (!folder || stat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || is_private(&status))
        return NULL;
    return arena_format(arena, "the cache %s is refused, since %s", folder,
                        status.st_uid != geteuid() ? "it belongs to another user"
                                                   : "others can write to it; remove it, or `chmod go-w` it");
}

/* Closes it and returns -1, unless it is of that type and only this user can change it. */
static int keep_if_private(int descriptor, mode_t type)
{
    struct stat status;
    if (descriptor < 0 || (!fstat(descriptor, &status) && (status.st_mode & S_IFMT) == type && is_private(&status)))
        return descriptor;
    close(descriptor);
    return -1;
}

bool cache_fetch(Arena *arena, const char *folder, const char *name, Image *image)
{
    int parent = folder ? keep_if_private(open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), S_IFDIR) : -1;
    if (parent < 0)
        return false;
    int file = keep_if_private(openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), S_IFREG);
    close(parent);
    return image_read(arena, file, image) && image_unseal(arena, image, name);
}

void cache_store(Arena *arena, const char *folder, const char *name, Image image)
{
    if (!folder)
        return;
    file_make_folders(arena, folder, S_IRWXU);
    if (cache_refusal(arena, folder))
        return;
    Image sealed = image_sealed(arena, image, name);
    const char *path = path_joined(arena, folder, name), *error = NULL;
    Replacement replacement;
    unlink(path); /* a replacement would keep its rights, or follow it as a link */
    if (!replacement_begin(arena, path, &replacement, &error))
        return;
    fchmod(replacement.descriptor, S_IRUSR | S_IWUSR);
    replacement_commit(&replacement, sealed.bytes, sealed.length, &error);
}
