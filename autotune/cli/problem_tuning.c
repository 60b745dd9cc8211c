#include "autotune/cli/problem_tuning.h"

#include "autotune/cli/command.h"
#include "autotune/cli/equipment.h"
#include "autotune/cli/subject.h"
#include "autotune/cli/wording.h"
#include "autotune/search/space.h"
#include "autotune/tune/devices.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { LINE_WIDTH = 110 };

static bool has_option(const CommandLine *line, const char *name)
{
    return values_named(line, name).count > 0;
}

static const char *check_options(Arena *arena, const CommandLine *line, const TuneSettings *settings)
{
    static const char ARGUMENTS[] = "its Arguments say what the kernel gets", AS_WRITTEN[] = "whet rewrites nothing";
    static const char OPTIONS[] = "its CompilerOptions say how the kernel is built";
    static const char *const REFUSED[][2] = {
        {"--set", ARGUMENTS},      {"--default", ARGUMENTS},        {"--input", ARGUMENTS},
        {"--extent", ARGUMENTS},   {"--arguments", ARGUMENTS},      {"--compile-commands", OPTIONS},
        {"--link", OPTIONS},       {"--deterministic", AS_WRITTEN}, {"--specializer", AS_WRITTEN},
        {"--without", AS_WRITTEN}, {"--only", AS_WRITTEN},          {"--script", AS_WRITTEN},
        {"--dump", AS_WRITTEN}};
    for (int index = 0; index < COUNT_OF(REFUSED); index++)
        if (has_option(line, REFUSED[index][0]))
            return arena_format(arena, "%s does not go with a problem: %s", REFUSED[index][0], REFUSED[index][1]);
    if (line->flags.count)
        return arena_format(arena, "flags after -- do not go with a problem: %s", OPTIONS);
    if (settings->request.goal.objective == OBJECTIVE_ACCURACY)
        return "--objective accuracy does not go with a problem, which has no run in higher precision";
    return settings->import.function && !settings->reference
               ? "--function goes with a problem only to name the function of --reference"
               : NULL;
}

static const char *read_pins(Arena *arena, const CommandLine *line, Handwritten *handwritten)
{
    const TuningProblem *problem = handwritten->request.problem;
    StringList words = values_named(line, "--choose");
    const char *error = NULL;
    FOR_EACH (word, words) {
        const char *equals = strchr(*word, '=');
        Answer pin;
        if (!equals)
            return arena_format(arena, "--choose %s: expected NAME=VALUE", *word);
        if (!problem_answer(arena, problem, arena_string(arena, *word, (size_t)(equals - *word)), equals + 1, &pin,
                            &error))
            return error;
        if (answers_find(handwritten->pins, pin.name))
            return arena_format(arena, "--choose %s is given twice", pin.name);
        PUSH(arena, handwritten->pins, pin);
    }
    return problem_choose(arena, problem, handwritten->pins, (AnswerList){0}, &(ChoiceList){0}, &error) ? NULL : error;
}

static const char *read_budget(Arena *arena, const CommandLine *line, const TuningProblem *problem,
                               TuneRequest *request)
{
    if (has_option(line, "--budget") || has_option(line, "--evaluations"))
        return NULL;
    double count = (double)problem->budget_count;
    ProblemCount space;
    const char *error = NULL;
    if (problem->budget_fraction > 0) {
        if (!problem_count(arena, problem, request->pins, request->seed, &space, &error))
            return error;
        count = fmin(count > 0 ? count : INFINITY, ceil(problem->budget_fraction * space.valid));
    }
    if (count > 0 || problem->budget_seconds > 0) {
        request->budget = fmin(problem->budget_seconds, INT_MAX);
        request->evaluations = (int)fmin(count, INT_MAX);
    }
    return NULL;
}

/* By its Name, or else by its numbers. A platform's devices are listed together, and have one driver. */
static const Device *described_device(const ProblemKernel *kernel, DeviceList present)
{
    int platform = -1, number = 0;
    const char *driver = NULL;
    FOR_EACH (device, present) {
        if (device->kind != DEVICE_OPENCL)
            continue;
        bool starts_platform = !driver || strcmp(driver, device->driver) != 0;
        driver = device->driver;
        platform += starts_platform;
        number = starts_platform ? 0 : number + 1;
        if (kernel->device_name ? strcasestr(device->name, kernel->device_name) != NULL
                                : platform == (kernel->platform < 0 ? 0 : kernel->platform) &&
                                      number == (kernel->device < 0 ? 0 : kernel->device))
            return device;
    }
    return NULL;
}

/* As --device takes it. A file is often from another machine, so a Device that is not here is no error. */
static const char *kernels_device(Arena *arena, const TuningProblem *problem, bool has_ranks)
{
    const ProblemKernel *kernel = &problem->kernel;
    if (!kernel->device_name && kernel->platform < 0 && kernel->device < 0)
        return "opencl";
    const char *warning = NULL;
    const Device *device = has_ranks ? NULL : described_device(kernel, devices_present(arena, &warning));
    if (device)
        return device_label(arena, device);
    complain(arena_format(arena, "%s: its Device is not %s; --device chooses one", problem->path,
                          has_ranks ? "used with ranks" : "here, so the usual one is taken"));
    return "opencl";
}

