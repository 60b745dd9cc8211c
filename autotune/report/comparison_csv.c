/* One flat table, so that any tool can group it. A cell is empty where there is no value. */
#include "autotune/report/comparison.h"

#include <string.h>

static const char HEADER[] = "kernel,setting,options,seed,status,message,trials,failed_trials,tuning_seconds,winner,"
                             "seconds,original_seconds,original_lower_bound,speedup,speedup_low,speedup_high,relative,"
                             "relative_low,relative_high,"
                             "confidence,device_kind,device,driver,threads,instructions,compiler,whet,round,sample_"
                             "seconds,original_sample_seconds\n";

static void add_cell(Text *row, const char *cell)
{
    bool quoted = strpbrk(cell, ",\"\r\n");
    text_add_raw(row, "\"", quoted);
    for (; *cell; cell++) {
        text_add_raw(row, cell, 1);
        text_add_raw(row, "\"", *cell == '"');
    }
    text_add_raw(row, "\"", quoted);
    text_add_raw(row, ",", 1);
}

static const char *amount_text(Arena *arena, double amount)
{
    return amount > 0 ? arena_format(arena, "%.6g", amount) : "";
}

static void add_amounts(Text *row, const double *amounts, int count)
{
    for (int index = 0; index < count; index++)
        add_cell(row, amount_text(row->arena, amounts[index]));
}

static void add_hardware(Text *row, const Entry *entry)
{
    if (!entry) {
        text_add(row, ",,,,,,,");
        return;
    }
    const char *threads = arena_format(row->arena, "%ld", entry->device.threads);
    const char *cells[] = {entry->device.kind,         entry->device.name, entry->device.driver, threads,
                           entry->device.instructions, entry->compiler,    entry->whet};
    for (int index = 0; index < COUNT_OF(cells); index++)
        add_cell(row, cells[index]);
}

static const char *message_of(Arena *arena, const Heat *heat, const Entrant *entrant)
{
    Text notes = {.arena = arena};
    FOR_EACH (note, heat->notes)
        text_add(&notes, "%s%s", notes.length ? "; " : "", *note);
    return entrant->problem ? entrant->problem : text_string(&notes);
}

/* The cells that all of an entrant's rows share. */
static const char *common_cells(Arena *arena, const Comparison *comparison, const Heat *heat, int setting)
{
    const Entrant *entrant = &heat->entrants[setting];
    Text row = {.arena = arena};
    add_cell(&row, comparison->kernels.items[heat->kernel].name);
    add_cell(&row, comparison->settings.items[setting].name);
    add_cell(&row, comparison->settings.items[setting].options);
    text_add(&row, "%ld,%s,", heat->seed, entrant->problem ? "failed" : "ok");
    add_cell(&row, message_of(arena, heat, entrant));
    text_add(&row, "%d,%d,%.3f,%s,", entrant->trials, entrant->failed_trials, entrant->tuning_seconds,
             !entrant->entry                ? ""
             : entrant->entry->original_won ? "original"
                                            : "variant");
    if (entrant->problem) {
        text_add(&row, ",,,,,,,,,,");
    } else {
        SpeedupInterval speedup = entrant->speedup.interval, relative = entrant->relative.interval;
        add_amounts(&row, (const double[]){entrant->series.trial.seconds, heat->original.trial.seconds}, 2);
        add_cell(&row, entrant->speedup.lower_bound ? "true" : "false");
        const double ratios[] = {speedup.speedup,
                                 speedup.low,
                                 speedup.high,
                                 relative.speedup,
                                 relative.low,
                                 relative.high,
                                 speedup.pairs ? speedup.confidence : relative.confidence};
        add_amounts(&row, ratios, COUNT_OF(ratios));
    }
    add_hardware(&row, entrant->entry);
    return text_string(&row);
}

const char *comparison_csv(Arena *arena, const Comparison *comparison)
{
    Text text = {.arena = arena};
    text_add(&text, "%s", HEADER);
    FOR_EACH (heat, comparison->heats)
        for (int setting = 0; setting < comparison->settings.count; setting++) {
            const Entrant *entrant = &heat->entrants[setting];
            const char *common = common_cells(arena, comparison, heat, setting);
            SampleList own = entrant->series.seconds, original = heat->original.seconds;
            if (entrant->problem)
                text_add(&text, "%s,,\n", common);
            for (int round = 0; !entrant->problem && round < own.count; round++)
                text_add(&text, "%s%d,%s,%s\n", common, round + 1, amount_text(arena, own.items[round]),
                         amount_text(arena, round < original.count ? original.items[round] : 0));
        }
    return text_string(&text);
}
