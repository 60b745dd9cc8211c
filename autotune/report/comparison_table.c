/* Only heats in which every setting has a result count, so that all columns are means over the same work. What a
 * setting finds varies far more between seeds than its winner's time does in a race, so the interval is over seeds. */
#include "autotune/report/comparison.h"

#include <math.h>
#include <string.h>

enum { EVERY = -1 };

typedef struct {
    double speedup, relative; /* geometric means */
    double trials;
    bool lower_bound;
    int kernels, heats, wins;
} Mean;

static Mean kernel_mean(const Comparison *comparison, int setting, int kernel, long seed)
{
    Mean mean = {0};
    FOR_EACH (heat, comparison->heats) {
        if (heat->kernel != kernel || (seed != EVERY && heat->seed != seed) || !heat_is_complete(comparison, heat))
            continue;
        const Entrant *entrant = &heat->entrants[setting];
        mean.speedup += log(entrant->speedup.interval.speedup);
        mean.relative += log(entrant->relative.interval.speedup);
        mean.trials += entrant->trials;
        mean.lower_bound |= entrant->speedup.lower_bound;
        mean.wins += entrant->relative.interval.speedup > 1;
        mean.heats++;
    }
    if (mean.heats) {
        mean.speedup = exp(mean.speedup / mean.heats);
        mean.relative = exp(mean.relative / mean.heats);
        mean.trials /= mean.heats;
    }
    return mean;
}

/* Each kernel weighs the same, however many of its heats count. */
static Mean overall_mean(const Comparison *comparison, int setting, long seed)
{
    Mean mean = {0};
    for (int kernel = 0; kernel < comparison->kernels.count; kernel++) {
        Mean own = kernel_mean(comparison, setting, kernel, seed);
        if (own.heats)
            mean = (Mean){mean.speedup + log(own.speedup),
                          mean.relative + log(own.relative),
                          mean.trials + own.trials,
                          mean.lower_bound || own.lower_bound,
                          mean.kernels + 1,
                          mean.heats + own.heats,
                          mean.wins + own.wins};
    }
    if (mean.kernels) {
        mean.speedup = exp(mean.speedup / mean.kernels);
        mean.relative = exp(mean.relative / mean.kernels);
        mean.trials /= mean.kernels;
    }
    return mean;
}

/* Over the seeds that have all the kernels. */
static SpeedupInterval over_seeds(Arena *arena, const Comparison *comparison, int setting, int kernels)
{
    SampleList ratios = {0}, ones = {0};
    for (long seed = 0; seed <= comparison->heats.items[comparison->heats.count - 1].seed; seed++) {
        Mean mean = overall_mean(comparison, setting, seed);
        if (mean.kernels == kernels) {
            PUSH(arena, ratios, mean.relative);
            PUSH(arena, ones, 1.0);
        }
    }
    return ratio_interval(ratios.items, ones.items, ratios.count);
}

static const char *kernel_cell(Arena *arena, const Comparison *comparison, int setting, int kernel, Mean mean)
{
    if (mean.heats)
        return arena_format(arena, "%s%sx", mean.lower_bound ? ">" : "", factor_text(arena, mean.speedup));
    FOR_EACH (heat, comparison->heats)
        if (heat->kernel == kernel && heat->entrants[setting].problem)
            return "failed";
    return "-";
}

static void add_row(Text *text, const Comparison *comparison, int width, const char *title, const char *const *cells)
{
    enum { LEAST_WIDTH = 9 };
    text_add(text, "%-*s", width, title);
    for (int setting = 0; setting < comparison->settings.count; setting++) {
        int length = (int)strlen(comparison->settings.items[setting].name);
        text_add(text, "  %*s", length > LEAST_WIDTH ? length : LEAST_WIDTH, cells[setting]);
    }
    text_add(text, "\n");
}

static void add_verdict(Text *text, const Comparison *comparison, int setting)
{
    Mean mean = overall_mean(comparison, setting, EVERY);
    SpeedupInterval interval = over_seeds(text->arena, comparison, setting, mean.kernels);
    text_add(text, "%s is %.3f times as fast as %s", comparison->settings.items[setting].name, mean.relative,
             comparison->settings.items[0].name);
    if (interval.pairs)
        text_add(text, " (%.3f to %.3f at %.0f%%, over %d seeds)", interval.low, interval.high,
                 100 * interval.confidence, interval.pairs);
    text_add(text, ", and ahead in %d of %d race%s\n", mean.wins, mean.heats, mean.heats == 1 ? "" : "s");
}

const char *comparison_table(Arena *arena, const Comparison *comparison)
{
    static const char TITLE[] = "speed-up over the original";
    int width = (int)strlen(TITLE), count = comparison->settings.count;
    FOR_EACH (kernel, comparison->kernels)
        width = (int)fmax(width, (double)strlen(kernel->name));
    Text text = {.arena = arena};
    const char **cells = NEW_ARRAY(arena, const char *, count), **trials = NEW_ARRAY(arena, const char *, count);
    for (int setting = 0; setting < count; setting++)
        cells[setting] = comparison->settings.items[setting].name;
    add_row(&text, comparison, width, TITLE, cells);
    for (int kernel = 0; kernel < comparison->kernels.count; kernel++) {
        for (int setting = 0; setting < count; setting++)
            cells[setting] =
                kernel_cell(arena, comparison, setting, kernel, kernel_mean(comparison, setting, kernel, EVERY));
        add_row(&text, comparison, width, comparison->kernels.items[kernel].name, cells);
    }
    if (!overall_mean(comparison, 0, EVERY).kernels)
        return text_string(&text);

    for (int setting = 0; setting < count; setting++) {
        Mean mean = overall_mean(comparison, setting, EVERY);
        cells[setting] = kernel_cell(arena, comparison, setting, EVERY, mean);
        trials[setting] = arena_format(arena, "%.1f", mean.trials);
    }
    add_row(&text, comparison, width, "geometric mean", cells);
    add_row(&text, comparison, width, "trials, on average", trials);
    text_add(&text, "%s", count > 1 ? "\n" : "");
    for (int setting = 1; setting < count; setting++)
        add_verdict(&text, comparison, setting);
    return text_string(&text);
}
