/* What rank 0 packs, and where a rank puts it. */
#include "autotune/cluster/luggage.h"
#include "autotune/cluster/mirror.h"
#include "tests/support/workspace.h"

#include <sys/stat.h>

static const char *listed(const Luggage *luggage)
{
    Text text = {.arena = luggage->arena};
    FOR_EACH (path, luggage->paths)
        text_add(&text, "[%s]", *path);
    return text_string(&text);
}

static void luggage_has_the_users_headers_and_libraries_but_not_the_systems(void **state)
{
    Arena *arena = ((Workspace *)*state)->arena;
    assert_false(mkdir("my headers", 0777) || mkdir("lib", 0777));
    const char *const needed[] = {"my headers/a.h", "serial.h", "clang.h", "lib/libx.so", "lib/libx.so.1", "extra.o"};
    for (int index = 0; index < COUNT_OF(needed); index++)
        write_file(needed[index], "");
    write_file("lib/libxy.so", "");
    write_file("f.c", "#include <math.h>\n#include <a.h>\n#ifndef _OPENMP\n#include \"serial.h\"\n#endif\n"
                      "#ifdef __clang__\n#include \"clang.h\"\n#endif\n");
    write_file("problem.json", "{\"kernels\": [{\"file\": \"f.c\", \"name\": \"lib\"}]}");
    Toolchain toolchain;
    const char *error = NULL, *flags[] = {"-isystem", "my headers", "-Llib", "-l", "x", "extra.o"};
    StringList all = {0};
    for (int index = 0; index < COUNT_OF(flags); index++)
        PUSH(arena, all, flags[index]);
    assert_true(toolchain_find(arena, NULL, all, (StringList){0}, &toolchain, &error));

    Luggage luggage = {.arena = arena};
    luggage_add_json(&luggage, "problem.json");
    assert_contains(listed(&luggage), "f.c]");
    luggage_add_source(&luggage, &toolchain, "f.c");
    luggage_add_flags(&luggage, &toolchain);
    for (int index = 0; index < COUNT_OF(needed); index++)
        assert_contains(listed(&luggage), arena_format(arena, "%s]", needed[index]));
    assert_lacks(listed(&luggage), "math.h");
    assert_lacks(listed(&luggage), "libxy");
}

static void a_mirror_keeps_relative_paths_and_redirects_absolute_ones(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    Mirror mirror = {0};
    Text piece = {.arena = arena};
    text_add(&piece, "ab");
    assert_null(mirror_write(arena, &mirror, "/home/me/build", "../src/f.c", 0, &piece));
    assert_null(mirror_write(arena, &mirror, "/home/me/build", "../src/f.c", 2, &piece));
    assert_null(mirror_write(arena, &mirror, "/home/me/build", "/opt/include/a.h", 0, &piece));
    assert_null(mirror_write(arena, &mirror, "/home", "../../../top.h", 0, &piece));
    assert_null(mirror_enter(arena, &mirror, "/home/me/build"));
    assert_string_equal(read_file(workspace, "../src/f.c"), "abab");
    const char *root = mirror.root;
    assert_string_equal(list_folder(workspace, root), "home opt top.h ");

    assert_string_equal(mirror_word(arena, &mirror, "-I/opt/include"), arena_format(arena, "-I%s/opt/include", root));
    assert_string_equal(mirror_word(arena, &mirror, "--input=x=/top.h"),
                        arena_format(arena, "--input=x=%s/top.h", root));
    const char *const kept[] = {"-I/usr/include", "-DPLACE=/opt", "../opt", "--set=n=4"};
    for (int index = 0; index < COUNT_OF(kept); index++)
        assert_string_equal(mirror_word(arena, &mirror, kept[index]), kept[index]);
    mirror_remove(&mirror);
    assert_false(file_exists(root));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(luggage_has_the_users_headers_and_libraries_but_not_the_systems),
        WORKSPACE_TEST(a_mirror_keeps_relative_paths_and_redirects_absolute_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