static const char *choose_devices(Arena *arena, const CommandLine *line, const Handwritten *handwritten,
                                  TuneSettings *settings)
{
    TuneRequest *request = &settings->request;
    bool is_c = handwritten->request.problem->kernel.language == PROBLEM_C;
    const char *error = NULL;
    if (!has_option(line, "--device") || (is_c && !strcmp(settings->device, "all")))
        settings->device = is_c ? "cpu" : kernels_device(arena, handwritten->request.problem, request->crew);
    if (is_c && request->device_data)
        return "--data device does not go with a C function";
    if (!find_devices(arena, settings, &error))
        return error;
    DeviceList fitting = {0};
    FOR_EACH (device, request->devices)
        if (device->kind == (is_c ? DEVICE_CPU : DEVICE_OPENCL))
            PUSH(arena, fitting, *device);
    request->devices = fitting;
    request->device_data |= !is_c && !has_option(line, "--data");
    return fitting.count
               ? NULL
               : arena_format(arena, "--device %s: `%s` is %s", settings->device, handwritten->program.name,
                              is_c ? "a C function, which runs on the cpu" : "a kernel, which needs an OpenCL device");
}

static const char *check_compilers(Arena *arena, const Handwritten *handwritten, TuneSettings *settings)
{
    StringList compilers = handwritten_compilers(arena, handwritten);
    if (compilers.count && settings->compiler)
        return "--cc does not go with a problem that names its Compiler; --choose pins a parameter";
    Toolchain toolchain;
    const char *error = NULL;
    FOR_EACH (compiler, compilers)
        if (!toolchain_find(arena, *compiler, (StringList){0}, (StringList){0}, &toolchain, &error))
            return arena_format(arena, "%s: the Compiler `%s` does not run here, or does not take gcc's options",
                                handwritten->program.path, *compiler);
    return NULL;
}

const Handwritten *problem_prepare(Arena *arena, const CommandLine *line, TuneSettings *settings, const char **error)
{
    TuneRequest *request = &settings->request;
    if ((*error = check_options(arena, line, settings)))
        return NULL;
    HandwrittenRequest wanted = {problem_read(arena, settings->import.path, error), settings->reference,
                                 settings->import.function, request->seed};
    Handwritten *handwritten = wanted.problem ? handwritten_load(arena, &wanted, error) : NULL;
    if (!handwritten || (*error = read_pins(arena, line, handwritten)))
        return NULL;
    request->pins = handwritten->pins;
    if ((request->refuses_io && (*error = handwritten->io)) ||
        (*error = read_budget(arena, line, wanted.problem, request)) ||
        (*error = choose_devices(arena, line, handwritten, settings)) ||
        (*error = check_compilers(arena, handwritten, settings)))
        return NULL;
    FOR_EACH (warning, wanted.problem->warnings)
        complain(*warning);
    if (wanted.problem->search && !has_option(line, "--strategy"))
        complain(arena_format(arena, "%s: its Search is not used; --strategy chooses one", wanted.problem->path));
    handwritten->standard.device = request->devices.items;
    request->generate = generate_handwritten;
    request->forced = true; /* the default configuration is a variant like any other */
    return handwritten;
}

bool problem_complete(Arena *arena, const Handwritten *handwritten, Finding *finding, const char **error)
{
    for (int index = 0; index < finding->entries.count; index++) {
        DeviceResult *result = &finding->result.devices.items[index];
        Entry *entry = &finding->entries.items[index];
        *error = result->original_won ? arena_format(arena, "on %s, no configuration was found that works: %s",
                                                     device_label(arena, result->device), result->reason)
                                      : handwritten_complete(arena, handwritten, entry);
        if (*error)
            return false;
        if (result->stored && strcmp(result->stored->compiler, entry->compiler) != 0)
            result->stored = NULL; /* so that it is written again, with today's */
    }
    return true;
}

static const char *sizes_of(Arena *arena, const long *sizes, int count)
{
    Text text = {.arena = arena};
    for (int index = 0; index < count; index++)
        text_add(&text, "%s%ld", index ? " x " : "", sizes[index]);
    return text_string(&text);
}

const char *configuration_lines(Arena *arena, const Entry *entry)
{
    const Configuration *configuration = entry->problem;
    Text lines = {.arena = arena}, line = lines, *text = &lines;
    text_add(text, "The best configuration:\n");
    FOR_EACH (definition, configuration->values) {
        if (line.length && line.length + strlen(definition->name) + strlen(definition->value) > LINE_WIDTH) {
            add_safe_line(text, " ", text_string(&line));
            line = (Text){.arena = arena};
        }
        const char *quote = strchr(definition->value, ' ') ? "'" : "";
        text_add(&line, " %s=%s%s%s", definition->name, quote, definition->value, quote);
    }
    add_safe_line(text, " ", text_string(&line));
    if (configuration->dimensions)
        text_add(text, "  on %s work-items, in groups of %s\n",
                 sizes_of(arena, configuration->global, configuration->dimensions),
                 sizes_of(arena, configuration->local, configuration->dimensions));
    return text_string(text);
}

void add_failed_trials(Text *text, const TuneResult *result)
{
    Text counts = {.arena = text->arena};
    for (TrialStatus status = TRIAL_BUILD_FAILED; status < TRIAL_CUT_SHORT; status++) {
        int count = 0;
        FOR_EACH (trial, result->tried)
            count += trial->status == status;
        if (count)
            text_add(&counts, "%s%d %s", counts.length ? ", " : "", count, trial_status_name(status));
    }
    if (counts.length)
        text_add(text, "Configurations that failed: %s\n", text_string(&counts));
}
