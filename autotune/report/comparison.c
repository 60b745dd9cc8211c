/* A process for each tuning, so that none learns from another, and none can take the comparison down with it. The
 * times that chose a winner say little about it, so the winners are timed afresh, in turns on one bench. */
#include "autotune/report/comparison.h"

#include "autotune/measure/clock.h"
#include "autotune/measure/folder.h"
#include "autotune/record/config.h"
#include "autotune/record/journal.h"
#include "autotune/record/standing.h"
#include "autotune/report/history.h"

#include <math.h>
#include <string.h>

enum { MESSAGE_LINES = 5 };

/* Of the time that a heat's tunings took, for its race. */
static const double RACING_SHARE = 0.1, SHORTEST_RACE = 0.5, LONGEST_RACE = 30;

/* An error comes after any progress. */
static const char *last_lines(Arena *arena, const char *output)
{
    size_t end = strlen(output);
    while (end && output[end - 1] == '\n')
        end--;
    size_t start = end;
    for (int lines = 0; start && (output[start - 1] != '\n' || ++lines < MESSAGE_LINES);)
        start--;
    return arena_string(arena, output + start, end - start);
}

static void read_entries(Arena *arena, const char *config, Entrant *entrant)
{
    EntryList entries;
    if (!config_load(arena, config, &entries, &entrant->problem))
        return;
    Arena *scratch = arena_new();
    const Archive *archive = archive_read(scratch, journal_path(scratch, config));
    const Entry *fastest = entries.items;
    FOR_EACH (entry, entries) {
        History history = history_of(scratch, archive, entry);
        entrant->trials += history.attempts.count;
        entrant->failed_trials += history_count(&history, ATTEMPT_FAILED);
        if (entry_is_faster(entry, fastest))
            fastest = entry;
    }
    arena_free(scratch);
    if (!entries.count)
        entrant->problem = "tuning recorded nothing";
    entrant->entry = entrant->problem ? NULL : fastest;
}

static Entrant tune_apart(Arena *arena, StringList own_words, long seed, Interrupt interrupt)
{
    Folder folder = {0};
    Entrant entrant = {.problem = folder_make(arena, &folder)};
    if (entrant.problem)
        return entrant;
    const char *config = arena_format(arena, "%s/config.json", folder.path);
    const char *start[] = {"/proc/self/exe", "tune", "-o", config, arena_format(arena, "--seed=%ld", seed)};
    StringList words = {0};
    for (int index = 0; index < COUNT_OF(start); index++)
        PUSH(arena, words, start[index]);
    FOR_EACH (word, own_words)
        PUSH(arena, words, *word);

    double began = clock_seconds();
    ProcessResult result = process_run(arena, words, INFINITY, interrupt);
    entrant.tuning_seconds = clock_seconds() - began;
    if (result.succeeded)
        read_entries(arena, config, &entrant);
    else
        entrant.problem = arena_format(arena, "tuning failed: %s", last_lines(arena, result.output));
    folder_remove(&folder);
    return entrant;
}

/* The terms of the race: the loosest of the entrants', each of which has passed its own. Its function is NULL if there
 * are no entrants. */
static Entry terms_for(const Entrant *entrants, int count)
{
    Entry terms = {0};
    for (const Entrant *entrant = entrants; entrant < entrants + count; entrant++) {
        const Entry *entry = entrant->entry;
        if (!entry)
            continue;
        if (!terms.function)
            terms = *entry;
        if (strcmp(entry->device.kind, "opencl") != 0)
            terms.device = entry->device; /* which has the threads */
        if (strcmp(entry->math, "exact") != 0)
            terms.math = entry->math;
        terms.tolerance = fmax(terms.tolerance, entry->tolerance);
        terms.deterministic &= entry->deterministic;
    }
    return terms;
}

static Series series_kept(Arena *arena, const Series *series)
{
    Series kept = {.trial = series->trial};
    kept.trial.message = arena_format(arena, "%s", series->trial.message);
    FOR_EACH (sample, series->seconds)
        PUSH(arena, kept.seconds, *sample);
    return kept;
}

