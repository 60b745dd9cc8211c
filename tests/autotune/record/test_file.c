/* Writing a config while things go wrong. This program's own write(), fsync() and the like take the place of the C
 * library's, so each call that a writer makes can be the one that fails, or at which it is killed. */
#include "autotune/record/config.h"
#include "autotune/record/file.h"
#include "tests/support/sample_entry.h"
#include "tests/support/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ADDED, REFUSED, ADDED_UNHARMED, LONGEST_WRITE = 700, NOBODY = 65534 };

static int calls_until_fault = -1; /* negative for none */
static bool fault_kills;

static bool fails(void)
{
    bool is_due = calls_until_fault == 0;
    calls_until_fault -= calls_until_fault >= 0;
    if (!is_due)
        return false;
    if (fault_kills)
        raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
ssize_t write(int descriptor, const void *bytes, size_t length)
{
    return fails() ? -1 : syscall(SYS_write, descriptor, bytes, length < LONGEST_WRITE ? length : LONGEST_WRITE);
}

int flock(int descriptor, int operation)
{
    return fails() ? -1 : (int)syscall(SYS_flock, descriptor, operation);
}

int ftruncate(int descriptor, off_t length)
{
    return fails() ? -1 : (int)syscall(SYS_ftruncate, descriptor, length);
}

int fsync(int descriptor)
{
    return fails() ? -1 : (int)syscall(SYS_fsync, descriptor);
}

int rename(const char *from, const char *to)
{
    return fails() ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static int status_of(pid_t process)
{
    int status = 0;
    assert_int_equal(waitpid(process, &status, 0), process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int add_with_fault(Arena *arena, int call, bool kills)
{
    pid_t writer = fork();
    if (writer)
        return status_of(writer);
    Entry entry = sample_entry(arena, 20);
    const char *error = "";
    calls_until_fault = call;
    fault_kills = kills;
    if (config_add(arena, "config.json", (EntryList){&entry, 1}, &error))
        _exit(calls_until_fault < 0 ? ADDED : ADDED_UNHARMED);
    _exit(strcmp(error, "config.json: cannot write: No space left on device") != 0 ? 99 : REFUSED);
}

static void fault_each_call(Workspace *workspace, bool kills)
{
    Arena *arena = workspace->arena;
    add_entry(arena, "config.json", sample_entry(arena, 10));
    const char *old = read_file(workspace, "config.json");
    add_entry(arena, "config.json", sample_entry(arena, 20));
    const char *new = read_file(workspace, "config.json");
    int old_count = 0, new_count = 0;
    for (int call = 0, status = ADDED; status != ADDED_UNHARMED; call++) {
        write_file("config.json", old);
        status = add_with_fault(arena, call, kills);
        const char *left = read_file(workspace, "config.json");
        bool is_old = !strcmp(left, old);
        assert_string_equal(left, is_old ? old : new);
        if (status != ADDED_UNHARMED)
            assert_int_equal(status, kills ? 128 + SIGKILL : is_old ? REFUSED : ADDED);
        /* A draft that cannot be locked may be another writer's, and stays. */
        bool leaves_draft = is_old && (kills || call == 0);
        assert_string_equal(list_folder(workspace, "."),
                            leaves_draft ? "config.json config.json.whet.lock " : "config.json ");
        old_count += is_old;
        new_count += !is_old;
    }
    assert_true(old_count > 8 && new_count == 2);
}

static void a_kill_at_any_call_leaves_the_old_config_or_the_new(void **state)
{
    fault_each_call(*state, true);
}

static void so_does_a_full_disk(void **state)
{
    fault_each_call(*state, false);
}

static void a_longer_draft_leaves_no_tail(void **state)
{
    write_file("file.whet.lock", "what a killed writer had got to");
    const char *error = NULL;
    assert_true(file_replace(((Workspace *)*state)->arena, "file", "short", strlen("short"), &error));
    assert_string_equal(read_file(*state, "file"), "short");
}

/* Root may write to anything, so it gives that up. */
static void a_draft_that_another_user_left_blocks_nobody(void **state)
{
    Workspace *workspace = *state;
    write_file("file.whet.lock", "torn");
    assert_false(chmod("file.whet.lock", 0444) || chmod(".", 0777) || chmod("..", 0755));
    pid_t writer = fork();
    if (!writer) {
        const char *error = NULL;
        if ((!geteuid() && setuid(NOBODY)) || access(workspace->folder, W_OK))
            _exit(NOBODY & 0xff);
        _exit(!file_replace(workspace->arena, "file", "new", strlen("new"), &error));
    }
    int status = status_of(writer);
    if (status == (NOBODY & 0xff))
        skip();
    assert_int_equal(status, 0);
    assert_string_equal(read_file(workspace, "file"), "new");
    assert_string_equal(list_folder(workspace, "."), "file ");
}

static void a_file_that_root_replaces_stays_its_owners(void **state)
{
    write_file("file", "old");
    if (geteuid() || chown("file", NOBODY, NOBODY))
        skip();
    const char *error = NULL;
    assert_true(file_replace(((Workspace *)*state)->arena, "file", "new", strlen("new"), &error));
    struct stat status;
    assert_false(stat("file", &status));
    assert_int_equal(status.st_uid, NOBODY);
    assert_int_equal(status.st_gid, NOBODY);
}

static void a_link_to_a_file_that_is_yet_to_be_made_survives(void **state)
{
    Workspace *workspace = *state;
    assert_false(mkdir("links", 0777) || symlink("../real.json", "links/config.json"));
    add_entry(workspace->arena, "links/config.json", sample_entry(workspace->arena, 10));
    assert_string_equal(load_entries(workspace->arena, "real.json").items[0].source, "kernel.c");
    assert_true(file_same("real.json", "links/config.json"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(a_kill_at_any_call_leaves_the_old_config_or_the_new),
        WORKSPACE_TEST(so_does_a_full_disk),
        WORKSPACE_TEST(a_longer_draft_leaves_no_tail),
        WORKSPACE_TEST(a_draft_that_another_user_left_blocks_nobody),
        WORKSPACE_TEST(a_file_that_root_replaces_stays_its_owners),
        WORKSPACE_TEST(a_link_to_a_file_that_is_yet_to_be_made_survives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
