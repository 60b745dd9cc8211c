/* `whet tune`. Everything that can be wrong with the input is found before the search begins, so that a mistake never
 * costs the budget and never touches the config. */
#include "autotune/capture/folder.h"
#include "autotune/cli/command.h"
#include "autotune/cli/conclusion.h"
#include "autotune/cli/defaults.h"
#include "autotune/cli/equipment.h"
#include "autotune/cli/flags.h"
#include "autotune/cli/interrupts.h"
#include "autotune/cli/problem_tuning.h"
#include "autotune/cli/progress.h"
#include "autotune/cli/ranks.h"
#include "autotune/cli/results.h"
#include "autotune/cli/scripting.h"
#include "autotune/cli/tune_options.h"
#include "autotune/measure/clock.h"
#include "autotune/measure/io_guard.h"
#include "autotune/measure/team.h"
#include "autotune/record/config.h"
#include "autotune/record/description.h"
#include "autotune/record/file.h"
#include "autotune/record/journal.h"
#include "autotune/record/path.h"
#include "autotune/specialize/script.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of processors, while a GPU is timed: whet and its worker need one each. */
enum { KEPT_FREE = 2, MOST_BUILDERS = 4 };

/* What a size gets when those before it have used up the budget. */
static const double LEAST_BUDGET = 0.01;

typedef struct {
    Arena *arena;
    TuneSettings settings; /* as they are for the sizes that are being tuned */
    Toolchain toolchain;
    Progress progress;
    const Handwritten *handwritten; /* or NULL */
    const Loading *loading;
    ArgumentsList sizes;
    FindingList findings; /* those that have been saved */
    double budget;        /* what the sizes to come have left */
    int evaluations;
} Tuning;

typedef struct {
    const char *path, *role;
} TakenPath;

static void carry_on(int signal_number)
{
    (void)signal_number;
}

static void handle_signals(void)
{
    catch_interrupts();
    /* Under nohup, a hang-up stays ignored. */
    struct sigaction hang_up;
    if (!sigaction(SIGHUP, NULL, &hang_up) && hang_up.sa_handler != SIG_IGN)
        interrupt_on(SIGHUP);
    /* A closed stderr or a full quota must not lose the run. A handler, unlike SIG_IGN, is not passed on to programs.
     */
    struct sigaction survive = {.sa_handler = carry_on, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &survive, NULL);
    sigaction(SIGXFSZ, &survive, NULL);
}

static void report(void *user, const TuneEvent *event)
{
    progress_show(&((Tuning *)user)->progress, event);
}

static const Invocation *invocation_of_run(Arena *arena, const TuneSettings *settings)
{
    const ArgumentRequest *given = &settings->arguments;
    const TuneRequest *request = &settings->request;
    Invocation invocation = {given->sets,      given->inputs, given->extents,  settings->capture,
                             request->without, request->only, request->forced, .seed = (long)request->seed};
    invocation.script = request->script ? script_essence(arena, request->script) : NULL;
    FOR_EACH (origin, request->origins)
        PUSH(arena, invocation.specializers, origin->name);
    return arena_copy(arena, &invocation, sizeof invocation);
}

static bool keep(void *user, const TuneResult *result, const char **error)
{
    Tuning *tuning = user;
    const TuneRequest *request = &tuning->settings.request;
    Finding finding = {request->arguments, *result,
                       .entries = entries_of(tuning->arena, request, result, tuning->loading)};
    FOR_EACH (entry, finding.entries)
        entry->invocation = invocation_of_run(tuning->arena, &tuning->settings);
    if ((tuning->handwritten && !problem_complete(tuning->arena, tuning->handwritten, &finding, error)) ||
        !save_finding(tuning->arena, tuning->settings.config, &finding, error))
        return false;
    PUSH(tuning->arena, tuning->findings, finding);
    return true;
}

static StringList problem_files(const Tuning *tuning)
{
    return tuning->handwritten ? tuning->handwritten->files : (StringList){0};
}

static bool check_export(const Tuning *tuning, const char **error)
{
    Arena *arena = tuning->arena;
    const TuneSettings *settings = &tuning->settings;
    const char *path = settings->export;
    if (!strcmp(path, "-")) {
        *error = "--export -: the trials go to a file, since the result goes to stdout";
        return false;
    }
    LIST(TakenPath) taken = {0};
    if (settings->request.script)
        PUSH(arena, taken, (TakenPath){settings->request.script->path, "the script"});
    PUSH(arena, taken, (TakenPath){settings->import.path, "the source"});
    PUSH(arena, taken, (TakenPath){settings->config, "the config"});
    PUSH(arena, taken, (TakenPath){journal_path(arena, settings->config), "the journal"});
    StringList files = problem_files(tuning);
    FOR_EACH (file, files)
        PUSH(arena, taken, (TakenPath){*file, "a source"});
    FOR_EACH (other, taken)
        if (file_same(path, other->path) || !strcmp(path_resolved(arena, path), path_resolved(arena, other->path))) {
            *error = arena_format(arena, "--export %s: that is %s", path, other->role);
            return false;
        }
    return file_can_replace(arena, path, error);
}

