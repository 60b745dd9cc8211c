/* Problems for hand-written kernels, in few words. JSON is written with ` for its quotes. */
#ifndef WHET_TESTS_SUPPORT_PROBLEMS_H
#define WHET_TESTS_SUPPORT_PROBLEMS_H

#include "autotune/record/config.h"
#include "tests/support/workspace.h"

#include <string.h>

#define PARAMETER(name, values) "{`Name`: `" name "`, `Type`: `int`, `Values`: `" values "`}"
#define WORDS(name, values) "{`Name`: `" name "`, `Type`: `string`, `Values`: `" values "`}"
#define SCALAR(name, type, value)                                                                                      \
    "{`Name`: `" name "`, `Type`: `" type "`, `MemoryType`: `Scalar`, `FillValue`: " value "}"
#define VECTOR(name, type, rest)                                                                                       \
    "{`Name`: `" name "`, `Type`: `" type "`, `MemoryType`: `Vector`, `Size`: 64, " rest "}"
#define RANDOM_INPUT "`AccessType`: `ReadOnly`, `FillType`: `Random`"
#define ZEROS "`FillType`: `Constant`, `FillValue`: 0"

/* Writes p.json. `kernel` has the members of KernelSpecification. */
static inline void write_problem(Workspace *workspace, const char *parameters, const char *kernel)
{
    char *text = arena_format(workspace->arena,
                              "{`ConfigurationSpace`: {`TuningParameters`: [%s]}, `KernelSpecification`: {%s}}",
                              parameters, kernel);
    for (char *c = text; (c = strchr(c, '`'));)
        *c = '"';
    write_file("p.json", text);
}

static inline void edit_file(Workspace *workspace, const char *path, const char *old, const char *replacement)
{
    write_file(path, replaced(workspace->arena, read_file(workspace, path), old, replacement));
}

static inline void copy_example(Workspace *workspace, const char *name)
{
    write_file(name, read_file(workspace, arena_format(workspace->arena, "%s/examples/handwritten/%s",
                                                       workspace->repository, name)));
}

static inline Entry only_entry(Workspace *workspace)
{
    EntryList entries;
    const char *error = NULL;
    assert_true(config_load(workspace->arena, "config.json", &entries, &error));
    assert_int_equal(entries.count, 1);
    return entries.items[0];
}

/* The journal's first trial with this choice, such as "\"MODE\":2", from its status on. */
static inline const char *trial_with(Workspace *workspace, const char *choice)
{
    const char *line = strstr(read_file(workspace, "config.json.journal"), choice);
    assert_non_null(line);
    return arena_string(workspace->arena, line, strcspn(line, "\n"));
}

#endif
