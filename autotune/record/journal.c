/* Each line goes out in one write to a file opened for appending, so runs that share a journal do not mix their lines.
 * A line that cannot be read, such as one torn by a kill, is passed over. */
#include "autotune/record/journal.h"

#include "autotune/record/digest.h"
#include "autotune/record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct Journal {
    Arena *arena;
    const char *path, *run;
    json_t *description;
    int descriptor;
    bool torn;                /* the file does not end with a newline */
    JournalTrialList pending; /* NULL once recalled */
    int finished_runs;
    const char *forerunner_run; /* or NULL */
    Forerunner forerunner;
    const char *failure;
};

const char *journal_path(Arena *arena, const char *config)
{
    return arena_format(arena, "%s.journal", config);
}

static bool member_is(const json_t *object, const char *key, const char *value)
{
    const char *found = json_string_value(json_object_get(object, key));
    return found && !strcmp(found, value);
}

static void read_trial(Arena *arena, const json_t *event, JournalTrialList *trials)
{
    JournalTrial trial = {
        .device = text_from_json(arena, json_object_get(event, "device")),
        .digest = text_from_json(arena, json_object_get(event, "digest")),
        .status = text_from_json(arena, json_object_get(event, "status")),
        .message = text_from_json(arena, json_object_get(event, "message")),
        .seconds = json_number_value(json_object_get(event, "seconds")),
        .cost = json_number_value(json_object_get(event, "cost")),
        .error = json_number_value(json_object_get(event, "error")),
        .joules = json_number_value(json_object_get(event, "joules")),
    };
    json_t *choices = json_object_get(event, "choices");
    for (void *at = json_object_iter(choices); at; at = json_object_iter_next(choices, at))
        PUSH(arena, trial.choices,
             (Answer){arena_format(arena, "%s", json_object_iter_key(at)),
                      (int)json_integer_value(json_object_iter_value(at))});
    if (trial.device && trial.digest && trial.status && trial.message &&
        (trial.seconds > 0 || strcmp(trial.status, "ok") != 0))
        PUSH(arena, *trials, arena_copy(arena, &trial, sizeof trial));
}

static bool agrees(const Journal *journal, const json_t *start, const char *key)
{
    return json_equal(json_object_get(start, key), json_object_get(journal->description, key));
}

static void read_other_start(Journal *journal, const json_t *start)
{
    if (!agrees(journal, start, "function") || !agrees(journal, start, "arguments"))
        return;
    journal->forerunner_run = text_from_json(journal->arena, json_object_get(start, "run"));
    journal->forerunner = (Forerunner){0};
    for (void *at = json_object_iter(journal->description); at; at = json_object_iter_next(journal->description, at))
        if (!agrees(journal, start, json_object_iter_key(at)))
            PUSH(journal->arena, journal->forerunner.changed,
                 arena_format(journal->arena, "%s", json_object_iter_key(at)));
}

static void read_event(Journal *journal, const json_t *event)
{
    if (json_integer_value(json_object_get(event, "format")) != JOURNAL_FORMAT)
        return;
    bool is_own = member_is(event, "run", journal->run);
    if (!is_own && !(journal->forerunner_run && member_is(event, "run", journal->forerunner_run))) {
        if (member_is(event, "event", "start"))
            read_other_start(journal, event);
    } else if (member_is(event, "event", "trial")) {
        read_trial(journal->arena, event, is_own ? &journal->pending : &journal->forerunner.trials);
    } else if (member_is(event, "event", "finish")) {
        journal->forerunner.trials = (JournalTrialList){0};
        journal->pending = is_own ? (JournalTrialList){0} : journal->pending;
        journal->finished_runs += is_own;
    }
}

static void read_events(Journal *journal, const Text *contents)
{
    const char *line = text_string(contents), *end = line + contents->length;
    journal->torn = end > line && end[-1] != '\n';
    while (line < end) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        size_t length = (size_t)((newline ? newline : end) - line);
        json_t *event = json_loadb(line, length, 0, NULL);
        read_event(journal, event);
        json_decref(event);
        line += length + (newline != NULL);
    }
}

