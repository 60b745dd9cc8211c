/* The steps are those with which `whet tune` opens its bench, but from an entry in the place of a command line. */
#include "autotune/report/rerun.h"

#include "ast/line_marks.h"
#include "autotune/capture/folder.h"
#include "autotune/handwritten/handwritten.h"
#include "autotune/measure/io_guard.h"
#include "autotune/measure/load.h"
#include "autotune/measure/median.h"
#include "autotune/measure/team.h"
#include "autotune/tune/references.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GENERATION_SECONDS = 180, FEWEST_ROUNDS = 3, MOST_ROUNDS = 100 };

/* A bench waits for the original for a tenth of its budget. */
static const double LEAST_BUDGET = 60, BUDGET_PER_WAIT = 10, SLOWER_HERE = 4;

static bool assigns(StringList words, const char *other)
{
    size_t length = strcspn(other, "=");
    FOR_EACH (word, words)
        if (strcspn(*word, "=") == length && !strncmp(*word, other, length))
            return true;
    return false;
}

static StringList amended(Arena *arena, StringList recorded, StringList given)
{
    StringList words = given;
    FOR_EACH (word, recorded)
        if (!assigns(given, *word))
            PUSH(arena, words, *word);
    return words;
}

/* For an entry from before invocations were recorded. Its sizes may be members or globals, which are no parameters. */
static Invocation invocation_from_signature(Arena *arena, const Entry *entry)
{
    Invocation invocation = {.forced =
                                 strcmp(entry->device.kind, "cpu") != 0 && entry->seconds >= entry->original.seconds};
    FOR_EACH (parameter, entry->parameters) {
        if (parameter->value)
            PUSH(arena, invocation.sets, arena_format(arena, "%s=%s", parameter->name, parameter->value));
        if (parameter->extent)
            PUSH(arena, invocation.extents, arena_format(arena, "%s=%s", parameter->name, parameter->extent));
    }
    FOR_EACH (size, entry->sizes)
        if (!assigns(invocation.sets, size->name))
            PUSH(arena, invocation.sets, arena_format(arena, "%s=%ld", size->name, size->value));
    return invocation;
}

static Invocation invocation_of(Arena *arena, const Entry *entry, const Amendments *amendments)
{
    Invocation invocation = entry->invocation ? *entry->invocation : invocation_from_signature(arena, entry);
    invocation.sets = amended(arena, invocation.sets, amendments->sets);
    invocation.inputs = amended(arena, invocation.inputs, amendments->inputs);
    invocation.extents = amended(arena, invocation.extents, amendments->extents);
    if (amendments->capture)
        invocation.capture = amendments->capture;
    return invocation;
}

static void note_difference(Rerun *rerun, const char *note)
{
    PUSH(rerun->arena, rerun->notes, note);
    rerun->differs = true;
}

static void note_other_sizes(Rerun *rerun)
{
    const Arguments *arguments = rerun->arguments;
    FOR_EACH (size, rerun->entry->sizes)
        for (int index = 0; index < arguments->program->parameters.count; index++)
            if (!strcmp(arguments->program->parameters.items[index].name, size->name) &&
                arguments->integers[index] != size->value)
                note_difference(rerun, arena_format(rerun->arena, "run with %s=%ld, but tuned with %ld", size->name,
                                                    arguments->integers[index], size->value));
}

/* Returns what is wrong, or NULL. */
static const char *find_arguments(Rerun *rerun, const Program *program)
{
    const Invocation *invocation = &rerun->invocation;
    Capture capture = {0};
    const char *error = program->name_clash;
    if (error || (!rerun->allows_io && (error = io_in_source(rerun->arena, program))))
        return error;
    if (invocation->capture && (error = capture_load(rerun->arena, invocation->capture, program, &capture)))
        return arena_format(rerun->arena, "%s\nif the recording has moved, --arguments says where it is now", error);
    ArgumentRequest request = {invocation->sets, invocation->inputs, invocation->extents, .supplied = capture.values};
    if (!(rerun->arguments = arguments_parse(rerun->arena, program, &request, &error)))
        return invocation->inputs.count
                   ? arena_format(rerun->arena, "%s\nif a file has moved, --input says where it is now", error)
                   : error;
    note_other_sizes(rerun);
    return NULL;
}

