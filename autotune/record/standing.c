/* Loop headers look alike, so a quoted line is never searched for. It is where it was, or as far from there as the
 * function has moved; and unless that holds of every line, all keep the numbers that they had in tuning. */
#include "autotune/record/standing.h"

#include "autotune/handwritten/handwritten.h"
#include "autotune/record/file.h"
#include "autotune/record/quote.h"
#include "autotune/record/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

typedef LIST(Place *) PlaceList;

static PlaceList places_of(Arena *arena, Entry *entry)
{
    PlaceList places = {0};
    FOR_EACH (remark, entry->remarks)
        PUSH(arena, places, &remark->place);
    FOR_EACH (loop, entry->loops) {
        PUSH(arena, places, &loop->place);
        PUSH(arena, places, &loop->obstacle.place);
    }
    return places;
}

static bool stands_at(Quoter *quoter, const Entry *entry, const Place *place, int line)
{
    const char *text = quote_line(quoter, place->file ? place->file : entry->source, line);
    return text && place->text && !strcmp(text, place->text);
}

static bool holds_name(const char *text, const char *name)
{
    for (const char *at = text; *name && (at = strstr(at, name)); at++) {
        char before = at == text ? ' ' : at[-1], after = at[strlen(name)];
        if (!isalnum((unsigned char)before) && before != '_' && !isalnum((unsigned char)after) && after != '_')
            return true;
    }
    return false;
}

/* A call or a comment may still name a function that has moved to another file, or is under a false #if. */
bool function_is_gone(Arena *arena, const ImportRequest *request, const char *contents, const char *error)
{
    const char *undefined = arena_format(arena, "%s defines no function", request->path);
    return !holds_name(contents, request->function) || !strncmp(error, undefined, strlen(undefined)) ||
           strstr(error, arena_format(arena, "`%s` is defined in an included file;", request->function));
}

/* The second part of a hash is of the function's own text. */
static bool has_same_text(Arena *arena, const Program *program, const char *hash)
{
    const char *recorded = strchr(hash, '-'), *own = strchr(written_hash(arena, program), '-');
    return recorded && own && !strcmp(recorded, own);
}

static Source find_problem(Arena *arena, const Entry *entry)
{
    const char *error = NULL;
    HandwrittenRequest request = {problem_read(arena, entry->source, &error), entry->problem->reference_file,
                                  entry->problem->reference_function,
                                  entry->invocation ? (unsigned long)entry->invocation->seed : 0};
    const Handwritten *handwritten = request.problem ? handwritten_load(arena, &request, &error) : NULL;
    if (!handwritten)
        return (Source){SOURCE_BROKEN, NULL, error};
    if (is_written_as(arena, &handwritten->program, entry->hash))
        return (Source){SOURCE_SAME, &handwritten->program, NULL};
    return (Source){SOURCE_EDITED, &handwritten->program,
                    arena_format(arena, "%s, or a file that it names, has changed since it was tuned", entry->source)};
}

Source find_source(Arena *arena, const Entry *entry)
{
    const char *name = entry->function, *error = NULL;
    Text contents = {.arena = arena};
    if (!file_read(entry->source, &contents))
        return (Source){SOURCE_MISSING, NULL,
                        arena_format(arena, "%s: cannot read: %s; if it has moved, say where with --source",
                                     entry->source, strerror(errno))};
    if (entry->problem)
        return find_problem(arena, entry);
    ImportRequest request = {.path = entry->source, .function = name, .flags = entry->flags};
    const Program *program = import_program(arena, &request, &error);
    if (!program && !function_is_gone(arena, &request, text_string(&contents), error))
        return (Source){SOURCE_BROKEN, NULL, error};
    if (!program)
        return (Source){SOURCE_REMOVED, NULL, arena_format(arena, "`%s` is no longer in %s", name, entry->source)};
    if (is_written_as(arena, program, entry->hash))
        return (Source){SOURCE_SAME, program, NULL};
    if (!has_same_text(arena, program, entry->hash))
        return (Source){SOURCE_EDITED, program, arena_format(arena, "`%s` has been edited since it was tuned", name)};
    return (Source){
        SOURCE_SURROUNDINGS, program,
        arena_format(arena, "a macro, a type or a helper that `%s` uses has changed since it was tuned", name)};
}

Standing follow_source(Arena *arena, Entry *entry, Source source)
{
    if (source.state != SOURCE_SAME)
        return source.state == SOURCE_MISSING ? STANDING_MISSING : STANDING_CHANGED;
    const Program *program = source.program;
    if (entry->lacks_loops && entry->notes.count)
        return STANDING_REARRANGED;

    Quoter quoter = {.arena = arena};
    PlaceList places = places_of(arena, entry);
    int *lines = NEW_ARRAY(arena, int, places.count), shift = program->location.line - entry->line;
    for (int index = 0; index < places.count; index++) {
        const Place *place = places.items[index];
        bool moved = !place->file && stands_at(&quoter, entry, place, place->line + shift);
        if (place->line && !moved && !stands_at(&quoter, entry, place, place->line))
            return STANDING_REARRANGED;
        lines[index] = place->line + (moved ? shift : 0);
    }
    for (int index = 0; index < places.count; index++)
        places.items[index]->line = lines[index];
    entry->line = program->location.line;
    return STANDING_CURRENT;
}
