/* The draft of a replacement is also its lock: renaming it over the target commits and unlocks in one step. So nothing
 * is left beside the file, and a draft that a killed process left is simply taken over by the next writer. */
#include "autotune/record/file.h"

#include "autotune/record/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, Text *contents)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char buffer[1 << 16];
    ssize_t length;
    while ((length = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof buffer))) > 0)
        text_add_raw(contents, buffer, (size_t)length);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return length == 0;
}

bool write_fully(int descriptor, const char *bytes, size_t length)
{
    while (length) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes, length));
        if (written < 0)
            return false;
        bytes += written;
        length -= (size_t)written;
    }
    return true;
}

static bool same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

void file_make_folders(Arena *arena, const char *folder, mode_t mode)
{
    if (mkdir(folder, mode) == 0 || errno != ENOENT || !strcmp(folder, path_folder(arena, folder)))
        return;
    file_make_folders(arena, path_folder(arena, folder), mode);
    mkdir(folder, mode);
}

bool file_same(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && same_inode(&first, &second);
}

static bool cannot_write(const Replacement *replacement, const char *cause, const char **error)
{
    *error = arena_format(replacement->arena, "%s: cannot write: %s", replacement->name, cause);
    return false;
}

const char *file_target(Arena *arena, const char *path)
{
    char link[PATH_MAX];
    ssize_t length;
    for (int hops = 0; hops < MAXSYMLINKS && (length = readlink(path, link, sizeof link)) > 0; hops++)
        path = path_joined(arena, path_folder(arena, path), arena_string(arena, link, (size_t)length));
    return path_resolved(arena, path);
}

/* Another user's draft may only be readable, which is enough to wait for it. Returns -1 with errno set. */
static int open_draft(const char *draft, bool *writable)
{
    enum { ATTEMPTS = 8 }; /* it may go between the two tries */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int descriptor = open(draft, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        *writable = descriptor >= 0;
        if (*writable || errno != EACCES || (descriptor = open(draft, O_RDONLY | O_NOFOLLOW | O_CLOEXEC)) >= 0)
            return descriptor;
    }
    errno = EACCES;
    return -1;
}

/* Returns -1 with errno set. */
static int lock_draft(const char *draft)
{
    for (;;) {
        bool writable = false;
        int descriptor = open_draft(draft, &writable);
        if (descriptor < 0)
            return -1;
        struct stat held, named;
        bool failed = TEMP_FAILURE_RETRY(flock(descriptor, LOCK_EX)) || fstat(descriptor, &held);
        /* The writer that we waited for may have renamed or removed the file that we hold. */
        bool is_draft = !failed && !lstat(draft, &named) && same_inode(&held, &named);
        if (is_draft && writable)
            return descriptor;
        failed |= is_draft && unlink(draft);
        int cause = errno;
        close(descriptor);
        errno = cause;
        if (failed)
            return -1;
    }
}

bool replacement_begin(Arena *arena, const char *path, Replacement *replacement, const char **error)
{
    *replacement = (Replacement){.arena = arena, .name = path, .target = file_target(arena, path)};
    replacement->draft = arena_format(arena, "%s.whet.lock", replacement->target);

    struct stat status;
    if (!stat(path, &status)) {
        if (!S_ISREG(status.st_mode))
            return cannot_write(replacement, S_ISDIR(status.st_mode) ? "it is a folder" : "not a plain file", error);
        if (access(path, W_OK))
            return cannot_write(replacement, strerror(errno), error);
    }
    replacement->descriptor = lock_draft(replacement->draft);
    return replacement->descriptor >= 0 || cannot_write(replacement, strerror(errno), error);
}

void replacement_abandon(Replacement *replacement)
{
    unlink(replacement->draft);
    close(replacement->descriptor);
}

/* Makes the rename durable. Some file systems cannot, and the replacement stands even so. */
static void sync_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

/* As far as the writer may: a run as root, or by one of a group, must not take the file from its users. */
static void inherit_access(int descriptor, const struct stat *old)
{
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, old->st_gid);
    fchmod(descriptor, old->st_mode & ACCESSPERMS);
}

bool replacement_commit(Replacement *replacement, const char *bytes, size_t length, const char **error)
{
    int descriptor = replacement->descriptor;
    struct stat old;
    if (!stat(replacement->target, &old))
        inherit_access(descriptor, &old);
    if (ftruncate(descriptor, 0) || !write_fully(descriptor, bytes, length) || fsync(descriptor) ||
        rename(replacement->draft, replacement->target)) {
        cannot_write(replacement, strerror(errno), error);
        replacement_abandon(replacement);
        return false;
    }
    close(descriptor);
    sync_folder(path_folder(replacement->arena, replacement->target));
    return true;
}

bool file_can_replace(Arena *arena, const char *path, const char **error)
{
    Replacement replacement;
    if (!replacement_begin(arena, path, &replacement, error))
        return false;
    replacement_abandon(&replacement);
    return true;
}

bool file_replace(Arena *arena, const char *path, const char *bytes, size_t length, const char **error)
{
    Replacement replacement;
    return replacement_begin(arena, path, &replacement, error) &&
           replacement_commit(&replacement, bytes, length, error);
}
