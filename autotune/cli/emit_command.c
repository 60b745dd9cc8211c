/* `whet emit`: the user's file with the tuned functions in it. */
#include "autotune/cli/command.h"
#include "autotune/record/config.h"
#include "autotune/record/emit.h"
#include "autotune/record/file.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { OPTION_OUTPUT, OPTION_SOURCE, OPTION_DEVICE, OPTION_STRICT };

static const Option options[] = {
    [OPTION_OUTPUT] = {"-o", "FILE.c", "where to write; stdout by default", false},
    [OPTION_SOURCE] = {"--source", "FILE.c", "the source, if it has moved or the config names several", false},
    [OPTION_DEVICE] = {"--device", "cpu|all", "cpu: the file needs no OpenCL; all: it uses each device that won",
                       false},
    [OPTION_STRICT] = {"--strict", NULL, "write nothing, and exit with 1, if a function has changed since tuning",
                       false},
};

/* Returns what is wrong with writing there, or NULL. */
static const char *check_output(Arena *arena, const CommandLine *line, EntryList entries, const char *output)
{
    bool is_source = file_same(output, option_value(line, OPTION_SOURCE, ""));
    FOR_EACH (entry, entries)
        is_source |=
            file_same(output, entry->source) || (entry->problem && configuration_has_file(entry->problem, output));
    if (is_source || file_same(output, line->operand))
        return arena_format(arena, "-o %s: that is the %s, which whet emit never overwrites", output,
                            is_source ? "source" : "config");
    const char *error = NULL;
    return file_can_replace(arena, output, &error) ? NULL : error;
}

static Status run(Arena *arena, const CommandLine *line)
{
    const char *output = option_value(line, OPTION_OUTPUT, "-"), *error = NULL;
    bool to_stdout = !strcmp(output, "-") || !strcmp(output, "/dev/stdout");
    bool discarded = !strcmp(output, "/dev/null");
    const char *device = option_value(line, OPTION_DEVICE, NULL);
    if (device && strcmp(device, "cpu") != 0 && strcmp(device, "all") != 0)
        return fail(STATUS_BAD_INPUT, arena_format(arena, "--device %s: expected cpu or all", device));
    EntryList entries;
    EmitRequest request = {.source = option_value(line, OPTION_SOURCE, NULL),
                           .flags = line->has_dashes ? &line->flags : NULL};
    if (device)
        request.opencl = strcmp(device, "all") != 0 ? OPENCL_NEVER : OPENCL_WHERE_IT_WINS;
    Emitted emitted;
    if (!config_load(arena, line->operand, &entries, &error) ||
        (!to_stdout && !discarded && (error = check_output(arena, line, entries, output))) ||
        !emit_source(arena, entries, request, &emitted, &error))
        return fail(STATUS_BAD_INPUT, error);

    FOR_EACH (note, emitted.notes)
        complain(*note);
    FOR_EACH (warning, emitted.warnings)
        complain(*warning);
    if (emitted.warnings.count && option_given(line, OPTION_STRICT))
        return STATUS_FAILED;
    const char *text = text_string(&emitted.text);
    signal(SIGXFSZ, SIG_IGN); /* a full quota is an error like any other */
    if (to_stdout)
        fwrite(text, 1, emitted.text.length, stdout);
    else if (!discarded && !file_replace(arena, output, text, emitted.text.length, &error))
        return fail(STATUS_FAILED, error);
    return STATUS_DONE;
}

const Command emit_command = {
    "emit",
    "Writes the source file with each tuned function replaced by its fastest variants, or a header for a problem.",
    {"CONFIG.json", options, COUNT_OF(options), true},
    run};
