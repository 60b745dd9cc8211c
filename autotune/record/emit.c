/* Each function is imported again and its hash compared, so edits elsewhere in the file pass through and
 * an edit that matters is never overwritten by an older variant. */
#include "autotune/record/emit.h"

#include "ast/import/import.h"
#include "ast/line_marks.h"
#include "autotune/record/dialect.h"
#include "autotune/record/dispatch.h"
#include "autotune/record/file.h"
#include "autotune/record/header.h"
#include "autotune/record/path.h"
#include "autotune/record/repetition.h"
#include "autotune/record/spelling.h"
#include "autotune/record/standing.h"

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
    OpenclUse opencl;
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
    if (sources.count && given)
        text_add(&message, "--source %s: that is none of the config's files; pick one of these:", given);
    else
        text_add(&message, sources.count ? "the config is for several files; pick one with --source:"
                                         : "the config has no entries");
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

static void add_note(Emitter *emitter, const Program *program, const char *note)
{
    PUSH(emitter->arena, emitter->notes,
         arena_format(emitter->arena, "%s:%d:%d: %s", emitter->path, program->location.line, program->location.column,
                      note));
}

static void note_left_out(Emitter *emitter, const Program *program, const Lineup *lineup)
{
    Arena *arena = emitter->arena;
    if (lineup->withheld && emitter->opencl == OPENCL_AS_RECORDED)
        add_note(emitter, program,
                 arena_format(arena,
                              "left out %s, which is from whet 0.1, so that the file still needs no -lOpenCL; "
                              "--device all takes it, and --device cpu silences this",
                              entry_phrase(arena, lineup->withheld)));
    else if (!lineup->single)
        add_note(emitter, program,
                 arena_format(arena, "`%s` has no entry for a CPU, so it stays as written", program->name));
    if (lineup->shadowed)
        add_note(emitter, program,
                 arena_format(arena,
                              "left out %s: a later entry differs only in sizes that cannot be read safely before "
                              "the body runs",
                              entry_phrase(arena, lineup->shadowed)));
}

/* NULL if the function stays as it is written. */
static const char *replacement_for(Emitter *emitter, const Program *program, StringList flags, const Lineup *lineup)
{
    Arena *arena = emitter->arena;
    const Entry *best = lineup->entries.items;
    if (needs_dispatch(lineup)) {
        const char *obstacle = why_no_dispatch(arena, program, flags, lineup);
        if (!obstacle)
            return dispatch_text(arena, program, lineup);
        best = lineup->single;
        add_note(emitter, program,
                 arena_format(arena, "only the fastest entry at the latest sizes is written, since `%s` %s",
                              program->name, obstacle));
    }
    /* A deterministic entry's original is the one without OpenMP's pragmas. */
    if (best->original_won && !(best->deterministic && has_pragmas(program)))
        return NULL;
    return with_new_comments(arena, program, with_todays_lines(arena, program, best->text));
}

/* The file may be compiled for Arm, whose plain `char` is unsigned, while a variant spells out the sign that it had. */
static const char *for_either_char(Arena *arena, const Program *program, StringList flags, const Entry *terms,
                                   const char *replacement)
{
    Text text = {.arena = arena};
    text_add(&text, "/* %s was tuned for one sign of `char`. */\n#if%s __CHAR_UNSIGNED__\n", program->name,
             char_is_unsigned(flags) ? "ndef" : "def");
    bool has_original = has_whole_conditionals(arena, program, program->definition);
    if (has_original)
        add_original(&text, program, terms, "");
    text_add(&text, "%s\n", has_original ? "\n#else" : "#error \"char has another sign than in tuning\"\n#endif");
    text_add_raw(&text, replacement, strlen(replacement));
    text_add(&text, "%s%s", has_original ? "\n#endif\n" : "", with_todays_lines(arena, program, ""));
    return text_string(&text);
}

static void replace_function(Emitter *emitter, const Program *program, StringList flags, EntryList fitting)
{
    Arena *arena = emitter->arena;
    Lineup lineup = line_up(arena, program, fitting, emitter->opencl);
    note_left_out(emitter, program, &lineup);
    const char *text = lineup.single ? replacement_for(emitter, program, flags, &lineup) : NULL;
    if (text && depends_on_sign_of_char(arena, program, flags))
        text = for_either_char(arena, program, flags, lineup.single, text);
    if (text)
        add_edit(emitter, (Edit){program->definition, text});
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
        if (!function_is_gone(arena, &request, text_string(&emitter->contents), *error))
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
        replace_function(emitter, program, flags, fitting);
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
                       .opencl = request.opencl,
                       .contents = {.arena = arena}};
    if (emitter.entries.count && emitter.entries.items[0].problem)
        return emit_header(arena, emitter.entries, request, emitted, error);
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
