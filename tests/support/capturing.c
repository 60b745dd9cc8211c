#include "tests/support/capturing.h"

#include "ast/import/import.h"

#include <stdlib.h>
#include <string.h>

Ran record(Workspace *workspace, const char *source, const char *options)
{
    write_file("program.c", source);
    run_expecting(workspace, 0, arena_format(workspace->arena, CAPTURE " %s", options));
    run_expecting(workspace, 0, "gcc -pthread recording.c -o recording -lm");
    return run_expecting(workspace, 0, "./recording");
}

SuppliedList recorded_values(Workspace *workspace, const char *folder)
{
    const char *error = NULL;
    const Program *program =
        import_program(workspace->arena, &(ImportRequest){.path = "program.c", .function = "f"}, &error);
    Capture capture = {0};
    if (!program || (error = capture_load(workspace->arena, folder, program, &capture)))
        fail_msg("%s", error);
    return capture.values;
}

const Supplied *supplied_named(SuppliedList values, const char *name)
{
    FOR_EACH (value, values)
        if (!strcmp(value->name, name))
            return value;
    fail_msg("`%s` was not recorded", name);
    abort();
}