/* The reference may run on the device, so each rerun has a standard of its own. */
static const char *find_problems_arguments(Rerun *rerun, const Program *program)
{
    const Invocation *invocation = &rerun->invocation;
    if (invocation->sets.count || invocation->inputs.count || invocation->extents.count || invocation->capture)
        return "its arguments are the problem's, so --set, --input, --extent and --arguments do not apply";
    const Handwritten *handwritten = handwritten_of(program);
    Standard *standard = arena_copy(rerun->arena, &handwritten->standard, sizeof *standard);
    Arguments *arguments = arena_copy(rerun->arena, &handwritten->arguments, sizeof *arguments);
    standard->device = &rerun->device;
    arguments->standard = standard;
    rerun->arguments = arguments;
    return rerun->allows_io ? NULL : handwritten->io;
}

/* Threads that take turns on too few processors would say nothing of the variant. */
static void set_threads(Rerun *rerun)
{
    long tuned = rerun->entry->device.threads;
    if (rerun->device.kind == DEVICE_OPENCL || tuned < 1)
        return;
    rerun->threads = tuned < processor_count() ? (int)tuned : processor_count();
    rerun->device.cores = (int)fmin((double)tuned, CPU_SETSIZE);
    if (rerun->device.members) {
        Device *members =
            arena_copy(rerun->arena, rerun->device.members, (size_t)rerun->device.member_count * sizeof *members);
        members->cores = rerun->device.cores;
        rerun->device.members = members;
    }
    if (rerun->threads < tuned)
        note_difference(rerun, arena_format(rerun->arena, "run on %d thread%s, but tuned for %ld", rerun->threads,
                                            rerun->threads == 1 ? "" : "s", tuned));
    const char *before = getenv("OMP_NUM_THREADS");
    rerun->user_threads = before ? arena_format(rerun->arena, "%s", before) : NULL;
    setenv("OMP_NUM_THREADS", arena_format(rerun->arena, "%d", rerun->threads), true);
}

static bool open_bench(Rerun *rerun, const Toolchain *toolchain, BenchError *error)
{
    const Entry *entry = rerun->entry;
    VariantRequest generation = {.program = rerun->arguments->program,
                                 .arguments = rerun->arguments->integers,
                                 .exact = !strcmp(entry->math, "exact"),
                                 .deterministic = entry->deterministic};
    References references = {0};
    const char *cause = NULL;
    ChildEnding ending = entry->problem ? CHILD_DONE
                                        : generate_references(rerun->arena, generation, GENERATION_SECONDS,
                                                              rerun->interrupt, &references, &cause);
    if (ending != CHILD_DONE) {
        *error = (BenchError){ending == CHILD_INTERRUPTED ? BENCH_INTERRUPTED : BENCH_BROKEN,
                              arena_format(rerun->arena, "whet failed while preparing the function (%s)", cause)};
        return false;
    }
    double wait = entry->original.seconds * (entry->original.lower_bound ? 1 : SLOWER_HERE);
    BenchRequest request = {.arguments = rerun->arguments,
                            .toolchain = toolchain,
                            .references = references,
                            .exact = generation.exact,
                            .tolerance = entry->tolerance,
                            .device_data = !strcmp(entry->data, "device"),
                            .refuses_io = !rerun->allows_io,
                            .seed = (unsigned long)rerun->invocation.seed,
                            .budget = fmax(LEAST_BUDGET, BUDGET_PER_WAIT * wait),
                            .interrupt = rerun->interrupt,
                            .cold = entry->goal.cold};
    rerun->bench = bench_open(rerun->arena, &request, error);
    return rerun->bench != NULL;
}

