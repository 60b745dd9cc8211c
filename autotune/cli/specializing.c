#include "autotune/cli/specializing.h"

#include "autotune/cli/conclusion.h"
#include "autotune/cli/subject.h"
#include "autotune/expression/translation.h"
#include "autotune/measure/io_guard.h"
#include "autotune/record/config.h"
#include "autotune/record/description.h"
#include "autotune/tune/untuned.h"

#include <stdlib.h>
#include <string.h>

StringList *tune_values(const CommandLine *line, const char *option)
{
    int index = 0;
    while (strcmp(line->grammar->options[index].name, option) != 0)
        index++;
    return &line->values[index];
}

void complete_tune_line(Arena *arena, CommandLine *line)
{
    line->has_dashes = true;
    StringList *device = tune_values(line, "--device");
    if (!device->count)
        PUSH(arena, *device, "cpu");
}

bool keep_roundings(Arena *arena, const char *source, CommandLine *line)
{
    StringList *math = tune_values(line, "--math"), *objective = tune_values(line, "--objective");
    if (!translation_needs_exact_math(source) || (math->count && strcmp(math->items[0], "relaxed") != 0))
        return false;
    *math = *tune_values(line, "--tolerance") = (StringList){0};
    PUSH(arena, *math, "exact");
    if (objective->count && !strcmp(objective->items[0], "accuracy"))
        *objective = *tune_values(line, "--slowdown") = (StringList){0};
    return true;
}

static bool prepare(Arena *arena, const CommandLine *line, TuneSettings *settings, const char **error)
{
    /* The CPU's description goes by OpenMP's environment. A bad value is refused before that is read. */
    FOR_EACH (threads, *tune_values(line, "--threads")) {
        setenv("OMP_NUM_THREADS", *threads, true);
        unsetenv("OMP_THREAD_LIMIT");
        unsetenv("OMP_DYNAMIC");
    }
    if (!subject_read(arena, line, settings, error) || !config_can_add(arena, settings->config, error))
        return false;
    TuneRequest *request = &settings->request;
    if (request->goal.objective != OBJECTIVE_TIME) {
        *error = "--objective needs a search, and so a budget";
        return false;
    }
    if (request->refuses_io && (*error = io_in_source(arena, request->arguments->program)))
        return false;
    Toolchain *toolchain = NEW(arena, Toolchain);
    request->toolchain = toolchain;
    return toolchain_find(arena, settings->compiler, settings->import.flags, settings->links, toolchain, error);
}

/* What a search has found for these sizes stays, if it is faster. */
static bool save(Arena *arena, const TuneSettings *settings, Finding *finding, const char **error)
{
    const TuneRequest *request = &settings->request;
    const Arguments *arguments = request->arguments;
    const Loading *loading =
        describe_loading(arena, arguments->program, settings->import.flags, arguments->integers, NULL);
    Invocation *invocation = NEW(arena, Invocation);
    *invocation = (Invocation){.sets = settings->arguments.sets,
                               .inputs = settings->arguments.inputs,
                               .extents = settings->arguments.extents,
                               .without = request->without,
                               .only = request->only,
                               .forced = request->forced,
                               .seed = (long)request->seed};
    finding->entries = entries_of(arena, request, &finding->result, loading);
    finding->is_saved = NEW_ARRAY(arena, bool, finding->entries.count);
    for (int index = 0; index < finding->entries.count; index++) {
        finding->entries.items[index].invocation = invocation;
        finding->is_saved[index] = true;
    }
    return config_add_unless_outdone(arena, settings->config, finding->entries, &finding->outdone, error);
}

Status specialize_file(Arena *arena, const CommandLine *line, bool is_translated, TuneResult *defaults)
{
    if (tune_values(line, "--budget")->count || tune_values(line, "--evaluations")->count)
        return tune_command.run(arena, line);
    TuneSettings settings;
    const char *error = NULL;
    if (!prepare(arena, line, &settings, &error))
        return fail(STATUS_BAD_INPUT, error);
    /* Expressions can call nothing but <math.h>, so the slow search of the built code for I/O would find none. */
    if (is_translated && !settings.import.flags.count && !settings.links.count)
        settings.request.refuses_io = false;
    *defaults = take_defaults(arena, &settings.request);
    Finding finding = {settings.request.arguments, .result = *defaults};
    bool has_result = finding.result.status == TUNE_DONE;
    if (has_result && !save(arena, &settings, &finding, &error))
        return fail(STATUS_FAILED, error);
    return conclude(arena, &settings, (FindingList){&finding, has_result}, &finding.result);
}
