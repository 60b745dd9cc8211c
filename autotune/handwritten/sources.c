/* A variant must build with the project gone, so it carries the user's headers. Conditions are not evaluated: a header
 * is written in wherever it is named, and one that is not found is left to the compiler. */
#include "autotune/handwritten/parts.h"

#include "autotune/record/digest.h"
#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_BYTES = 16 << 20 };

typedef struct {
    Text text;
    StringList folders, *files;
    const char *problem_folder;
    StringList open; /* the files that are being written in, which their guards would keep from coming again */
} Gathering;

static const char *after(const char *text, const char *word)
{
    text = text ? text + strspn(text, " \t") : NULL;
    return text && !strncmp(text, word, strlen(word)) ? text + strlen(word) : NULL;
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* The file that the line includes, or NULL. `*rest` is then what follows the name. */
static const char *included_file(const Gathering *gathering, const char *line, const char *includer, const char **rest)
{
    Arena *arena = gathering->text.arena;
    const char *operand = after(after(line, "#"), "include"), *quoted = after(operand, "\"");
    const char *start = quoted ? quoted : after(operand, "<"), *end = start ? strchr(start, quoted ? '"' : '>') : NULL;
    if (!end)
        return NULL;
    *rest = end + 1;
    const char *name = arena_string(arena, start, (size_t)(end - start));
    const char *path = path_joined(arena, path_folder(arena, includer), name);
    if (quoted && is_file(path))
        return path;
    FOR_EACH (folder, gathering->folders)
        if (is_file(path = path_joined(arena, *folder, name)))
            return path;
    /* A compiler might find it there, and then neither the entry nor its hash would have it. */
    if (quoted && is_file(path = path_joined(arena, gathering->problem_folder, name)))
        return path;
    return quoted && is_file(name) ? name : NULL;
}

/* Whether a comment is open after the line. */
static bool ends_in_comment(const char *line, bool in_comment)
{
    char quote = 0;
    for (const char *c = line; *c; c++) {
        if (quote && *c == '\\' && c[1]) {
            c++;
        } else if (quote) {
            quote = *c == quote ? 0 : quote;
        } else if (!strncmp(c, in_comment ? "*/" : "/*", 2)) {
            in_comment = !in_comment;
            c++;
        } else if (!in_comment && !strncmp(c, "//", 2)) {
            break;
        } else if (!in_comment && (*c == '"' || *c == '\'')) {
            quote = *c;
        }
    }
    return in_comment;
}

static void add_line_mark(Text *text, int line, const char *path)
{
    text_add(text, "#line %d ", line);
    text_add_literal(text, path_name(path));
    text_add(text, "\n");
}

static const char *add_file(Gathering *gathering, const char *path);

static const char *add_lines(Gathering *gathering, const char *path, const Text *contents)
{
    Text *text = &gathering->text;
    const char *at = text_string(contents) + byte_order_mark_length(text_string(contents));
    bool in_comment = false, is_guarded = false;
    add_line_mark(text, 1, path);
    for (int number = 1; *at; number++) {
        size_t length = strcspn(at, "\n");
        const char *line = arena_string(text->arena, at, length), *rest = line;
        at += length + (at[length] != 0);
        const char *header = in_comment ? NULL : included_file(gathering, line, path, &rest);
        const char *problem = header ? add_file(gathering, header) : NULL;
        if (problem)
            return problem;
        if (!in_comment && !is_guarded && after(after(after(line, "#"), "pragma"), "once")) {
            is_guarded = true;
            const char *digest = digest_of(text->arena, contents->data, contents->length);
            text_add(text, "#ifndef WHET_ONCE_%s\n#define WHET_ONCE_%s\n", digest, digest);
            rest = after(after(after(line, "#"), "pragma"), "once");
            header = path;
        }
        if (header)
            add_line_mark(text, number, path);
        text_add(text, "%s\n", header ? rest : line);
        in_comment = ends_in_comment(line, in_comment);
    }
    text_add(text, "%s", is_guarded ? "\n#endif\n" : "\n");
    return NULL;
}

static const char *add_file(Gathering *gathering, const char *path)
{
    Arena *arena = gathering->text.arena;
    const char *resolved = path_resolved(arena, path);
    FOR_EACH (open, gathering->open)
        if (!strcmp(*open, resolved))
            return NULL;
    Text contents = {.arena = arena};
    if (!file_read(path, &contents))
        return arena_format(arena, "%s: cannot read: %s", path, strerror(errno));
    if (strlen(text_string(&contents)) != contents.length)
        return arena_format(arena, "%s: has a null byte, so it is no source file", path);
    if (gathering->text.length + contents.length > MOST_BYTES)
        return arena_format(arena, "%s: with this file, the source has more than %d MB", path, MOST_BYTES >> 20);
    PUSH(arena, *gathering->files, path);
    StringList outer = gathering->open;
    PUSH(arena, gathering->open, resolved);
    const char *problem = add_lines(gathering, path, &contents);
    gathering->open = outer;
    return problem;
}

const char *source_gather(Arena *arena, const TuningProblem *problem, const char *path, StringList folders,
                          const char **source, StringList *files)
{
    Gathering gathering = {
        {.arena = arena}, .folders = folders, .files = files, .problem_folder = path_folder(arena, problem->path)};
    const char *error = add_file(&gathering, path);
    *source = text_string(&gathering.text);
    return error;
}
