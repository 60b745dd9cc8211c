/* Each function is imported again and its hash compared, so edits elsewhere in the file pass through and
 * an edit that matters is never overwritten by an older variant. */
#include "autotune/record/emit.h"

#include "ast/import/import.h"
#include "ast/line_marks.h"
#include "autotune/record/dialect.h"
#include "autotune/record/dispatch.h"
#include "autotune/record/file.h"
#include "autotune/record/path.h"
#include "autotune/record/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

typedef struct {
    Span span;
    const char *text;
} Edit;

typedef struct {
    Arena *arena;
    EntryList entries; /* of the one source, latest first */
    const char *path;
    const StringList *flags;
    Text contents;
    LIST(Edit) edits; /* in source order */
    StringList warnings, notes;
} Emitter;

static StringList recorded_sources(Arena *arena, EntryList entries)
{
    StringList sources = {0};
    FOR_EACH (entry, entries) {
        bool known = false;
        FOR_EACH (source, sources)
            known |= !strcmp(*source, entry->source);
        if (!known)
            PUSH(arena, sources, entry->source);
    }
    return sources;
}

const char *pick_source(Arena *arena, EntryList entries, const char *given, const char **error)
{
    StringList sources = recorded_sources(arena, entries), namesakes = {0};
    if (sources.count == 1)
        return sources.items[0];
    Text message = {.arena = arena};
    text_add(&message,
             sources.count ? "the config is for several files; pick one with --source:" : "the config has no entries");
    FOR_EACH (source, sources) {
        if (given && file_same(given, *source))
            return *source;
        if (given && !strcmp(path_name(given), path_name(*source)))
            PUSH(arena, namesakes, *source);
        text_add(&message, "\n    %s", *source);
    }
    *error = text_string(&message);
    return namesakes.count == 1 ? namesakes.items[0] : NULL;
}

static EntryList latest_first(Arena *arena, EntryList entries, const char *source)
{
    EntryList sorted = {0};
    FOR_EACH (entry, entries) {
        if (strcmp(entry->source, source) != 0)
            continue;
        PUSH(arena, sorted, *entry);
        int place = sorted.count - 1;
        for (; place > 0 && sorted.items[place - 1].sequence < entry->sequence; place--)
            sorted.items[place] = sorted.items[place - 1];
        sorted.items[place] = *entry;
    }
    return sorted;
}

static bool continues_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *text, const char *name)
{
    for (const char *at = text; *name && (at = strstr(at, name)); at++)
        if ((at == text || !continues_name(at[-1])) && !continues_name(at[strlen(name)]))
            return true;
    return false;
}

static void add_edit(Emitter *emitter, Edit edit)
{
    PUSH(emitter->arena, emitter->edits, edit);
    Edit *slot = &emitter->edits.items[emitter->edits.count - 1];
    for (; slot > emitter->edits.items && slot[-1].span.begin > edit.span.begin; slot--)
        *slot = slot[-1];
    *slot = edit;
}

/* A comment is no reason to tune again, and must not be lost either. */
static const char *with_new_comments(Arena *arena, const Program *program, const char *variant)
{
    StringList comments = comments_missing_from(arena, program, variant);
    Text text = {.arena = arena};
    if (comments.count)
        text_add(&text, "/* Comments written in %s since it was tuned: */\n", program->name);
    FOR_EACH (comment, comments)
        text_add(&text, "%s\n", *comment);
    text_add_raw(&text, variant, strlen(variant));
    return text_string(&text);
}

static bool has_pragmas(const Program *program)
{
    Span span = program->definition;
    return memcmp(program->source + span.begin, program->serial + span.begin, span.end - span.begin) != 0;
}

static void replace_function(Emitter *emitter, const Program *program, EntryList fitting)
{
    Arena *arena = emitter->arena;
    Lineup lineup = line_up(arena, program, fitting);
    const Entry *best = lineup.entries.items;
    if (needs_dispatch(&lineup)) {
        const char *obstacle = why_no_dispatch(arena, program, &lineup);
        if (!obstacle) {
            add_edit(emitter, (Edit){program->definition, dispatch_text(arena, program, &lineup)});
            return;
        }
        best = fastest_of_latest(fitting);
        PUSH(arena, emitter->notes,
             arena_format(arena, "%s:%d:%d: only the fastest entry at the latest sizes is written, since `%s` %s",
                          emitter->path, program->location.line, program->location.column, program->name, obstacle));
    }
    /* A deterministic entry's original is the one without OpenMP's pragmas. */
    if (!best->original_won || (best->deterministic && has_pragmas(program)))
        add_edit(emitter, (Edit){program->definition,
                                 with_new_comments(arena, program, with_todays_lines(arena, program, best->text))});
}

