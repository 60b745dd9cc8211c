#include "tests/support/project.h"

#include <sys/stat.h>

static const char *read_input(Workspace *workspace, const char *name)
{
    return read_file(workspace,
                     arena_format(workspace->arena, "%s/tests/end_to_end/inputs/%s", workspace->repository, name));
}

Workspace *project_create(void **state)
{
    Workspace *workspace = *state;
    assert_false(mkdir("src", 0777) || mkdir("include", 0777));
    write_file("src/kernel.c", replaced(workspace->arena, read_input(workspace, "kernel.c"), "MARK", "caf\xe9"));
    write_file("src/driver.c", read_input(workspace, "driver.c"));
    write_file("include/weight.h", "#define WEIGHT 2\n");
    return workspace;
}