static void race_on(Arena *arena, Rerun *rerun, Machine *machine, Heat *heat, int count)
{
    LIST(Candidate) candidates = {0};
    double seconds = 0;
    for (Entrant *entrant = heat->entrants; entrant < heat->entrants + count; entrant++) {
        const Entry *entry = entrant->entry;
        const char *absence = NULL;
        seconds += RACING_SHARE * entrant->tuning_seconds;
        const Device *device = entry ? machine_device(machine, entry, &absence) : NULL;
        bool is_own_build = entry && entry->original_won && !entry->deterministic;
        if (device)
            PUSH(rerun->arena, candidates,
                 is_own_build ? (Candidate){0} : (Candidate){entry->text, entry->original_won ? NULL : device});
        else if (entry)
            entrant->problem = arena_format(arena, "%s", absence);
    }
    const Series *series =
        rerun_race(rerun, candidates.items, candidates.count, fmin(fmax(seconds, SHORTEST_RACE), LONGEST_RACE))->series;
    heat->original = series_kept(arena, &series[candidates.count]);
    for (Entrant *entrant = heat->entrants; entrant < heat->entrants + count; entrant++) {
        if (entrant->problem)
            continue;
        entrant->series = series_kept(arena, series++);
        entrant->speedup = series_ratio(&heat->original, &entrant->series);
        if (!heat->entrants->problem)
            entrant->relative = series_ratio(&heat->entrants->series, &entrant->series);
        Trial own = entrant->series.trial;
        if (own.status != TRIAL_OK)
            entrant->problem = arena_format(arena, "its winner failed in the race (%s): %s",
                                            trial_status_name(own.status), own.message);
        else if (entrant->speedup.interval.speedup <= 0)
            entrant->problem = arena_format(arena, "the original failed in the race: %s", heat->original.trial.message);
    }
    FOR_EACH (note, rerun->notes)
        PUSH(arena, heat->notes, arena_format(arena, "%s", *note));
}

static void race_winners(Arena *arena, Heat *heat, int count, const Kernel *kernel, Interrupt interrupt)
{
    Entry terms = terms_for(heat->entrants, count);
    if (!terms.function)
        return;
    Arena *scratch = arena_new();
    Machine machine = {.arena = scratch, .amendments = kernel->amendments, .interrupt = interrupt};
    Source source = find_source(scratch, &terms);
    BenchError error = {.message = source.message};
    Rerun *rerun = source.state == SOURCE_SAME ? rerun_open(scratch, &machine, &terms, source.program, &error) : NULL;
    if (rerun) {
        race_on(arena, rerun, &machine, heat, count);
        rerun_close(rerun);
    }
    for (Entrant *entrant = heat->entrants; !rerun && entrant < heat->entrants + count; entrant++)
        if (!entrant->problem)
            entrant->problem = arena_format(arena, "the race failed: %s", error.message);
    arena_free(scratch);
}

bool comparison_run_heat(Arena *arena, Comparison *comparison, int kernel, long seed, Interrupt interrupt,
                         void (*announce)(const Kernel *kernel, long seed, const Setting *setting))
{
    const Kernel *own = &comparison->kernels.items[kernel];
    int count = comparison->settings.count;
    Heat heat = {kernel, seed, .entrants = NEW_ARRAY(arena, Entrant, count)};
    /* No setting is always the first, which may find the machine cold. */
    for (int turn = 0; turn < count && !*interrupt; turn++) {
        int setting = (int)((turn + kernel + seed) % count);
        announce(own, seed, &comparison->settings.items[setting]);
        heat.entrants[setting] = tune_apart(arena, own->words[setting], seed, interrupt);
    }
    if (!*interrupt)
        race_winners(arena, &heat, count, own, interrupt);
    if (*interrupt)
        return false;
    PUSH(arena, comparison->heats, heat);
    return true;
}

bool heat_is_complete(const Comparison *comparison, const Heat *heat)
{
    for (int setting = 0; setting < comparison->settings.count; setting++)
        if (heat->entrants[setting].problem)
            return false;
    return true;
}
