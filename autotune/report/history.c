/* An entry does not name its run, so that tuning again can leave a config as it is. The run is the one for the same
 * function, sizes and device that knows most about the winner: its very time, or else its text. */
#include "autotune/report/history.h"

#include "autotune/measure/median.h"
#include "autotune/record/digest.h"
#include "autotune/record/file.h"
#include "autotune/record/journal.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

/* A config keeps four digits. */
static const double SAME_TIME = 1e-3;

typedef struct {
    JournalTrial trial;
    bool in_search; /* and not in a race or a check */
} Line;

typedef struct {
    const char *name, *value;
} Pair;

typedef LIST(Pair) PairList;

/* From its first start to its finish, with any resumptions between. */
typedef struct {
    const char *name, *function, *hash;
    PairList arguments;
    PairList devices; /* a label, and the model's name */
    LIST(Line) lines;
    bool finished;
} PastRun;

struct Archive {
    const char *path, *absence;
    LIST(PastRun) runs;
};

static const char *text_at(Arena *arena, const json_t *object, const char *key)
{
    const char *text = text_from_json(arena, json_object_get(object, key));
    return text ? text : "";
}

/* With `inner`, each value is that member of an object. */
static PairList read_pairs(Arena *arena, json_t *object, const char *inner)
{
    PairList pairs = {0};
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = arena_format(arena, "%s", json_object_iter_key(at));
        PUSH(arena, pairs,
             (Pair){key, inner ? text_at(arena, json_object_iter_value(at), inner) : text_at(arena, object, key)});
    }
    return pairs;
}

static JournalTrial read_trial(Arena *arena, const json_t *event)
{
    JournalTrial trial = {.device = text_at(arena, event, "device"),
                          .digest = text_at(arena, event, "digest"),
                          .status = text_at(arena, event, "status"),
                          .message = text_at(arena, event, "message"),
                          .seconds = json_number_value(json_object_get(event, "seconds"))};
    json_t *choices = json_object_get(event, "choices");
    for (void *at = json_object_iter(choices); at; at = json_object_iter_next(choices, at))
        PUSH(arena, trial.choices,
             (Answer){arena_format(arena, "%s", json_object_iter_key(at)),
                      (int)json_integer_value(json_object_iter_value(at))});
    return trial;
}

static void read_event(Arena *arena, Archive *archive, const json_t *event)
{
    if (json_integer_value(json_object_get(event, "format")) != JOURNAL_FORMAT)
        return;
    const char *name = text_at(arena, event, "run"), *kind = text_at(arena, event, "event");
    PastRun *run = NULL;
    FOR_EACH (other, archive->runs)
        if (!other->finished && !strcmp(other->name, name))
            run = other;
    if (!run && !strcmp(kind, "start"))
        PUSH(arena, archive->runs,
             (PastRun){name, text_at(arena, event, "function"), text_at(arena, event, "hash"),
                       read_pairs(arena, json_object_get(event, "arguments"), NULL),
                       .devices = read_pairs(arena, json_object_get(event, "devices"), "name")});
    else if (run && !strcmp(kind, "finish"))
        run->finished = true;
    else if (run && (!strcmp(kind, "trial") || !strcmp(kind, "race") || !strcmp(kind, "check")))
        PUSH(arena, run->lines, (Line){read_trial(arena, event), !strcmp(kind, "trial")});
}

const Archive *archive_read(Arena *arena, const char *path)
{
    Archive *archive = NEW(arena, Archive);
    archive->path = path;
    Arena *scratch = arena_new();
    Text contents = {.arena = scratch};
    if (!file_read(path, &contents))
        archive->absence = errno == ENOENT
                               ? arena_format(arena, "The journal, %s, is not there.", path)
                               : arena_format(arena, "The journal, %s, cannot be read: %s.", path, strerror(errno));
    for (const char *line = text_string(&contents), *end = line + contents.length; line < end;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((newline ? newline : end) - line);
        json_t *event = json_loadb(line, length, 0, NULL);
        read_event(arena, archive, event);
        json_decref(event);
        line += length + (newline != NULL);
    }
    arena_free(scratch);
    return archive;
}

/* What the run called the entry's device; NULL if the run is not for this entry. */
static const char *label_in(Arena *arena, const PastRun *run, const Entry *entry)
{
    if (strcmp(run->function, entry->function) != 0 || !*run->hash ||
        strncmp(entry->hash, run->hash, strlen(run->hash)) != 0)
        return NULL;
    FOR_EACH (size, entry->sizes)
        FOR_EACH (argument, run->arguments)
            if (!strcmp(argument->name, size->name) &&
                strcmp(argument->value, arena_format(arena, "%ld", size->value)) != 0)
                return NULL;
    if (!strcmp(entry->device.kind, "mixed"))
        return "mixed"; /* a run lists it only if it has no other */
    FOR_EACH (device, run->devices)
        if (!strncmp(device->name, entry->device.kind, strlen(entry->device.kind)) &&
            !strcmp(device->value, entry->device.name))
            return device->name;
    return NULL;
}

