/* `whet space`: the choices that tuning would make, and how many ways there are to make them. */
#include "autotune/cli/plugins.h"
#include "autotune/cli/problem_space.h"
#include "autotune/cli/scripting.h"
#include "autotune/cli/space_listing.h"
#include "autotune/cli/subject.h"
#include "autotune/cli/wording.h"
#include "autotune/problem/problem.h"

#include <stdio.h>

static const double DEFAULT_SECONDS = 3;

enum { OPTION_COUNT, OPTION_JSON, OPTION_BUDGET, OPTION_EVALUATIONS };

static const Option options[] = {
    [OPTION_COUNT] = {"--count", NULL, "write only the size", false},
    [OPTION_JSON] = {"--json", NULL, "write JSON, for scripts", false},
    [OPTION_BUDGET] = {"--budget", "TIME", "how long to count before settling for an estimate; 3s by default", false},
    [OPTION_EVALUATIONS] = {"--evaluations", "N", "or how many variants to generate on each device", false},
    {"--seed", "N", "for the estimate; 0 by default", false},
    {"--function", "NAME", "the function, where the file has several", false},
    {"--device", "cpu|opencl[:N]|mixed|all", "whose choices to list; cpu by default", false},
    {"--set", "NAME=VALUE", "a scalar, a member or a global", true},
    {"--input", "NAME=FILE.npy", "an array's contents", true},
    {"--extent", "NAME=EXPRESSION", "an array's length, where it cannot be inferred", true},
    {"--compile-commands", "PATH", "the compile_commands.json to take flags from, or its folder", false},
    {"--math", "relaxed|exact", "exact keeps the original's bits; relaxed by default", false},
    {"--deterministic", NULL, "the same bits on every run, with any number of threads", false},
    {"--script", "FILE", "take these steps in the place of the specializers'", false},
    SPECIALIZER_OPTION,
    {"--choose", "NAME=VALUE", "pin a choice", true},
    {"--without", "NAME", "leave out a pass or a specializer", true},
    {"--only", "NAME", "use no specializers but these", true},
};

/* Returns what is wrong with the pin, or NULL. */
static const char *check_pin(Arena *arena, ExplorationList explorations, Answer pin)
{
    bool asked = false;
    FOR_EACH (exploration, explorations) {
        const Dimension *dimension = space_dimension(exploration->space, pin.name);
        if (dimension && dimension_level(dimension, pin.value) >= 0)
            return NULL;
        asked |= dimension != NULL;
    }
    return arena_format(arena, "--choose %s=%d: %s%s; without it, `whet space` lists those that are", pin.name,
                        pin.value, asked ? "that value is not offered" : "that choice is not asked",
                        space_is_exact(explorations) ? "" : " in any variant that was generated");
}

/* Returns false if no variant came back. */
static bool explore_devices(Arena *arena, const TuneRequest *request, double seconds, ExplorationList *explorations)
{
    FOR_EACH (device, request->devices) {
        Exploration found = explore(arena, request, device, seconds / request->devices.count, request->evaluations);
        if (found.failures)
            complain(arena_format(arena,
                                  "%son %s, a specializer failed %s (%s); the variants behind that are not counted",
                                  found.count.probes ? "warning: " : "", device_label(arena, device),
                                  counted(arena, found.failures, "time"), found.failure));
        if (!found.count.probes)
            return false;
        PUSH(arena, *explorations, found);
    }
    return true;
}

static Status run(Arena *arena, const CommandLine *line)
{
    if (option_given(line, OPTION_COUNT) && option_given(line, OPTION_JSON))
        return fail(STATUS_BAD_INPUT, "--count does not go with --json, which has the size too");
    if (problem_is_named(line->operand))
        return show_problem_space(arena, line);
    TuneSettings settings;
    const TuneRequest *request = &settings.request;
    const char *error = NULL;
    if (!subject_read(arena, line, &settings, &error) || (error = check_script(arena, &settings, request->arguments)))
        return fail(STATUS_BAD_INPUT, error);

    bool is_limited = option_given(line, OPTION_BUDGET) || option_given(line, OPTION_EVALUATIONS);
    ExplorationList explorations = {0};
    if (!explore_devices(arena, request, is_limited ? request->budget : DEFAULT_SECONDS, &explorations))
        return STATUS_FAILED;
    FOR_EACH (pin, request->pins)
        if ((error = check_pin(arena, explorations, *pin)))
            return fail(STATUS_BAD_INPUT, error);

    if (!option_given(line, OPTION_COUNT)) {
        fputs((settings.json ? space_json : space_text)(arena, request->arguments->program->name, explorations),
              stdout);
        return STATUS_DONE;
    }
    printf("%.0f\n", space_size(explorations));
    if (!space_is_exact(explorations))
        complain("the size is an estimate");
    return STATUS_DONE;
}

const Command space_command = {"space",
                               "Lists the choices of a function or a problem, and counts them. It compiles nothing.",
                               {"FILE.c|PROBLEM.json", options, COUNT_OF(options), true},
                               run};
