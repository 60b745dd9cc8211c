/* Finds and reads a compilation database. Its commands are never run: they are only a place to copy flags from. */
#include "autotune/record/compile_commands.h"

#include "autotune/record/build_flags.h"
#include "autotune/record/file.h"
#include "autotune/record/json.h"
#include "autotune/record/path.h"
#include "autotune/record/texts.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char NAME[] = "compile_commands.json";

/* Returns what is wrong, or NULL. */
static const char *read_words(Arena *arena, const json_t *entry, StringList *words)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    const char *command = json_string_value(json_object_get(entry, "command"));
    for (size_t index = 0; index < json_array_size(arguments); index++) {
        const char *word = text_from_json(arena, json_array_get(arguments, index));
        if (!word)
            return "its \"arguments\" should all be strings";
        PUSH(arena, *words, word);
    }
    if (words->count)
        return NULL;
    return command ? split_words(arena, command, words) : "it needs \"arguments\" or a \"command\"";
}

static const char *read_entry(Arena *arena, const char *path, const json_t *entry, const char *source,
                              CompileCommand *command)
{
    const char *file = json_string_value(json_object_get(entry, "file"));
    const char *folder = json_string_value(json_object_get(entry, "directory"));
    if (!file || !folder)
        return "it needs a \"file\" and a \"directory\"";
    folder = path_joined(arena, path_folder(arena, path), folder);
    if (!file_same(path_joined(arena, folder, file), source))
        return NULL;

    StringList words = {0}, flags = {0};
    const char *problem = read_words(arena, entry, &words);
    if (problem || (problem = pick_build_flags(arena, words, folder, &flags)))
        return problem;
    if (command->database)
        command->has_rivals |= !same_texts(command->flags, flags);
    else
        *command = (CompileCommand){path, flags, false};
    return NULL;
}

static const char *read_database(Arena *arena, const char *path, const char *source, CompileCommand *command)
{
    Text contents = {.arena = arena};
    if (!file_read(path, &contents))
        return arena_format(arena, "%s: cannot read: %s", path, strerror(errno));
    json_error_t fault;
    json_t *root = json_from_file_contents(&contents, 0, &fault);
    if (!root)
        return arena_format(arena, "%s:%d:%d: %s", path, fault.line, fault.column, fault.text);
    const char *error = json_is_array(root) ? NULL : arena_format(arena, "%s: it should be a list of commands", path);
    for (size_t index = 0; !error && index < json_array_size(root); index++) {
        const char *problem = read_entry(arena, path, json_array_get(root, index), source, command);
        error = problem ? arena_format(arena, "%s: command %zu: %s", path, index + 1, problem) : NULL;
    }
    json_decref(root);
    return error;
}

static void add_candidates(Arena *arena, StringList *paths, const char *folder)
{
    PUSH(arena, *paths, path_rebased(arena, NAME, folder, "."));
    PUSH(arena, *paths, path_rebased(arena, arena_format(arena, "build/%s", NAME), folder, "."));
}

static StringList candidates(Arena *arena, const char *source)
{
    StringList paths = {0};
    for (const char *inner = path_resolved(arena, source); *inner == '/' && inner[1];)
        add_candidates(arena, &paths, inner = path_folder(arena, inner));
    add_candidates(arena, &paths, ".");
    return paths;
}

/* Anyone may leave a file in a folder such as /tmp, and -include would put their code in the user's. */
static bool is_trusted(const char *path, const char *source)
{
    struct stat database, code;
    return !stat(path, &database) && S_ISREG(database.st_mode) && !stat(source, &code) &&
           (database.st_uid == geteuid() || database.st_uid == code.st_uid);
}

static const char *search(Arena *arena, const char *source, CompileCommand *command)
{
    StringList paths = candidates(arena, source);
    for (int index = 0; index < paths.count && !command->database; index++) {
        const char *path = paths.items[index];
        const char *error = is_trusted(path, source) ? read_database(arena, path, source, command) : NULL;
        if (error)
            return arena_format(
                arena, "%s\n    to do without that file, end the command with -- and your flags, if any", error);
    }
    return NULL;
}

static const char *read_given(Arena *arena, const char *source, const char *given, CompileCommand *command)
{
    struct stat status;
    const char *path = !stat(given, &status) && S_ISDIR(status.st_mode) ? path_joined(arena, given, NAME) : given;
    if (access(source, R_OK) != 0)
        return arena_format(arena, "cannot read %s: %s", source, strerror(errno));
    const char *error = read_database(arena, path, source, command);
    return error || command->database ? error : arena_format(arena, "%s has no command for %s", path, source);
}

bool compile_command_find(Arena *arena, const char *source, const char *given, CompileCommand *command,
                          const char **error)
{
    *command = (CompileCommand){0};
    *error = given ? read_given(arena, source, given, command) : search(arena, source, command);
    return !*error;
}
