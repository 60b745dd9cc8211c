/* A run as it goes: the bar on a terminal, Ctrl-C, kill -9, and resuming. The tests wait for events, never for times.
 */
#include "ast/text.h"
#include "tests/support/project.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONG_RUN TUNE_DOT "--device cpu --budget 10m"

static void wait_for_measurements(Workspace *workspace, pid_t process, int count)
{
    while (!file_exists("config.json.journal") ||
           count_occurrences(read_file(workspace, "config.json.journal"), "\"event\":\"trial\"") < count) {
        assert_int_equal(waitpid(process, NULL, WNOHANG), 0);
        usleep(10 * 1000);
    }
}

static void ctrl_c_saves_the_best_so_far(void **state)
{
    Workspace *workspace = project_create(state);
    pid_t process = start_command(workspace, LONG_RUN FLAGS, -1);
    wait_for_measurements(workspace, process, 3);
    kill(process, SIGINT);
    Ran ran = finish_command(workspace, process);
    assert_contains(ran.err, "the best so far is saved");
    assert_int_equal(ran.status, 130);
    assert_contains(read_file(workspace, "config.json.journal"), "\"event\":\"check\"");
    assert_lacks(read_file(workspace, "config.json.journal"), "\"event\":\"finish\"");
    assert_contains(run_expecting(workspace, 0, "whet emit config.json --strict").out, "whet_weighted_dot_run");
}

static void a_killed_run_resumes_and_a_finished_one_starts_afresh(void **state)
{
    Workspace *workspace = project_create(state);
    assert_false(mkdir("temporary", 0777));
    pid_t process = start_command(workspace, "env TMPDIR=temporary " LONG_RUN FLAGS, -1);
    wait_for_measurements(workspace, process, 5);
    assert_contains(list_folder(workspace, "temporary"), "whet-");
    kill(process, SIGKILL);
    assert_int_equal(finish_command(workspace, process).status, 128 + SIGKILL);
    assert_false(file_exists("config.json"));
    for (int waits = 0; waits < 6000 && strstr(list_folder(workspace, "temporary"), "whet-"); waits++)
        usleep(10 * 1000);
    assert_lacks(list_folder(workspace, "temporary"), "whet-");
    size_t before = strlen(read_file(workspace, "config.json.journal"));

    /* Five measurements cover at least two variants. */
    assert_contains(run_expecting(workspace, 0, LONG_RUN " --evaluations 2" FLAGS).err, "resuming");
    const char *journal = read_file(workspace, "config.json.journal");
    assert_lacks(journal + before, "\"event\":\"trial\"");
    assert_false(load_entries(workspace->arena, "config.json").items[0].original_won);

    assert_lacks(run_expecting(workspace, 0, LONG_RUN " --evaluations 1" FLAGS).err, "resuming");
    assert_contains(read_file(workspace, "config.json.journal") + strlen(journal), "\"event\":\"trial\"");
}

static void a_terminal_gets_a_bar_that_fits(void **state)
{
    enum { COLUMNS = 72 };
    Workspace *workspace = project_create(state);
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_false(terminal < 0 || grantpt(terminal) || unlockpt(terminal));
    int screen = open(ptsname(terminal), O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_false(ioctl(screen, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = COLUMNS}));
    pid_t process = start_command(workspace, "env TERM=xterm " LONG_RUN " --evaluations 2" FLAGS, screen);
    close(screen);

    Text shown = {.arena = workspace->arena};
    char buffer[4096];
    for (ssize_t length; (length = read(terminal, buffer, sizeof buffer)) > 0;)
        text_add_raw(&shown, buffer, (size_t)length);
    close(terminal);
    assert_contains(finish_command(workspace, process).out, "Saved in config.json");

    const char *text = text_string(&shown);
    assert_contains(text, "\r[########--------] 1 trial, ");
    assert_contains(text, " s left, best ");
    assert_string_equal(text + shown.length - 4, "\r\033[K");
    for (const char *bar = text; (bar = strstr(bar, "\r[")); bar++)
        assert_true(strcspn(bar + 1, "\033") < COLUMNS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(ctrl_c_saves_the_best_so_far),
        WORKSPACE_TEST(a_killed_run_resumes_and_a_finished_one_starts_afresh),
        WORKSPACE_TEST(a_terminal_gets_a_bar_that_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
