/* `whet compare`. Every kernel has its first seed before any has a second, and the CSV is written after each race, so
 * a comparison that is cut short is a smaller one. */
#include "autotune/cli/command.h"
#include "autotune/cli/compare_plan.h"
#include "autotune/cli/interrupts.h"
#include "autotune/record/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_COUNT = 1000000 };

enum { OPTION_KERNEL, OPTION_SETTING, OPTION_COMMON, OPTION_EVALUATIONS, OPTION_SEEDS, OPTION_OUTPUT };

static const Option options[] = {
    [OPTION_KERNEL] = {"--kernel", "'FILE.c OPTIONS'", "a function to tune, with its own options of whet tune", true},
    [OPTION_SETTING] = {"--setting", "'NAME=OPTIONS'", "a way to tune; the others are compared with the first", true},
    [OPTION_COMMON] = {"--common", "'OPTIONS'", "options of whet tune for all; write --common='...'", false},
    [OPTION_EVALUATIONS] = {"--evaluations", "N", "the trials of a tuning, unless its setting says; 30 by default",
                            false},
    [OPTION_SEEDS] = {"--seeds", "N", "how often to tune each kernel in each way; 3 by default", false},
    [OPTION_OUTPUT] = {"-o", "FILE.csv", "where to write the samples; comparison.csv by default", false},
};

static void announce(const Kernel *kernel, long seed, const Setting *setting)
{
    fprintf(stderr, "%s, seed %ld: tuning under %s\n", kernel->name, seed, setting->name);
}

static void report_heat(Arena *arena, const Comparison *comparison, const Heat *heat)
{
    const char *name = arena_format(arena, "%s, seed %ld", comparison->kernels.items[heat->kernel].name, heat->seed);
    for (int setting = 0; setting < comparison->settings.count; setting++)
        if (heat->entrants[setting].problem)
            complain(arena_format(arena, "%s, under %s: %s", name, comparison->settings.items[setting].name,
                                  heat->entrants[setting].problem));
    FOR_EACH (note, heat->notes)
        complain(arena_format(arena, "%s: %s", name, *note));
}

/* These two return what is wrong, or NULL. */
static const char *read_count(Arena *arena, const CommandLine *line, int option, const char *otherwise, long *count)
{
    const char *text = option_value(line, option, otherwise);
    char *end = NULL;
    *count = strtol(text, &end, 10);
    return !*end && *count >= 1 && *count <= LARGEST_COUNT
               ? NULL
               : arena_format(arena, "%s %s: expected a whole number from 1 to %d", options[option].name, text,
                              LARGEST_COUNT);
}

static const char *read_request(Arena *arena, const CommandLine *line, const char *output, Comparison *comparison)
{
    if (!option_given(line, OPTION_KERNEL) || !option_given(line, OPTION_SETTING))
        return "give at least one --kernel and one --setting, as in\n    whet compare --kernel 'blur.c --set n=1000' "
               "--setting default --setting 'unfused=--without fusion'";
    long evaluations = 0;
    const char *error = read_count(arena, line, OPTION_SEEDS, "3", &comparison->seeds);
    if (error || (error = read_count(arena, line, OPTION_EVALUATIONS, "30", &evaluations)))
        return error;
    error = compare_plan(arena, evaluations, option_value(line, OPTION_COMMON, ""), line->values[OPTION_KERNEL],
                         line->values[OPTION_SETTING], comparison);
    if (error)
        return error;
    if (!strcmp(output, "-"))
        return "-o -: the samples go to a file, since the table goes to stdout";
    FOR_EACH (kernel, comparison->kernels)
        if (file_same(output, kernel->words->items[0]))
            return arena_format(arena, "-o %s: that is a kernel's source", output);
    return file_can_replace(arena, output, &error) ? NULL : error;
}

static bool save(const Comparison *comparison, const char *output)
{
    Arena *scratch = arena_new();
    const char *csv = comparison_csv(scratch, comparison), *error = NULL;
    bool saved = file_replace(scratch, output, csv, strlen(csv), &error);
    if (!saved)
        complain(error);
    arena_free(scratch);
    return saved;
}

static Status run(Arena *arena, const CommandLine *line)
{
    Comparison comparison = {0};
    const char *output = option_value(line, OPTION_OUTPUT, "comparison.csv");
    const char *error = read_request(arena, line, output, &comparison);
    if (error)
        return fail(STATUS_BAD_INPUT, error);

    catch_interrupts();
    bool saved = false;
    int incomplete = 0;
    for (long turn = 0; turn < comparison.seeds * comparison.kernels.count; turn++) {
        if (!comparison_run_heat(arena, &comparison, (int)(turn % comparison.kernels.count),
                                 turn / comparison.kernels.count, interrupt_flag(), announce))
            break;
        const Heat *heat = &comparison.heats.items[comparison.heats.count - 1];
        report_heat(arena, &comparison, heat);
        incomplete += !heat_is_complete(&comparison, heat);
        saved = save(&comparison, output);
    }
    if (!comparison.heats.count)
        return fail(STATUS_INTERRUPTED, "interrupted before the first race; nothing was written");

    fputs(comparison_table(arena, &comparison), stdout);
    if (saved)
        printf("The samples are in %s\n", output);
    fflush(stdout);
    if (incomplete)
        complain(arena_format(arena, "something failed in %d of %d races, which the means leave out", incomplete,
                              comparison.heats.count));
    if (*interrupt_flag())
        return fail(STATUS_INTERRUPTED, "interrupted; these are the races that had ended");
    return incomplete || !saved ? STATUS_FAILED : STATUS_DONE;
}

const Command compare_command = {"compare",
                                 "Tunes kernels in several ways, races the winners, and writes the samples as CSV.",
                                 {NULL, options, COUNT_OF(options), false},
                                 run};
