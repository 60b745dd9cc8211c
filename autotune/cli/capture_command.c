/* `whet capture`: the user's file with a recorder in one function. */
#include "ast/import/import.h"
#include "autotune/capture/recording.h"
#include "autotune/cli/command.h"
#include "autotune/cli/flags.h"
#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OPTION_FUNCTION, OPTION_INTO, OPTION_OUTPUT, OPTION_CALLS, OPTION_EXTENT, OPTION_COMPILE_COMMANDS };

static const Option options[] = {
    [OPTION_FUNCTION] = {"--function", "NAME", "the function, where the file has several", false},
    [OPTION_INTO] = {"--into", "FOLDER", "where the program is to save the arguments", false},
    [OPTION_OUTPUT] = {"-o", "FILE.c", "where to write; stdout by default", false},
    [OPTION_CALLS] = {"--calls", "N", "how many calls with distinct sizes to record; 4 by default", false},
    [OPTION_EXTENT] = {"--extent", "NAME=EXPRESSION", "an array's length, where it cannot be inferred", true},
    [OPTION_COMPILE_COMMANDS] = COMPILE_COMMANDS_OPTION,
};

/* Returns what is wrong with the options, or NULL. */
static const char *read_request(Arena *arena, const CommandLine *line, RecordingRequest *request)
{
    const char *into = option_value(line, OPTION_INTO, ""), *calls = option_value(line, OPTION_CALLS, "4");
    if (!*into)
        return "add --into FOLDER, which says where the program is to save the arguments";
    struct stat status;
    if (!stat(into, &status) && !S_ISDIR(status.st_mode))
        return arena_format(arena, "--into %s: that is not a folder", into);
    const char *folder = path_resolved(arena, into);
    if (strlen(folder) > LONGEST_CAPTURE_FOLDER)
        return arena_format(arena, "--into: the path has more than %d bytes", LONGEST_CAPTURE_FOLDER);
    char *end = NULL;
    long count = strtol(calls, &end, 10);
    if (*end || count < 1 || count > MOST_RECORDED_CALLS)
        return arena_format(arena, "--calls %s: expected a whole number from 1 to %d", calls, MOST_RECORDED_CALLS);
    *request = (RecordingRequest){.extents = line->values[OPTION_EXTENT], .folder = folder, .calls = (int)count};
    const char *error = NULL;
    return compiler_flags(arena, line, option_value(line, OPTION_COMPILE_COMMANDS, NULL), &request->flags, &error)
               ? NULL
               : error;
}

static const char *check_output(Arena *arena, const char *source, const char *output)
{
    if (file_same(output, source))
        return arena_format(arena, "-o %s: that is the source, which whet capture never overwrites", output);
    const char *error = NULL;
    return file_can_replace(arena, output, &error) ? NULL : error;
}

static bool import_both(Arena *arena, const CommandLine *line, RecordingRequest *request, const char **error)
{
    ImportRequest import = {
        .path = line->operand, .function = option_value(line, OPTION_FUNCTION, NULL), .flags = request->flags};
    if (!(request->program = import_program(arena, &import, error)))
        return false;
    import.runnable_sketch = true;
    request->runnable = import_program(arena, &import, error);
    if (request->runnable && strcmp(request->runnable->hash, request->program->hash) != 0)
        *error = arena_format(arena, "%s: changed while whet was reading it", line->operand);
    return request->runnable && !*error;
}

static Status run(Arena *arena, const CommandLine *line)
{
    const char *output = option_value(line, OPTION_OUTPUT, "-");
    bool to_stdout = !strcmp(output, "-") || !strcmp(output, "/dev/stdout"), discarded = !strcmp(output, "/dev/null");
    RecordingRequest request = {0};
    Text text = {.arena = arena};
    const char *error = read_request(arena, line, &request);
    if (error || (!to_stdout && !discarded && (error = check_output(arena, line->operand, output))) ||
        !import_both(arena, line, &request, &error) || (error = recording_write(&request, &text)))
        return fail(STATUS_BAD_INPUT, error);

    if (to_stdout)
        fwrite(text_string(&text), 1, text.length, stdout);
    else if (!discarded && !file_replace(arena, output, text_string(&text), text.length, &error))
        return fail(STATUS_FAILED, error);
    else
        complain(arena_format(arena, "build your program with %s in place of %s, run it, and tune with --arguments %s",
                              output, line->operand, option_value(line, OPTION_INTO, "")));
    return STATUS_DONE;
}

const Command capture_command = {"capture",
                                 "Writes the source file with a recorder in a function, for `whet tune --arguments`.",
                                 {"FILE.c", options, COUNT_OF(options), true},
                                 run};