/* Takes the reference to `details`, which may be NULL. */
static void append(Journal *journal, const char *event, json_t *details)
{
    json_t *object = json_pack("{s:i, s:s, s:s}", "format", JOURNAL_FORMAT, "run", journal->run, "event", event);
    if (details)
        json_object_update_new(object, details);
    Arena *arena = journal->arena;
    const char *line =
        arena_format(arena, "%s%s\n", journal->torn ? "\n" : "", json_print(arena, object, JSON_COMPACT));
    json_decref(object);
    journal->torn = !write_fully(journal->descriptor, line, strlen(line));
    if (journal->torn && !journal->failure)
        journal->failure = arena_format(arena, "%s: cannot write: %s", journal->path, strerror(errno));
}

Journal *journal_open(Arena *arena, const char *path, json_t *description, const char **error)
{
    const char *described = json_print(arena, description, JSON_COMPACT);
    Journal *journal = NEW(arena, Journal);
    *journal = (Journal){.arena = arena,
                         .path = path,
                         .run = digest_of(arena, described, strlen(described)),
                         .description = description};

    Arena *scratch = arena_new();
    Text contents = {.arena = scratch};
    journal->descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (journal->descriptor >= 0 && file_read(path, &contents)) {
        read_events(journal, &contents);
        append(journal, "start", json_incref(description));
    } else {
        *error = arena_format(arena, "%s: cannot open the journal: %s", path, strerror(errno));
        if (journal->descriptor >= 0)
            close(journal->descriptor);
        json_decref(description);
        journal = NULL;
    }
    arena_free(scratch);
    return journal;
}

int journal_pending(const Journal *journal)
{
    int count = 0;
    FOR_EACH (trial, journal->pending)
        count += *trial != NULL;
    return count;
}

int journal_finished_runs(const Journal *journal)
{
    return journal->finished_runs;
}

Forerunner journal_forerunner(const Journal *journal)
{
    return journal->forerunner;
}

void journal_start_afresh(Journal *journal)
{
    if (journal->pending.count) {
        append(journal, "finish", NULL);
        append(journal, "start", json_incref(journal->description));
    }
    journal->pending = (JournalTrialList){0};
    journal->forerunner = (Forerunner){0};
    journal->finished_runs = 0;
}

const JournalTrial *journal_upcoming(const Journal *journal, const char *device)
{
    FOR_EACH (slot, journal->pending)
        if (*slot && !strcmp((*slot)->device, device))
            return *slot;
    return NULL;
}

void journal_pass_over(Journal *journal, const JournalTrial *trial)
{
    FOR_EACH (slot, journal->pending)
        if (*slot == trial)
            *slot = NULL;
}

const JournalTrial *journal_recall(Journal *journal, const char *device, const char *digest)
{
    FOR_EACH (slot, journal->pending) {
        const JournalTrial *trial = *slot;
        if (trial && !strcmp(trial->digest, digest) && !strcmp(trial->device, device)) {
            *slot = NULL;
            return trial;
        }
    }
    return NULL;
}

void journal_add(Journal *journal, const char *event, const JournalTrial *trial)
{
    /* The time keeps all its digits, or a resumed search could rank two trials the other way. */
    json_t *details =
        json_pack("{s:s, s:s, s:o, s:s, s:o, s:f, s:o}", "device", trial->device, "digest", trial->digest, "choices",
                  json_from_answers(trial->choices), "status", trial->status, "message", json_from_text(trial->message),
                  "seconds", trial->seconds, "cost", json_from_measurement(trial->cost));
    if (trial->error > 0)
        json_object_set_new(details, "error", json_from_measurement(trial->error));
    if (trial->joules > 0)
        json_object_set_new(details, "joules", json_real(trial->joules));
    append(journal, event, details);
}

const char *journal_close(Journal *journal, bool finished)
{
    if (finished)
        append(journal, "finish", NULL);
    close(journal->descriptor);
    json_decref(journal->description);
    return journal->failure;
}
