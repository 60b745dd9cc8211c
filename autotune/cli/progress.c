/* The bar is one line of ASCII, cut to the terminal's width, so that a carriage return is enough to redraw it. */
#include "autotune/cli/progress.h"

#include "autotune/cli/command.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    BAR_CELLS = 16,
    MARGIN = 3, /* room for the terminal to echo ^C without wrapping */
};

/* A log gets a line at least this often, so that a long search does not look stuck. */
static const double QUIET_SECONDS = 15;

static const char *amount_text(Arena *arena, double amount, const char *unit)
{
    static const char *const prefixes[] = {"", "m", "u", "n"};
    int prefix = 0;
    for (; amount < 0.9995 && prefix + 1 < COUNT_OF(prefixes); prefix++)
        amount *= 1000;
    return arena_format(arena, "%.*f %s%s",
                        amount < 9.995   ? 2
                        : amount < 99.95 ? 1
                                         : 0,
                        amount, prefixes[prefix], unit);
}

const char *duration_text(Arena *arena, double seconds)
{
    return amount_text(arena, seconds, "s");
}

const char *energy_text(Arena *arena, double joules)
{
    return amount_text(arena, joules, "J");
}

Progress progress_start(Arena *arena, const TuneRequest *request)
{
    const char *kind = getenv("TERM");
    return (Progress){.arena = arena,
                      .budget = request->budget,
                      .evaluations = request->evaluations,
                      .terminal = isatty(STDERR_FILENO) && !(kind && !strcmp(kind, "dumb")),
                      .stage = ""};
}

void progress_clear(Progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}

/* By whichever limit is nearer. */
static double share_done(const Progress *progress, const TuneEvent *event)
{
    double of_time = progress->budget > 0 ? event->spent / progress->budget : 0;
    double of_trials = progress->evaluations ? (double)event->trials / progress->evaluations : 0;
    return fmin(fmax(of_time, of_trials), 1);
}

static const char *standing(const Progress *progress, const TuneEvent *event)
{
    Arena *arena = progress->arena;
    double done = share_done(progress, event);
    const char *left = done > 0 ? arena_format(arena, ", %.0f s left", ceil(event->spent * (1 - done) / done)) : "";
    const char *best = event->best_seconds > 0
                           ? arena_format(arena, ", best %s (%s%.2fx)", duration_text(arena, event->best_seconds),
                                          event->lower_bound ? ">" : "", event->original_seconds / event->best_seconds)
                           : "";
    if (event->best_joules > 0)
        best = arena_format(arena, ", best %s", energy_text(arena, event->best_joules));
    return arena_format(arena, "%d trial%s%s%s", event->trials, event->trials == 1 ? "" : "s", left, best);
}

static void draw_bar(Progress *progress, const TuneEvent *event)
{
    char cells[BAR_CELLS + 1] = "";
    for (int cell = 0; cell < BAR_CELLS; cell++)
        cells[cell] = cell + 0.5 < share_done(progress, event) * (double)BAR_CELLS ? '#' : '-';
    struct winsize window = {0};
    int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) || !window.ws_col ? 80 : window.ws_col;
    const char *line = arena_format(progress->arena, "[%s] %s  %s", cells, standing(progress, event), progress->stage);
    fprintf(stderr, "\r%.*s\033[K", width > MARGIN ? width - MARGIN : 0, line);
    progress->drawn = true;
}

static void write_line(Progress *progress, const TuneEvent *event, bool new_stage)
{
    if (event->original_seconds > 0 && !progress->told_original) {
        fprintf(stderr, "the original takes %s%s\n", event->lower_bound ? "more than " : "",
                duration_text(progress->arena, event->original_seconds));
        progress->told_original = true;
    }
    if (new_stage)
        fprintf(stderr, "%s\n", progress->stage);
    else if (event->kind == EVENT_BEST ||
             (event->kind == EVENT_TRIAL && event->spent > progress->last_line + QUIET_SECONDS))
        fprintf(stderr, "%s: %s\n", event->device, standing(progress, event));
    else
        return;
    progress->last_line = event->spent;
}

void progress_show(Progress *progress, const TuneEvent *event)
{
    const char *before = progress->stage;
    if (event->kind == EVENT_STAGE)
        progress->stage =
            event->device ? arena_format(progress->arena, "%s: %s", event->device, event->message) : event->message;
    if (event->kind == EVENT_NOTE || event->kind == EVENT_WARNING) {
        progress_clear(progress);
        complain(event->kind == EVENT_NOTE ? event->message
                                           : arena_format(progress->arena, "warning: %s", event->message));
    }
    if (progress->terminal)
        draw_bar(progress, event);
    else
        write_line(progress, event, strcmp(before, progress->stage) != 0);
}
