/* The user's cache of compiled code. */
#include "tests/support/calling.h"
#include "tests/support/untimed_entry.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *origin(Workspace *workspace, whet_options options)
{
    whet_function *saxpy = open_or_fail(options);
    float y = 1;
    CALL(saxpy, whet_integer(1), whet_real(2), WHET_ARRAY(&(float){3}, 1), WHET_ARRAY(&y, 1));
    assert_true(y == 7);
    const char *text = selected(workspace, saxpy, NULL, 0);
    whet_function_free(saxpy);
    return text;
}

/* The one whose name has `part` in it. */
static const char *cached_file(Workspace *workspace, const char *part)
{
    char *names = arena_format(workspace->arena, "%s", list_folder(workspace, "cache"));
    assert_int_equal(count_occurrences(names, part), 1);
    const char *name = strsep(&names, " ");
    while (!strstr(name, part))
        name = strsep(&names, " ");
    return arena_format(workspace->arena, "cache/%s", name);
}

static struct stat status_of(const char *path)
{
    struct stat status = {0};
    assert_false(stat(path, &status));
    return status;
}

static void the_first_load_compiles_and_later_ones_do_not(void **state)
{
    Workspace *workspace = *state;
    add_cpu_entry(workspace->arena, SAXPY, 100);
    whet_error error;
    assert_null(try_open("config.json", NULL, (whet_options){.never_compile = true}, &error));
    assert_contains(error.message, "compiling is turned off");
    assert_contains(origin(workspace, (whet_options){0}), "cpu 0 compiler");
    assert_contains(origin(workspace, (whet_options){.never_compile = true}), "cpu 0 cache");
    assert_contains(origin(workspace, (whet_options){.compiler = "clang-19"}), "cpu 0 compiler");

    setenv("XDG_CACHE_HOME", arena_format(workspace->arena, "%s/not/there", workspace->folder), true);
    whet_config *config = whet_config_load("config.json", NULL);
    whet_function_free(whet_function_open(config, NULL, NULL, NULL));
    whet_config_free(config);
    unsetenv("XDG_CACHE_HOME");
    assert_contains(list_folder(workspace, "not/there/whet"), ".so ");
    assert_int_equal(status_of("not/there/whet").st_mode & ACCESSPERMS, 0700);
}

static void a_damaged_file_is_built_again(void **state)
{
    add_cpu_entry(((Workspace *)*state)->arena, SAXPY, 100);
    origin(*state, (whet_options){0});
    const char *path = cached_file(*state, ".so");
    const off_t lengths[] = {0, status_of(path).st_size / 2, status_of(path).st_size + 1};
    for (int index = 0; index < COUNT_OF(lengths); index++) {
        assert_false(truncate(path, lengths[index]));
        assert_contains(origin(*state, (whet_options){0}), "cpu 0 compiler");
        assert_contains(origin(*state, (whet_options){0}), "cpu 0 cache");
    }
}

static void what_others_can_write_is_refused(void **state)
{
    add_cpu_entry(((Workspace *)*state)->arena, SAXPY, 100);
    origin(*state, (whet_options){0});
    assert_false(chmod(cached_file(*state, ".so"), 0666));
    assert_contains(origin(*state, (whet_options){0}), "cpu 0 compiler");
    assert_false(chmod("cache", 0770));
    whet_error error;
    assert_null(try_open("config.json", NULL, (whet_options){0}, &error));
    assert_contains(error.message, "/cache is refused, since others can write to it");

    /* One that cannot be made only costs time. */
    assert_contains(origin(*state, (whet_options){.cache = "config.json/cache"}), "cpu 0 compiler");
}

static void several_writers_leave_one_whole_file(void **state)
{
    enum { WRITERS = 4 };
    add_cpu_entry(((Workspace *)*state)->arena, SAXPY, 100);
    for (int writer = 0; writer < WRITERS; writer++)
        if (fork() == 0)
            _exit(!try_open("config.json", NULL, (whet_options){0}, NULL));
    for (int writer = 0, status = 1; writer < WRITERS; writer++)
        assert_true(wait(&status) > 0 && status == 0);
    assert_int_equal(count_occurrences(list_folder(*state, "cache"), " "), 1);
    assert_contains(origin(*state, (whet_options){.never_compile = true}), "cpu 0 cache");
}

static void a_devices_binary_is_kept_and_replaced_if_it_is_damaged(void **state)
{
    add_opencl_entry(((Workspace *)*state)->arena, SAXPY, 100);
    assert_contains(origin(*state, (whet_options){0}), "opencl 0 compiler");
    const char *path = cached_file(*state, "kernels-");
    assert_false(link(path, "first"));
    assert_contains(origin(*state, (whet_options){0}), "opencl 0 cache");
    assert_int_equal(status_of(path).st_ino, status_of("first").st_ino);

    assert_false(truncate(path, status_of(path).st_size / 2));
    assert_contains(origin(*state, (whet_options){0}), "opencl 0 cache");
    assert_true(status_of(path).st_size > status_of("first").st_size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(the_first_load_compiles_and_later_ones_do_not),
        WORKSPACE_TEST(a_damaged_file_is_built_again),
        WORKSPACE_TEST(what_others_can_write_is_refused),
        WORKSPACE_TEST(several_writers_leave_one_whole_file),
        WORKSPACE_TEST(a_devices_binary_is_kept_and_replaced_if_it_is_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