static const char *why_stale(const Emitter *emitter, const Program *program, const Entry *latest, StringList flags)
{
    Arena *arena = emitter->arena;
    const char *flag = dialect_difference(flags, latest->flags);
    if (flag && is_written_as(arena, program, latest->hash))
        return arena_format(arena,
                            " may mean something else than when it was tuned, since only one of the two sets of "
                            "flags has %s",
                            flag);
    Text why = {.arena = arena};
    text_add(&why, ", or something it uses, has changed since it was tuned");
    if (!entry_same_flags(latest, &(Entry){.flags = flags})) {
        text_add(&why, ", or reads differently under these flags than under those of tuning (%s",
                 latest->flags.count ? "" : "none");
        FOR_EACH (word, latest->flags)
            text_add(&why, "%s%s", word == latest->flags.items ? "" : " ", *word);
        text_add(&why, ")");
    }
    return text_string(&why);
}

/* Older entries count if they fit the function as it is read today, as after an edit has been undone. */
static bool emit_function(Emitter *emitter, const Entry *latest, const char **error)
{
    Arena *arena = emitter->arena;
    StringList flags = emitter->flags ? *emitter->flags : latest->flags;
    ImportRequest request = {.path = emitter->path, .function = latest->function, .flags = flags};
    const Program *program = import_program(arena, &request, error);
    if (!program) {
        if (mentions(text_string(&emitter->contents), latest->function))
            return false;
        PUSH(arena, emitter->warnings,
             arena_format(arena, "%s: `%s` was tuned, but is no longer in the file", emitter->path, latest->function));
        return true;
    }
    if (program->source_length != emitter->contents.length ||
        memcmp(program->source, text_string(&emitter->contents), program->source_length) != 0) {
        *error = arena_format(arena, "%s: changed while whet was reading it", emitter->path);
        return false;
    }

    /* An earlier entry tuned under looser math, say, is no answer to what the user asked for last. */
    EntryList fitting = {0};
    FOR_EACH (entry, emitter->entries)
        if (!strcmp(entry->function, latest->function) && is_written_as(arena, program, entry->hash) &&
            !dialect_difference(entry->flags, flags) && (!fitting.count || entry_same_settings(entry, fitting.items)))
            PUSH(arena, fitting, *entry);
    if (fitting.count) {
        replace_function(emitter, program, fitting);
        return true;
    }
    PUSH(arena, emitter->warnings,
         arena_format(arena, "%s:%d:%d: `%s`%s, so it stays as written; tune it again", emitter->path,
                      program->location.line, program->location.column, latest->function,
                      why_stale(emitter, program, latest, flags)));
    return true;
}

static Text apply_edits(const Emitter *emitter)
{
    Text text = {.arena = emitter->arena};
    const char *source = text_string(&emitter->contents);
    size_t done = 0;
    FOR_EACH (edit, emitter->edits) {
        if (edit->span.begin < done) /* two names for one definition, as under different -D flags */
            continue;
        text_add_raw(&text, source + done, edit->span.begin - done);
        text_add_raw(&text, edit->text, strlen(edit->text));
        done = edit->span.end;
    }
    text_add_raw(&text, source + done, emitter->contents.length - done);
    return text;
}

bool emit_source(Arena *arena, EntryList entries, EmitRequest request, Emitted *emitted, const char **error)
{
    const char *source = request.source, *recorded = pick_source(arena, entries, source, error);
    if (!recorded)
        return false;
    Emitter emitter = {.arena = arena,
                       .entries = latest_first(arena, entries, recorded),
                       .path = source ? source : recorded,
                       .flags = request.flags,
                       .contents = {.arena = arena}};
    if (!file_read(emitter.path, &emitter.contents)) {
        *error = arena_format(arena, "%s: cannot read: %s%s", emitter.path, strerror(errno),
                              source ? "" : "; if it has moved, say where with --source");
        return false;
    }

    FOR_EACH (entry, emitter.entries) {
        const Entry *latest = emitter.entries.items;
        while (strcmp(latest->function, entry->function) != 0)
            latest++;
        if (latest == entry && !emit_function(&emitter, entry, error))
            return false;
    }
    *emitted = (Emitted){emitter.path, apply_edits(&emitter), emitter.warnings, emitter.notes};
    return true;
}
