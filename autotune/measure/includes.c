/* A compiler looks beside a file only for what that very file includes. With -iquote, the source's neighbours would
 * also take the place of their namesakes in what headers elsewhere include, so that is the last resort: for a name that
 * a macro gives, or that __has_include asks about. */
#include "autotune/measure/includes.h"

#include "ast/text.h"
#include "autotune/record/path.h"

#include <string.h>
#include <sys/stat.h>

static const char INCLUDE[] = "include";

/* What follows `word` and the blanks around it; NULL if the text is NULL, or goes on otherwise. */
static const char *after(const char *text, const char *word)
{
    if (!text)
        return NULL;
    text += strspn(text, " \t");
    if (strncmp(text, word, strlen(word)) != 0)
        return NULL;
    text += strlen(word);
    return text + strspn(text, " \t");
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

/* Returns false if the line may still need the folder. */
static bool add_line(Text *text, const char *line, const char *folder)
{
    const char *operand = after(after(line, "#"), INCLUDE);
    const char *close = operand && *operand == '"' ? strchr(operand + 1, '"') : NULL;
    if (!close) {
        text_add(text, "%s", line);
        const char *directive = strchr(line, '#');
        return (operand && *operand == '<') ||
               !(strstr(line, "__has_include") || (directive && strstr(directive, INCLUDE)));
    }
    const char *name = arena_string(text->arena, operand + 1, (size_t)(close - operand - 1));
    const char *path = path_joined(text->arena, folder, name);
    bool is_beside = is_file(path), can_be_quoted = !strpbrk(path, "\"\r\n");
    text_add(text, "%.*s%s%s", (int)(operand + 1 - line), line, is_beside && can_be_quoted ? path : name, close);
    return !is_beside || can_be_quoted;
}

Anchored anchor_includes(Arena *arena, const char *source, const char *folder)
{
    Text text = {.arena = arena};
    bool needs_folder = false;
    folder = path_resolved(arena, folder);
    while (*source) {
        size_t length = strcspn(source, "\r\n");
        length += source[length] != 0;
        needs_folder |= !add_line(&text, arena_string(arena, source, length), folder);
        source += length;
    }
    return (Anchored){text_string(&text), needs_folder};
}
