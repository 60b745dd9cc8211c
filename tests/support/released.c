#include "tests/support/released.h"

#include "ast/text.h"
#include "autotune/record/digest.h"
#include "backends/device.h"

#include <string.h>

static const char *all_replaced(Arena *arena, const char *text, const char *old, const char *replacement)
{
    Text result = {.arena = arena};
    for (const char *next; (next = strstr(text, old)); text = next + strlen(old)) {
        text_add_raw(&result, text, (size_t)(next - text));
        text_add_raw(&result, replacement, strlen(replacement));
    }
    text_add_raw(&result, text, strlen(text));
    return text_string(&result);
}

const char *as_if_from_here(Workspace *workspace, const char *text)
{
    Arena *arena = workspace->arena;
    const char *version = run_expecting(workspace, 0, "gcc --version").out;
    text = all_replaced(arena, text, "\"AMD EPYC\"", arena_format(arena, "\"%s\"", cpu_device(arena).name));
    return all_replaced(arena, text, "gcc (Debian 12.2.0-14+deb12u1) 12.2.0",
                        arena_string(arena, version, strcspn(version, "\n")));
}

/* A run is known by the digest of what its first line has after the event. */
const char *with_run_renamed(Arena *arena, const char *journal)
{
    const char *old = strstr(journal, "\"run\":\"") + strlen("\"run\":\""), *members = strstr(journal, "\"function\"");
    const char *description = arena_format(arena, "{%.*s", (int)strcspn(members, "\n"), members);
    return all_replaced(arena, journal, arena_string(arena, old, strcspn(old, "\"")),
                        digest_of(arena, description, strlen(description)));
}
