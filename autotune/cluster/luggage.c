/* The compiler says what is included. A source is read with and without OpenMP, and by libclang, so it is asked for
 * each of these. */
#include "autotune/cluster/luggage.h"

#include "autotune/record/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PREPROCESSING_SECONDS = 60, PIECE_BYTES = 1 << 20, DEEPEST_FOLDER = 8 };

static bool has_type(const char *path, mode_t type)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

static void add_file(Luggage *luggage, const char *path)
{
    FOR_EACH (known, luggage->paths)
        if (!strcmp(*known, path))
            return;
    if (has_type(path, S_IFREG))
        PUSH(luggage->arena, luggage->paths, path);
}

/* Those whose names start with `prefix`. */
static void add_folder(Luggage *luggage, const char *folder, const char *prefix, int depth)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *item; (item = readdir(listing));) {
        if (*item->d_name == '.' || strncmp(item->d_name, prefix, strlen(prefix)) != 0)
            continue;
        const char *path = arena_format(luggage->arena, "%s/%s", folder, item->d_name);
        add_file(luggage, path);
        if (depth > 0)
            add_folder(luggage, path, "", depth - 1);
    }
    closedir(listing);
}

void luggage_add(Luggage *luggage, const char *path)
{
    add_file(luggage, path);
    add_folder(luggage, path, "", DEEPEST_FOLDER);
    const char *name = path_name(path), *suffix = strstr(name, ".so");
    if (suffix && (!suffix[3] || suffix[3] == '.'))
        add_folder(luggage, path_folder(luggage->arena, path),
                   arena_format(luggage->arena, "%.*s.so.", (int)(suffix - name), name), 0);
}

/* The words of a rule for make. */
static void add_prerequisites(Luggage *luggage, const char *rule)
{
    while (*(rule += strspn(rule, " \n"))) {
        Text word = {.arena = luggage->arena};
        for (; *rule && !strchr(" \n", *rule); rule++) {
            rule += (*rule == '\\' && (rule[1] == ' ' || rule[1] == '#')) || (*rule == '$' && rule[1] == '$');
            text_add_raw(&word, rule, 1);
        }
        add_file(luggage, text_string(&word));
    }
}

/* -MM would take the user's own folders of these kinds for the system's. */
static const char *as_plain_include(Arena *arena, const char *flag)
{
    static const char *const spellings[] = {"-isystem", "-idirafter"};
    for (int index = 0; index < COUNT_OF(spellings); index++)
        if (!strncmp(flag, spellings[index], strlen(spellings[index])))
            return arena_format(arena, "-I%s", flag + strlen(spellings[index]));
    return flag;
}

void luggage_add_source(Luggage *luggage, const Toolchain *toolchain, const char *path)
{
    static const char *const readings[] = {"-fopenmp", "-fno-openmp", "-D__clang__"};
    Arena *arena = luggage->arena;
    add_file(luggage, path);
    for (int index = 0; index < COUNT_OF(readings); index++) {
        StringList words = toolchain->compiler;
        FOR_EACH (flag, toolchain->user_flags)
            PUSH(arena, words, as_plain_include(arena, *flag));
        const char *const rest[] = {readings[index], "-O2", "-w", "-MM", "-MG", "-x", "c", path};
        for (int word = 0; word < COUNT_OF(rest); word++)
            PUSH(arena, words, rest[word]);
        add_prerequisites(luggage, process_run(arena, words, PREPROCESSING_SECONDS, NULL).output);
    }
}

static void add_named_in(Luggage *luggage, const char *folder, json_t *value)
{
    if (json_is_string(value)) {
        const char *name = arena_format(luggage->arena, "%s", json_string_value(value));
        add_file(luggage, path_joined(luggage->arena, folder, name));
        add_file(luggage, arena_format(luggage->arena, "%s/../%s", folder, name));
        add_file(luggage, name);
    }
    for (size_t index = 0; index < json_array_size(value); index++)
        add_named_in(luggage, folder, json_array_get(value, index));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        add_named_in(luggage, folder, json_object_iter_value(at));
}

void luggage_add_json(Luggage *luggage, const char *path)
{
    add_file(luggage, path);
    json_t *root = json_load_file(path, 0, NULL);
    add_named_in(luggage, path_folder(luggage->arena, path), root);
    json_decref(root);
}

/* The operands of a flag such as -L, attached or not. */
static StringList operands_of(Arena *arena, StringList flags, const char *spelling)
{
    StringList operands = {0};
    for (int index = 0; index < flags.count; index++) {
        if (strncmp(flags.items[index], spelling, strlen(spelling)) != 0)
            continue;
        const char *attached = flags.items[index] + strlen(spelling);
        PUSH(arena, operands, *attached || index + 1 == flags.count ? attached : flags.items[index + 1]);
    }
    return operands;
}

void luggage_add_flags(Luggage *luggage, const Toolchain *toolchain)
{
    Arena *arena = luggage->arena;
    FOR_EACH (flag, toolchain->user_flags)
        if (has_type(*flag, S_IFREG))
            luggage_add(luggage, *flag);
    StringList folders = operands_of(arena, toolchain->user_flags, "-L");
    StringList names = operands_of(arena, toolchain->user_flags, "-l");
    FOR_EACH (folder, folders)
        FOR_EACH (name, names)
            add_folder(luggage, *folder, **name == ':' ? *name + 1 : arena_format(arena, "lib%s.", *name), 0);
}

/* Each piece is answered before the next goes, so no rank holds more than one. An empty file has one too. */
static bool send_file(Crew *crew, Arena *scratch, const char *working_folder, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    Order order = {ORDER_FILE, .texts = {(const char *[]){working_folder, path}, 2},
                   .bytes.data = arena_allocate(scratch, PIECE_BYTES)};
    ssize_t count = 0;
    while ((count = TEMP_FAILURE_RETRY(read(descriptor, order.bytes.data, PIECE_BYTES))) >= 0) {
        order.bytes.length = (size_t)count;
        if (count || !order.number)
            crew_ask_all(crew, scratch, order);
        if (!count)
            break;
        order.number += count;
    }
    close(descriptor);
    return count == 0;
}

const char *luggage_send(const Luggage *luggage, Crew *crew, const char *working_folder)
{
    FOR_EACH (path, luggage->paths) {
        Arena *scratch = arena_new();
        int cause = send_file(crew, scratch, working_folder, *path) ? 0 : errno;
        arena_free(scratch);
        if (cause)
            return arena_format(luggage->arena, "cannot send %s to the ranks: %s", *path, strerror(cause));
    }
    return NULL;
}
