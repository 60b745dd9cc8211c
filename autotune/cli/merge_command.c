/* `whet merge`: one config from several. */
#include "autotune/cli/command.h"
#include "autotune/record/merge.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { OPTION_OUTPUT, OPTION_KEEP_PATHS };

static const Option options[] = {
    [OPTION_OUTPUT] = {"-o", "CONFIG.json", "the config to add to, which may be new or one of the inputs", false},
    [OPTION_KEEP_PATHS] = {"--keep-paths", NULL, "the inputs are copies: their paths start at the output's folder",
                           false},
};

static Status run(Arena *arena, const CommandLine *line)
{
    MergeRequest request = {line->operands, option_value(line, OPTION_OUTPUT, "-"),
                            option_given(line, OPTION_KEEP_PATHS)};
    if (!strcmp(request.output, "-"))
        return fail(STATUS_BAD_INPUT, "name the file to merge into with -o CONFIG.json");
    signal(SIGXFSZ, SIG_IGN); /* a full quota is an error like any other */
    Merged merged;
    const char *error = NULL;
    if (!merge_configs(arena, &request, &merged, &error))
        return fail(merged.bad_input ? STATUS_BAD_INPUT : STATUS_FAILED, error);
    FOR_EACH (remark, merged.remarks)
        complain(*remark);
    printf("%s has %d %s: %d added, %d replaced\n", request.output, merged.total,
           merged.total == 1 ? "entry" : "entries", merged.added, merged.replaced);
    return STATUS_DONE;
}

const Command merge_command = {
    "merge", "Joins configs, as from several machines.", {"CONFIG.json...", options, COUNT_OF(options), false}, run};
