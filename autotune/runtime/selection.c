/* Tells the caller which candidate a call would run, and why. */
#include "autotune/runtime/choice.h"
#include "autotune/runtime/failure.h"
#include "autotune/runtime/function.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    whet_selection shown; /* first, so that it converts */
    Arena *arena;
} Selection;

typedef struct {
    const Repertoire *repertoire;
    const Candidate *candidate;
    const Value *values;
    Selection *selection;
} Inquiry;

/* Undoes text_add_literal(), from after the opening quote. Returns where the literal ends. */
static const char *add_unquoted(Text *text, const char *at)
{
    for (; *at && *at != '"'; at++) {
        char c = *at;
        if (c == '\\' && strspn(at + 1, "01234567") >= 3) {
            c = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
            at += 3;
        } else if (c == '\\' && at[1]) {
            c = (char)(*++at == 'n' ? '\n' : *at);
        }
        text_add_raw(text, &c, 1);
    }
    return at;
}

/* A variant has each device's program as an array with a literal on each line. */
static const char *kernels_in(Arena *arena, const char *variant)
{
    static const char START[] = "_cl_source[] = {\n";
    Text text = {.arena = arena};
    for (const char *at = variant; (at = strstr(at, START));)
        for (at += strlen(START); *(at += strspn(at, " ")) == '"'; at += strspn(at, "\",\n"))
            at = add_unquoted(&text, at + 1);
    return text_string(&text);
}

static const char *sizes_text(Arena *arena, const Entry *entry)
{
    Text text = {.arena = arena};
    FOR_EACH (size, entry->sizes)
        text_add(&text, "%s%s=%ld", text.length ? ", " : "", size->name, size->value);
    return text_string(&text);
}

static void add_reason(Text *why, const Inquiry *inquiry)
{
    const Base *base = inquiry->repertoire->base;
    const Candidate *candidate = inquiry->candidate;
    const Entry *entry = candidate->recipe.entry;
    if (candidate->kind == KIND_ORIGINAL) {
        text_add(why, "The original runs, since %s.",
                 base->options.entries == WHET_ORIGINAL_ONLY ? "the options ask for it" : "no entry can");
        return;
    }
    bool is_own = candidate->kind == KIND_OPENCL ? !candidate->on_other_device : candidate->on_this_processor;
    bool is_exact = size_distance(&base->signature, candidate, inquiry->values) == 1;
    text_add(why, "entries[%d] was tuned on %s%s", base_place_of(base, entry), entry->device.name,
             is_own ? ", which is here" : ", and is the closest that can run here");
    if (inquiry->repertoire->pinned)
        text_add(why, "; it has run already, and holds the function's static variables");
    else if (entry->sizes.count)
        text_add(why, "; it is %s at %s", is_exact ? "the fastest" : "the nearest in size,",
                 sizes_text(why->arena, entry));
    text_add(why, "%s.", entry->original_won ? "; no variant beat the original there" : "");
}

static whet_status describe(Arena *arena, void *data, whet_error *error)
{
    static const char *const KINDS[] = {"cpu", "opencl", "mixed", "original"};
    (void)error;
    Inquiry *inquiry = data;
    const Candidate *candidate = inquiry->candidate;
    const Entry *entry = candidate->recipe.entry;
    bool is_entry = candidate->kind != KIND_ORIGINAL;
    Text why = {.arena = arena};
    add_reason(&why, inquiry);
    repertoire_list_problems(inquiry->repertoire, &why);
    inquiry->selection = NEW(arena, Selection);
    *inquiry->selection =
        (Selection){{.entry = is_entry ? base_place_of(inquiry->repertoire->base, entry) : -1,
                     .kind = KINDS[candidate->kind],
                     .device = is_entry ? arena_format(arena, "%s", entry->device.name) : "",
                     .sizes = is_entry ? sizes_text(arena, entry) : "",
                     .origin = candidate->code.origin,
                     .target = candidate->code.target == TARGET_TUNED ? "" : target_name(candidate->code.target),
                     .source = recipe_text(arena, candidate->recipe),
                     .kernels = is_entry ? kernels_in(arena, entry->text) : "",
                     .why = text_string(&why)},
                    arena};
    return WHET_OK;
}

const whet_selection *whet_select_entry(whet_function *function, const whet_argument *arguments, size_t count,
                                        whet_error *error)
{
    if (!function) {
        report_failure(error, WHET_BAD_ARGUMENT, "the function is NULL");
        return NULL;
    }
    Value values[function->base->signature.count + 1];
    Candidate *candidate = NULL;
    if (function_values(function, arguments, count, FOR_QUESTION, values, error) != WHET_OK ||
        choose_candidate(function->repertoire, values, &candidate, error) != WHET_OK)
        return NULL;
    Inquiry inquiry = {function->repertoire, candidate, values, NULL};
    Arena *arena = arena_try_new();
    if (attempt_in(arena, describe, &inquiry, error) == WHET_OK)
        return &inquiry.selection->shown;
    arena_free(arena);
    return NULL;
}

void whet_selection_free(const whet_selection *selection)
{
    if (selection)
        arena_free(((const Selection *)selection)->arena);
}
