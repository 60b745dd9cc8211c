/* An invocation to and from JSON. Options that were not given are left out, which keeps a config short. */
#include "autotune/record/invocation.h"

#include "autotune/record/path.h"

#include <string.h>

static StringList inputs_rebased(Arena *arena, StringList inputs, const char *from, const char *to)
{
    StringList rebased = {0};
    FOR_EACH (input, inputs) {
        const char *equals = strchr(*input, '=');
        PUSH(arena, rebased,
             equals ? arena_format(arena, "%.*s=%s", (int)(equals - *input), *input,
                                   path_rebased(arena, equals + 1, from, to))
                    : *input);
    }
    return rebased;
}

static void set_words(json_t *object, const char *key, StringList words)
{
    if (words.count)
        set_member(object, key, json_from_texts(words));
}

json_t *invocation_to_json(Arena *arena, const Invocation *invocation, const char *folder)
{
    json_t *object = json_object();
    set_words(object, "set", invocation->sets);
    set_words(object, "input", inputs_rebased(arena, invocation->inputs, ".", folder));
    set_words(object, "extent", invocation->extents);
    if (invocation->capture)
        set_text(object, "arguments", path_rebased(arena, invocation->capture, ".", folder));
    set_words(object, "without", invocation->without);
    set_words(object, "only", invocation->only);
    set_words(object, "specializers", invocation->specializers);
    if (invocation->script)
        set_member(object, "script", lines_to_json(arena, invocation->script));
    if (invocation->forced)
        set_member(object, "forced", json_true());
    set_member(object, "seed", json_integer(invocation->seed));
    return object;
}

static StringList read_words(Cursor object, const char *key)
{
    Cursor words = cursor_member(object, key);
    return words.value ? read_texts(words) : (StringList){0};
}

const Invocation *invocation_from_json(Cursor object, const char *folder)
{
    if (!object.value)
        return NULL;
    Arena *arena = object.arena;
    Invocation *invocation = NEW(arena, Invocation);
    invocation->sets = read_words(object, "set");
    invocation->inputs = inputs_rebased(arena, read_words(object, "input"), folder, ".");
    invocation->extents = read_words(object, "extent");
    const char *capture = read_optional_text(cursor_member(object, "arguments"));
    invocation->capture = capture ? path_rebased(arena, capture, folder, ".") : NULL;
    invocation->without = read_words(object, "without");
    invocation->only = read_words(object, "only");
    invocation->specializers = read_words(object, "specializers");
    Cursor script = cursor_member(object, "script");
    invocation->script = script.value ? read_lines(script) : NULL;
    Cursor forced = cursor_member(object, "forced");
    invocation->forced = forced.value && read_boolean(forced);
    invocation->seed = read_integer(cursor_member(object, "seed"));
    return invocation;
}
