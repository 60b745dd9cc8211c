/* The prefix is beside the test's folder and not in it, since a shell cannot read a space in pkg-config's output. */
#include "tests/support/installed.h"

#include "ast/text.h"
#include "autotune/record/path.h"

#include <stdio.h>
#include <string.h>

/* The make that runs the tests must not hand down its settings or its jobs. */
static const char PRELUDE[] = "set -euo pipefail\n"
                              "unset MAKEFLAGS MFLAGS MAKELEVEL PREFIX LIBDIR DESTDIR CFLAGS\n"
                              "export PATH=\"$prefix/bin:$PATH\" PKG_CONFIG_PATH=\"$prefix/lib/pkgconfig\"\n"
                              "make_whet() { make -s -C \"$repository\" BUILD=\"$build\" --assume-old=all \"$@\"; }\n";

static const char *beside(Workspace *workspace, const char *name)
{
    return path_joined(workspace->arena, path_folder(workspace->arena, workspace->folder), name);
}

static void add_variable(Text *text, const char *name, const char *value)
{
    text_add(text, "%s='", name);
    for (const char *at = value; *at; at++)
        text_add(text, *at == '\'' ? "%c\\''" : "%c", *at);
    text_add(text, "'\n");
}

Ran run_script(Workspace *workspace, int status, const char *script)
{
    Text text = {.arena = workspace->arena};
    add_variable(&text, "repository", workspace->repository);
    add_variable(&text, "build", path_folder(workspace->arena, WHET_BINARY));
    add_variable(&text, "built", path_folder(workspace->arena, workspace->whet));
    add_variable(&text, "compiler", WHET_COMPILER);
    add_variable(&text, "prefix", beside(workspace, "prefix"));
    text_add(&text, "%s%s\n", PRELUDE, script);
    write_file("../script", text_string(&text));

    Ran ran = finish_command(workspace, start_command(workspace, "bash ../script", -1));
    if (ran.status != status) {
        fprintf(stderr, "%s%s", ran.out, ran.err);
        fail_msg("`%s` exited with %d, not %d", script, ran.status, status);
    }
    return ran;
}

void skip_if_sanitized(void)
{
    if (strstr(WHET_COMPILER, "-fsanitize"))
        skip();
}

const char *install_whet(Workspace *workspace)
{
    run_script(workspace, 0, "make_whet install PREFIX=\"$prefix\"");
    return beside(workspace, "prefix");
}

void build_installed(Workspace *workspace, const char *program, const char *arguments)
{
    run_script(workspace, 0,
               arena_format(workspace->arena,
                            "$compiler -O1 -Wall -Wextra -Werror %s $(pkg-config --cflags --libs whet) "
                            "-Wl,-rpath,\"$(pkg-config --variable=libdir whet)\" -o %s",
                            arguments, program));
}