/* Returns what is wrong, or NULL. */
static const char *prepare(Rerun *rerun, Machine *machine, const Program *program, Toolchain *toolchain)
{
    const Entry *entry = rerun->entry;
    const Amendments *amendments = &machine->amendments;
    const char *error = NULL;
    const Device *device = machine_device(machine, entry, &error);
    if (!device)
        return error;
    rerun->device = *device;
    if (!is_tuned_for(entry, device))
        note_difference(rerun,
                        arena_format(rerun->arena, "run on another processor than in tuning: %s, with %s", device->name,
                                     *device->instructions ? device->instructions : "no extensions"));
    if (entry->interface != VARIANT_INTERFACE)
        return arena_format(rerun->arena, "its variant has interface %ld, which this whet cannot call",
                            entry->interface);
    if (!machine_compiler(rerun->arena, machine, entry, toolchain, &error))
        return error;
    toolchain->links = amendments->links.count ? amendments->links : entry->links;
    FOR_EACH (link, toolchain->links)
        if (access(*link, R_OK) != 0)
            return arena_format(rerun->arena, "--link %s: %s", *link, strerror(errno));
    return (entry->problem ? find_problems_arguments : find_arguments)(rerun, program);
}

Rerun *rerun_open(Arena *arena, Machine *machine, const Entry *entry, const Program *program, BenchError *error)
{
    Rerun *rerun = NEW(arena, Rerun);
    *rerun = (Rerun){arena, entry, invocation_of(arena, entry, &machine->amendments),
                     .allows_io = machine->amendments.allows_io, .interrupt = machine->interrupt};
    rerun->loaded = machine_specializers(arena, machine, entry);
    Toolchain *toolchain = NEW(arena, Toolchain);
    *error = (BenchError){BENCH_BAD_INPUT, prepare(rerun, machine, program, toolchain)};
    if (!error->message) {
        set_threads(rerun);
        if (open_bench(rerun, toolchain, error)) {
            StringList notes = bench_baseline(rerun->bench).notes;
            FOR_EACH (note, notes)
                PUSH(arena, rerun->notes, *note);
            return rerun;
        }
    }
    if (!entry->invocation && error->fault == BENCH_BAD_INPUT)
        error->message = arena_format(
            arena, "%s\nthis entry does not record --input or --arguments; give any that it was tuned with",
            error->message);
    rerun_close(rerun);
    return NULL;
}

void rerun_close(Rerun *rerun)
{
    bench_close(rerun->bench);
    if (rerun->user_threads)
        setenv("OMP_NUM_THREADS", rerun->user_threads, true);
    else if (rerun->threads)
        unsetenv("OMP_NUM_THREADS");
}

Candidate rerun_winner(const Rerun *rerun)
{
    const Entry *entry = rerun->entry;
    return entry->original_won
               ? (Candidate){0}
               : (Candidate){with_todays_lines(rerun->arena, rerun->arguments->program, entry->text), &rerun->device};
}

const Interleaving *rerun_race(Rerun *rerun, const Candidate *candidates, int count, double seconds)
{
    Arena *arena = rerun->arena;
    Candidate *field = NEW_ARRAY(arena, Candidate, count + 1);
    memcpy(field, candidates, (size_t)count * sizeof *field);
    Interleaving *race = interleaving_begin(arena, rerun->bench, field, count + 1);
    Load before = load_now(bench_worker(rerun->bench));
    bool is_slow = bench_baseline(rerun->bench).seconds > seconds;
    interleaving_sample(race, (Rounds){is_slow ? FEWEST_ROUNDS : MEDIAN_RANGE_COUNT, MOST_ROUNDS, seconds});
    double others = load_of_others(before, load_now(bench_worker(rerun->bench)));
    interleaving_end(race);
    if (load_disturbs(others, rerun->threads ? rerun->threads : processor_count(), processor_count()))
        note_difference(rerun,
                        arena_format(arena, "other programs kept %.1f of %d processors busy, so the times may mislead",
                                     others, processor_count()));
    return race;
}