static bool check_outputs(Arena *arena, const TuneSettings *settings, const char **error)
{
    if (!strcmp(settings->config, "-")) {
        *error = "-o -: a config is a file; --json writes the result to stdout";
        return false;
    }
    if (file_same(settings->config, settings->import.path)) {
        *error = arena_format(arena, "-o %s: that is the source; -o names the config to write, such as config.json",
                              settings->config);
        return false;
    }
    return config_can_add(arena, settings->config, error) &&
           (!settings->dump || dump_can_write(arena, settings->dump, error));
}

/* The CPU's description and the worker both go by OpenMP's environment. */
static void set_threads(Arena *arena, int threads)
{
    setenv("OMP_NUM_THREADS", arena_format(arena, "%d", threads), true);
    unsetenv("OMP_THREAD_LIMIT");
    unsetenv("OMP_DYNAMIC");
    if (threads > processor_count())
        complain(arena_format(arena,
                              "warning: %d threads must take turns on the %d processor%s here, so times will "
                              "say little about a machine that has more",
                              threads, processor_count(), processor_count() == 1 ? "" : "s"));
}

static const char *load_capture(Arena *arena, TuneSettings *settings, const Program *program)
{
    Capture capture;
    const char *error = capture_load(arena, settings->capture, program, &capture);
    if (error)
        return error;
    if (capture.calls > 1)
        complain(arena_format(arena, "tuning on %s, the largest of %d recorded calls; --arguments can name another",
                              capture.path, capture.calls));
    settings->arguments.supplied = capture.values;
    return NULL;
}

static bool find_arguments(Tuning *tuning, const Program *program, const char **error)
{
    ArgumentRequest request = tuning->settings.arguments;
    FOR_EACH (sets, tuning->settings.size_sets) {
        request.sets = *sets;
        const Arguments *arguments = arguments_parse(tuning->arena, program, &request, error);
        if (!arguments)
            return false;
        FOR_EACH (earlier, tuning->sizes)
            if ((*error = compare_sizes(tuning->arena, *earlier, arguments)))
                return false;
        PUSH(tuning->arena, tuning->sizes, arguments);
    }
    return true;
}

static bool prepare_function(Tuning *tuning, const CommandLine *line, const char **error)
{
    Arena *arena = tuning->arena;
    TuneSettings *settings = &tuning->settings;
    if (settings->reference) {
        *error = "--reference goes with a problem in JSON; a C function is its own reference";
        return false;
    }
    if (!compiler_flags(arena, line, settings->compile_commands, &settings->import.flags, error) ||
        !find_devices(arena, settings, error))
        return false;
    if (settings->capture && !settings->import.function)
        settings->import.function = capture_function(arena, settings->capture);
    const Program *program = import_program(arena, &settings->import, error);
    if (!program || (*error = program->name_clash) ||
        (settings->request.refuses_io && (*error = io_in_source(arena, program))) ||
        (settings->capture && (*error = load_capture(arena, settings, program))) ||
        !find_arguments(tuning, program, error))
        return false;

    const Arguments *last = tuning->sizes.items[tuning->sizes.count - 1];
    const char *const *defaults = defaults_read(arena, last, settings->defaults, error);
    if (!defaults)
        return false;
    tuning->loading = describe_loading(arena, program, settings->import.flags, last->integers, defaults);
    settings->request.generate = generate_variant;
    return true;
}

static bool prepare_problem(Tuning *tuning, const CommandLine *line, const char **error)
{
    if (!(tuning->handwritten = problem_prepare(tuning->arena, line, &tuning->settings, error)))
        return false;
    PUSH(tuning->arena, tuning->sizes, &tuning->handwritten->arguments);
    tuning->loading = handwritten_loading(tuning->arena, tuning->handwritten);
    return true;
}

