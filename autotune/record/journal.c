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
    int descriptor;
    bool torn; /* the file does not end with a newline */
    LIST(const JournalTrial *) pending;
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

static void read_event(Journal *journal, const json_t *event)
{
    if (json_integer_value(json_object_get(event, "format")) != JOURNAL_FORMAT ||
        !member_is(event, "run", journal->run))
        return;
    if (member_is(event, "event", "finish"))
        journal->pending.count = 0;
    if (!member_is(event, "event", "trial"))
        return;

    Arena *arena = journal->arena;
    JournalTrial trial = {
        .device = text_from_json(arena, json_object_get(event, "device")),
        .digest = text_from_json(arena, json_object_get(event, "digest")),
        .status = text_from_json(arena, json_object_get(event, "status")),
        .message = text_from_json(arena, json_object_get(event, "message")),
        .seconds = json_number_value(json_object_get(event, "seconds")),
        .cost = json_number_value(json_object_get(event, "cost")),
    };
    if (trial.device && trial.digest && trial.status && trial.message)
        PUSH(arena, journal->pending, arena_copy(arena, &trial, sizeof trial));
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
    *journal = (Journal){.arena = arena, .path = path, .run = digest_of(arena, described, strlen(described))};

    Arena *scratch = arena_new();
    Text contents = {.arena = scratch};
    journal->descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (journal->descriptor >= 0 && file_read(path, &contents)) {
        read_events(journal, &contents);
        append(journal, "start", description);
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
    append(journal, event,
           json_pack("{s:s, s:s, s:o, s:s, s:o, s:f, s:o}", "device", trial->device, "digest", trial->digest, "choices",
                     json_from_answers(trial->choices), "status", trial->status, "message",
                     json_from_text(trial->message), "seconds", trial->seconds, "cost",
                     json_from_measurement(trial->cost)));
}

const char *journal_close(Journal *journal, bool finished)
{
    if (finished)
        append(journal, "finish", NULL);
    close(journal->descriptor);
    return journal->failure;
}
