/* `whet tune`. Everything that can be wrong with the input is found before the search begins, so that a mistake never
 * costs the budget and never touches the config. */
#include "autotune/capture/folder.h"
#include "autotune/cli/command.h"
#include "autotune/cli/defaults.h"
#include "autotune/cli/flags.h"
#include "autotune/cli/progress.h"
#include "autotune/cli/results.h"
#include "autotune/cli/tune_options.h"
#include "autotune/measure/clock.h"
#include "autotune/measure/io_guard.h"
#include "autotune/measure/team.h"
#include "autotune/record/config.h"
#include "autotune/record/description.h"
#include "autotune/record/file.h"
#include "autotune/record/journal.h"
#include "autotune/tune/devices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of processors, while a GPU is timed: whet and its worker need one each. */
enum { KEPT_FREE = 2, MOST_BUILDERS = 4 };

static volatile sig_atomic_t interrupt_flag;

typedef struct {
    Arena *arena;
    TuneSettings settings;
    Toolchain toolchain;
    Progress progress;
    const Loading *loading;
    EntryList entries;
    int outdone; /* how many of them gave way to faster ones in the config */
} Tuning;

static void raise_flag(int signal_number)
{
    (void)signal_number;
    interrupt_flag = 1;
}

static void carry_on(int signal_number)
{
    (void)signal_number;
}

static void handle_signals(void)
{
    /* Under nohup, a hang-up stays ignored. */
    struct sigaction stop = {.sa_handler = raise_flag, .sa_flags = SA_RESTART}, hang_up;
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    if (!sigaction(SIGHUP, NULL, &hang_up) && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &stop, NULL);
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

static bool keep(void *user, const TuneResult *result, const char **error)
{
    Tuning *tuning = user;
    tuning->entries = entries_of(tuning->arena, &tuning->settings.request, result, tuning->loading);
    if (result->status == TUNE_INTERRUPTED)
        return config_add_unless_outdone(tuning->arena, tuning->settings.config, tuning->entries, &tuning->outdone,
                                         error);
    return config_add(tuning->arena, tuning->settings.config, tuning->entries, error);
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

static bool find_devices(Arena *arena, TuneSettings *settings, const char **error)
{
    DeviceList present = {0};
    const char *warning = NULL;
    if (!strcmp(settings->device, "cpu"))
        PUSH(arena, present, cpu_device(arena));
    else
        present = devices_present(arena, &warning);
    if (warning)
        complain(warning);
    settings->request.devices = devices_select(arena, present, settings->device, error);
    /* Resident arrays lie on one device, and pins name the choices of one. */
    DeviceList *devices = &settings->request.devices;
    if (devices->count > 1 && (settings->request.device_data || settings->request.pins.count))
        devices->count -= devices->items[devices->count - 1].kind == DEVICE_MIXED;
    return devices->count > 0;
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

static bool prepare(Tuning *tuning, const char **error)
{
    Arena *arena = tuning->arena;
    TuneSettings *settings = &tuning->settings;
    TuneRequest *request = &settings->request;
    if (settings->threads)
        set_threads(arena, settings->threads);
    if (!check_outputs(arena, settings, error) || !find_devices(arena, settings, error))
        return false;
    if (settings->capture && !settings->import.function)
        settings->import.function = capture_function(arena, settings->capture);
    const Program *program = import_program(arena, &settings->import, error);
    if (!program || (*error = program->name_clash) ||
        (request->refuses_io && (*error = io_in_source(arena, program))) ||
        (settings->capture && (*error = load_capture(arena, settings, program))))
        return false;
    if (!(request->arguments = arguments_parse(arena, program, &settings->arguments, error)) ||
        !toolchain_find(arena, settings->compiler, settings->import.flags, settings->links, &tuning->toolchain, error))
        return false;

    const char *const *defaults = defaults_read(arena, request->arguments, settings->defaults, error);
    if (!defaults)
        return false;
    tuning->loading = describe_loading(arena, program, settings->import.flags, request->arguments->integers, defaults);

    request->toolchain = &tuning->toolchain;
    request->journal = journal_path(arena, settings->config);
    request->builders = processor_count() - KEPT_FREE < MOST_BUILDERS ? processor_count() - KEPT_FREE : MOST_BUILDERS;
    request->interrupt = &interrupt_flag;
    request->generate = generate_variant;
    request->report = report;
    request->keep = keep;
    request->user = tuning;
    return true;
}

static Status present(const Tuning *tuning, const TuneResult *result)
{
    Arena *arena = tuning->arena;
    const TuneSettings *settings = &tuning->settings;
    if (!result->devices.count)
        return fail(STATUS_INTERRUPTED, "interrupted before any variant had been checked; nothing was saved");

    fputs(settings->json ? summary_json(arena, tuning->entries, result, settings->config)
                         : summary_text(arena, settings->request.arguments, tuning->entries, result, settings->config),
          stdout);
    fflush(stdout);
    const DeviceResult *best = fastest_result(tuning->entries, result);
    const char *error = NULL;
    if (settings->dump && !dump_write(arena, settings->dump, best->snapshots, &error))
        return fail(STATUS_FAILED, error);
    if (settings->dump && best->original_won)
        complain(best->snapshots.count ? "the original won, so --dump shows the variant that came nearest"
                                       : "no loop was rewritten, so --dump has nothing to show");
    if (tuning->outdone)
        complain("where an earlier run had found something faster, the config keeps that");
    if (result->status == TUNE_INTERRUPTED)
        return fail(STATUS_INTERRUPTED, "interrupted; the best so far is saved, and the same command resumes");
    return STATUS_DONE;
}

static Status run(Arena *arena, const CommandLine *line)
{
    double started = clock_seconds();
    Tuning tuning = {.arena = arena};
    const char *error = NULL;
    if (!tune_settings_read(arena, line, &tuning.settings, &error) ||
        !compiler_flags(arena, line, tuning.settings.compile_commands, &tuning.settings.import.flags, &error) ||
        !prepare(&tuning, &error))
        return fail(STATUS_BAD_INPUT, error);

    handle_signals();
    tuning.settings.request.started = started;
    tuning.progress = progress_start(arena, &tuning.settings.request);
    TuneResult result = tune(arena, &tuning.settings.request);
    progress_clear(&tuning.progress);
    if (result.status == TUNE_BAD_INPUT || result.status == TUNE_FAILED)
        return fail(result.status == TUNE_FAILED ? STATUS_FAILED : STATUS_BAD_INPUT, result.error);
    return present(&tuning, &result);
}

const Command tune_command = {"tune",
                              "Searches for the fastest right variant of a function, and records it in a config.",
                              {"FILE.c", tune_options, TUNE_OPTION_COUNT, true},
                              run};