static bool prepare(Tuning *tuning, const CommandLine *line, const char **error)
{
    Arena *arena = tuning->arena;
    TuneSettings *settings = &tuning->settings;
    TuneRequest *request = &settings->request;
    if (settings->threads)
        set_threads(arena, settings->threads);
    if (!check_outputs(arena, settings, error) ||
        !(problem_is_named(line->operand) ? prepare_problem : prepare_function)(tuning, line, error) ||
        (settings->export && !check_export(tuning, error)) ||
        !toolchain_find(arena, settings->compiler, settings->import.flags, settings->links, &tuning->toolchain,
                        error) ||
        !find_meter(arena, request, error))
        return false;

    request->toolchain = &tuning->toolchain;
    request->journal = journal_path(arena, settings->config);
    request->builders = processor_count() - KEPT_FREE < MOST_BUILDERS ? processor_count() - KEPT_FREE : MOST_BUILDERS;
    request->interrupt = interrupt_flag();
    request->report = report;
    request->keep = keep;
    request->user = tuning;
    request->has_sequel = true;
    tuning->budget = request->budget;
    tuning->evaluations = request->evaluations;
    FOR_EACH (arguments, tuning->sizes)
        if ((*error = check_script(arena, settings, *arguments)))
            return false;
    return true;
}

/* Even under --fresh, the sizes of one run learn from each other. */
static EntryList known_entries(const Tuning *tuning)
{
    if (!tuning->settings.request.fresh)
        return entries_in(tuning->arena, tuning->settings.config);
    EntryList entries = {0};
    FOR_EACH (finding, tuning->findings)
        FOR_EACH (entry, finding->entries)
            PUSH(tuning->arena, entries, *entry);
    return entries;
}

/* It gets an equal share of what is left. */
static TuneResult tune_at(Tuning *tuning, int size)
{
    Arena *arena = tuning->arena;
    TuneRequest *request = &tuning->settings.request;
    int left = tuning->sizes.count - size;
    tuning->settings.arguments.sets = tuning->settings.size_sets.items[size];
    request->arguments = tuning->sizes.items[size];
    request->known = known_entries(tuning);
    if (request->budget > 0)
        request->budget = fmax(tuning->budget / left, LEAST_BUDGET);
    if (request->evaluations)
        request->evaluations = tuning->evaluations > left ? tuning->evaluations / left : 1;
    if (tuning->sizes.count > 1)
        complain(arena_format(arena, "tuning with %s, size %d of %d", sizes_text(arena, request->arguments), size + 1,
                              tuning->sizes.count));

    tuning->progress = progress_start(arena, request);
    TuneResult result = tune(arena, request);
    progress_clear(&tuning->progress);
    tuning->budget -= result.spent;
    tuning->evaluations -= result.trials;
    request->leads = result.leads;
    request->started = clock_seconds();
    return result;
}

/* Returns the last result. Until all sizes are done, none is finished for the journal, so each can be resumed. */
static TuneResult tune_all(Tuning *tuning)
{
    TuneResult result = {0};
    LIST(Journal *) journals = {0};
    for (int size = 0; size < tuning->sizes.count && result.status == TUNE_DONE; size++) {
        result = tune_at(tuning, size);
        if (result.journal)
            PUSH(tuning->arena, journals, result.journal);
    }
    FOR_EACH (journal, journals) {
        const char *failure = journal_close(*journal, result.status == TUNE_DONE);
        if (failure)
            complain(arena_format(tuning->arena, "warning: %s", failure));
    }
    return result;
}

static bool set_up(Tuning *tuning, const CommandLine *line, struct Crew *crew, const char **error)
{
    Arena *arena = tuning->arena;
    TuneSettings *settings = &tuning->settings;
    if (!tune_settings_read(arena, line, settings, error))
        return false;
    settings->request.crew = crew;
    if (!prepare(tuning, line, error))
        return false;
    return brief_crew(arena, line, (Preparation){&settings->request, tuning->sizes, problem_files(tuning)}, error);
}

static bool prepare_rank(Arena *arena, const CommandLine *line, Preparation *preparation, const char **error)
{
    Tuning *tuning = arena_copy(arena, &(Tuning){.arena = arena}, sizeof *tuning);
    bool prepared = set_up(tuning, line, NULL, error);
    *preparation = (Preparation){&tuning->settings.request, .sizes = tuning->sizes};
    return prepared;
}

static Status lead(Arena *arena, const CommandLine *line, struct Crew *crew)
{
    double started = clock_seconds();
    Tuning tuning = {.arena = arena};
    const char *error = NULL;
    if (!set_up(&tuning, line, crew, &error))
        return fail(STATUS_BAD_INPUT, error);

    handle_signals();
    tuning.settings.request.started = started;
    TuneResult last = tune_all(&tuning);
    meter_close(tuning.settings.request.meter);
    return conclude(arena, &tuning.settings, tuning.findings, &last);
}

static Status run(Arena *arena, const CommandLine *line)
{
    return take_role(arena, line, (Roles){lead, prepare_rank});
}

const Command tune_command = {
    "tune",
    "Searches for the fastest right variant of a function or a kernel, and records it in a config.",
    {"PROBLEM.json|FILE.c", tune_options, TUNE_OPTION_COUNT, true},
    run};
