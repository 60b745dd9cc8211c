/* One folder may hold calls of several functions, and of several versions of each. Only those of this version count,
 * since an edit may have changed how much of an array the function reads. */
#include "autotune/capture/folder.h"

#include "ast/text.h"
#include "autotune/capture/recorded_call.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The F of a name such as F.12, or NULL. */
static const char *function_in_name(Arena *arena, const char *name)
{
    const char *dot = strchr(name, '.');
    bool fits = dot && dot > name && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")];
    return fits ? arena_string(arena, name, (size_t)(dot - name)) : NULL;
}

static bool is_one_call(Arena *arena, const char *folder)
{
    return !access(arena_format(arena, "%s/call.json", folder), F_OK);
}

/* In the order in which they were recorded. Returns false with errno set. */
static bool list_calls(Arena *arena, const char *folder, StringList *names)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (function_in_name(arena, entries[i]->d_name))
            PUSH(arena, *names, arena_format(arena, "%s", entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    return count >= 0;
}

static StringList functions_among(Arena *arena, StringList names)
{
    StringList functions = {0};
    FOR_EACH (name, names) {
        const char *function = function_in_name(arena, *name);
        if (!functions.count || strcmp(functions.items[functions.count - 1], function) != 0)
            PUSH(arena, functions, function);
    }
    return functions;
}

const char *capture_function(Arena *arena, const char *folder)
{
    RecordedCall call;
    if (is_one_call(arena, folder))
        return recorded_call_read(arena, folder, &call) ? NULL : call.function;
    StringList names = {0};
    list_calls(arena, folder, &names);
    StringList functions = functions_among(arena, names);
    return functions.count == 1 ? functions.items[0] : NULL;
}

static const char *none_in(Arena *arena, const char *folder, const Program *program, StringList names)
{
    Text text = {.arena = arena};
    text_add(&text, "%s: holds no call of `%s`", folder, program->name);
    StringList functions = functions_among(arena, names);
    FOR_EACH (function, functions)
        text_add(&text, "%s `%s`", function == functions.items ? ", only of" : ",", *function);
    if (!functions.count)
        text_add(&text, "; run a program that calls it, built from the file that `whet capture` wrote");
    return text_string(&text);
}

static const char *find_paths(Arena *arena, const char *folder, const Program *program, StringList *paths)
{
    if (is_one_call(arena, folder)) {
        PUSH(arena, *paths, folder);
        return NULL;
    }
    StringList names = {0};
    if (!list_calls(arena, folder, &names))
        return arena_format(arena, "%s: cannot read: %s%s", folder, strerror(errno),
                            errno == ENOENT ? "; the recording program makes it at the function's first call" : "");
    FOR_EACH (name, names)
        if (!strcmp(function_in_name(arena, *name), program->name))
            PUSH(arena, *paths,
                 arena_format(arena, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", *name));
    return paths->count ? NULL : none_in(arena, folder, program, names);
}

static const char *stale(Arena *arena, const RecordedCall *call)
{
    Text flags = {.arena = arena};
    FOR_EACH (flag, call->flags)
        text_add(&flags, " %s", *flag);
    return arena_format(arena,
                        "%s: stale: `%s`, or something it uses, has changed since this was recorded, or the compiler "
                        "flags differ (%s%s); capture it again",
                        call->folder, call->function, flags.length ? "they were" : "there were none",
                        text_string(&flags));
}

const char *capture_load(Arena *arena, const char *folder, const Program *program, Capture *capture)
{
    if (!*folder)
        return "--arguments: expected a folder";
    StringList paths = {0};
    const char *error = find_paths(arena, folder, program, &paths);
    if (error)
        return error;
    *capture = (Capture){0};
    RecordedCall call = {0}, largest = {0};
    FOR_EACH (path, paths) {
        if ((error = recorded_call_read(arena, *path, &call)))
            return error;
        if (strcmp(call.function, program->name) != 0)
            return arena_format(arena, "%s: is a call of `%s`, not of `%s`", *path, call.function, program->name);
        if (!strcmp(call.hash, program->hash) && (!capture->calls++ || call.bytes > largest.bytes))
            largest = call;
    }
    capture->path = largest.folder;
    return capture->calls ? recorded_call_values(arena, &largest, program, &capture->values) : stale(arena, &call);
}
