/* Output is captured in files beside the test's folder, so that a test can list that folder and see only its own. */
#include "tests/support/workspace.h"

#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int workspace_enter(void **state)
{
    Arena *arena = arena_new();
    Workspace *workspace = NEW(arena, Workspace);
    *workspace = (Workspace){arena, path_resolved(arena, "."), NULL, path_resolved(arena, WHET_BINARY)};
    *state = workspace;

    const char *temporary = getenv("TMPDIR");
    const char *parent = mkdtemp(arena_format(arena, "%s/whet-test-XXXXXX", temporary ? temporary : "/tmp"));
    if (!parent)
        return -1;
    workspace->folder = arena_format(arena, "%s/user's work", path_resolved(arena, parent));
    return mkdir(workspace->folder, 0777) || chdir(workspace->folder) ? -1 : 0;
}

static int remove_item(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int workspace_leave(void **state)
{
    Workspace *workspace = *state;
    bool failed = chdir(workspace->repository) ||
                  nftw(path_folder(workspace->arena, workspace->folder), remove_item, 16, FTW_DEPTH | FTW_PHYS);
    arena_free(workspace->arena);
    return failed ? -1 : 0;
}

void write_file(const char *path, const char *text)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    assert_true(descriptor >= 0 && write_fully(descriptor, text, strlen(text)));
    close(descriptor);
}

const char *read_file(Workspace *workspace, const char *path)
{
    Text contents = {.arena = workspace->arena};
    if (!file_read(path, &contents))
        fail_msg("cannot read %s", path);
    return text_string(&contents);
}

bool file_exists(const char *path)
{
    return !access(path, F_OK);
}

const char *list_folder(Workspace *workspace, const char *path)
{
    struct dirent **items = NULL;
    int count = scandir(path, &items, NULL, alphasort);
    assert_true(count >= 0);
    Text names = {.arena = workspace->arena};
    for (int index = 0; index < count; index++) {
        if (strcmp(items[index]->d_name, ".") != 0 && strcmp(items[index]->d_name, "..") != 0)
            text_add(&names, "%s ", items[index]->d_name);
        free(items[index]);
    }
    free(items);
    return text_string(&names);
}

const char *replaced(Arena *arena, const char *text, const char *old, const char *replacement)
{
    assert_contains(text, old);
    const char *at = strstr(text, old);
    return arena_format(arena, "%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old));
}

int count_occurrences(const char *text, const char *part)
{
    int count = 0;
    for (const char *at = text; (at = strstr(at, part)); at += strlen(part))
        count++;
    return count;
}

void check_contains(const char *text, const char *part, bool expected, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == expected)
        return;
    fprintf(stderr, "expected %s\"%s\" in:\n%s\n", expected ? "" : "no ", part, text ? text : "(null)");
    _fail(file, line);
}

static const char *capture_path(Workspace *workspace, const char *stream)
{
    return arena_format(workspace->arena, "%s/../%s", workspace->folder, stream);
}

static pid_t start_words(Workspace *workspace, StringList words, int error_descriptor)
{
    PUSH(workspace->arena, words, NULL);
    int out = open(capture_path(workspace, "stdout"), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int err = open(capture_path(workspace, "stderr"), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    pid_t process = fork();
    if (process == 0) {
        dup2(out, STDOUT_FILENO);
        dup2(error_descriptor < 0 ? err : error_descriptor, STDERR_FILENO);
        execvp(words.items[0], (char *const *)words.items);
        _exit(127);
    }
    close(out);
    close(err);
    assert_true(process > 0);
    return process;
}

pid_t start_command(Workspace *workspace, const char *command, int error_descriptor)
{
    StringList words = {0};
    while (*(command += strspn(command, " "))) {
        const char *word = arena_string(workspace->arena, command, strcspn(command, " "));
        PUSH(workspace->arena, words, strcmp(word, "whet") != 0 ? word : workspace->whet);
        command += strlen(word);
    }
    return start_words(workspace, words, error_descriptor);
}

Ran finish_command(Workspace *workspace, pid_t process)
{
    int status = 0;
    assert_int_equal(waitpid(process, &status, 0), process);
    return (Ran){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                 read_file(workspace, capture_path(workspace, "stdout")),
                 read_file(workspace, capture_path(workspace, "stderr"))};
}

Ran run_expecting(Workspace *workspace, int status, const char *command)
{
    Ran ran = finish_command(workspace, start_command(workspace, command, -1));
    if (ran.status != status) {
        fprintf(stderr, "%s%s", ran.out, ran.err);
        fail_msg("`%s` exited with %d, not %d", command, ran.status, status);
    }
    return ran;
}

bool conforms_to_schema(Workspace *workspace, const char *path)
{
    Arena *arena = workspace->arena;
    StringList words = {0};
    PUSH(arena, words, WHET_PYTHON);
    PUSH(arena, words, arena_format(arena, "%s/tests/support/validate_config.py", workspace->repository));
    PUSH(arena, words, path);
    Ran ran = finish_command(workspace, start_words(workspace, words, -1));
    assert_string_equal(ran.err, "");
    print_message("%s", ran.out);
    return ran.status == 0;
}

int open_arena(void **state)
{
    *state = arena_new();
    return 0;
}

int close_arena(void **state)
{
    arena_free(*state);
    return 0;
}