typedef enum { FIT_NONE, FIT_CONDITIONS, FIT_TEXT, FIT_TIME } Fit;

static Fit fit_of(const PastRun *run, const char *label, const Entry *entry, const char *winner)
{
    bool searched = false, same_text = false, same_time = false;
    FOR_EACH (line, run->lines) {
        if (strcmp(line->trial.device, label) != 0)
            continue;
        bool is_winner = !strcmp(line->trial.digest, winner);
        searched |= line->in_search;
        same_text |= is_winner;
        same_time |= is_winner && !line->in_search && fabs(line->trial.seconds / entry->seconds - 1) < SAME_TIME;
    }
    if (!searched)
        return FIT_NONE;
    return same_time ? FIT_TIME : same_text ? FIT_TEXT : entry->original_won ? FIT_CONDITIONS : FIT_NONE;
}

static Attempt attempt_from(Arena *arena, const PastRun *run, const JournalTrial *first)
{
    Attempt attempt = {first->digest, first->choices, ATTEMPT_CUT_SHORT, first->status, "", first->seconds, false};
    LIST(double) times = {0};
    FOR_EACH (line, run->lines) {
        const JournalTrial *trial = &line->trial;
        if (strcmp(trial->digest, first->digest) != 0 || strcmp(trial->device, first->device) != 0 ||
            !strcmp(trial->status, "cut_short"))
            continue;
        if (strcmp(trial->status, "ok") != 0)
            return (Attempt){first->digest, first->choices, ATTEMPT_FAILED, trial->status, trial->message, 0, false};
        if (trial->seconds > 0 && (line->in_search || !times.count))
            PUSH(arena, times, trial->seconds);
    }
    if (times.count) {
        attempt.outcome = ATTEMPT_TIMED;
        attempt.status = "ok";
        attempt.seconds = median(times.items, times.count);
    }
    return attempt;
}

static bool same_but_for_numbers(const char *a, const char *b)
{
    static const char NUMBER[] = "0123456789.e+-";
    while (*a || *b) {
        a += *a == '-' && isdigit((unsigned char)a[1]);
        b += *b == '-' && isdigit((unsigned char)b[1]);
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            a += strspn(a, NUMBER);
            b += strspn(b, NUMBER);
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return true;
}

static void count_failure(Arena *arena, History *history, const Attempt *attempt)
{
    FOR_EACH (cause, history->failures) {
        if (strcmp(cause->status, attempt->status) != 0 || !same_but_for_numbers(cause->message, attempt->message))
            continue;
        FailureCause grown = *cause, *place = cause;
        for (grown.count++; place > history->failures.items && place[-1].count < grown.count; place--)
            *place = place[-1];
        *place = grown;
        return;
    }
    PUSH(arena, history->failures, (FailureCause){attempt->status, attempt->message, 1});
}

static History history_in(Arena *arena, const PastRun *run, const char *label, const char *winner)
{
    History history = {0};
    FOR_EACH (line, run->lines) {
        bool is_new = line->in_search && !strcmp(line->trial.device, label);
        FOR_EACH (attempt, history.attempts)
            is_new = is_new && strcmp(attempt->digest, line->trial.digest) != 0;
        if (!is_new)
            continue;
        Attempt attempt = attempt_from(arena, run, &line->trial);
        attempt.is_winner = !strcmp(attempt.digest, winner);
        PUSH(arena, history.attempts, attempt);
        if (attempt.outcome == ATTEMPT_FAILED)
            count_failure(arena, &history, &attempt);
    }
    return history;
}

History history_of(Arena *arena, const Archive *archive, const Entry *entry)
{
    if (archive->absence)
        return (History){.absence = archive->absence};
    const char *winner = digest_of(arena, entry->text, strlen(entry->text)), *best_label = NULL;
    const PastRun *best = NULL;
    Fit best_fit = FIT_CONDITIONS;
    FOR_EACH (run, archive->runs) {
        const char *label = label_in(arena, run, entry);
        Fit fit = label ? fit_of(run, label, entry, winner) : FIT_NONE;
        if (fit >= best_fit) {
            best = run;
            best_label = label;
            best_fit = fit;
        }
    }
    if (!best)
        return (History){.absence =
                             arena_format(arena, "The journal, %s, has no trials for this entry.", archive->path)};
    return history_in(arena, best, best_label, winner);
}

int history_count(const History *history, AttemptOutcome outcome)
{
    int count = 0;
    FOR_EACH (attempt, history->attempts)
        count += attempt->outcome == outcome;
    return count;
}

int history_first_within(const History *history, double factor)
{
    double least = INFINITY;
    FOR_EACH (attempt, history->attempts)
        if (attempt->outcome == ATTEMPT_TIMED)
            least = fmin(least, attempt->seconds);
    FOR_EACH (attempt, history->attempts)
        if (attempt->outcome == ATTEMPT_TIMED && attempt->seconds <= factor * least)
            return (int)(attempt - history->attempts.items);
    return -1;
}

int history_fastest(const History *history)
{
    return history_first_within(history, 1);
}
