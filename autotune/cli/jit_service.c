/* The work is done by the code of the commands, which prints. The library has made stderr a file, so what went there is
 * read back as the reply's message. */
#include "autotune/cli/jit_service.h"

#include "ast/analysis/lengths.h"
#include "autotune/cli/equipment.h"
#include "autotune/cli/results.h"
#include "autotune/cli/specializing.h"
#include "autotune/cli/tune_options.h"
#include "autotune/expression/translation.h"
#include "autotune/measure/folder.h"
#include "autotune/record/config.h"
#include "autotune/record/description.h"
#include "autotune/record/file.h"
#include "autotune/record/path.h"
#include "autotune/tune/generation.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define SOURCE_NAME "text.c"

enum { MESSAGE_BYTES = 1800 };

typedef struct {
    Arena *arena;
    Parts request;
    const char *folder;
    CommandLine line;
    Image reply[REPLY_PARTS];
} Service;

static bool asks_to(const Service *service, const char *verb)
{
    return !strcmp(service->request.items[REQUEST_VERB].bytes, verb);
}

static bool asks_for_variant(const Service *service)
{
    return asks_to(service, SPECIALIZE_FUNCTION) || asks_to(service, SPECIALIZE_EXPRESSIONS);
}

static Status write_file(const Service *service, const char *path, Image contents)
{
    const char *error = NULL;
    return file_replace(service->arena, path, contents.bytes, contents.length, &error) ? STATUS_DONE
                                                                                       : fail(STATUS_FAILED, error);
}

static Status read_line(Service *service, int count, char *const *words)
{
    Arena *arena = service->arena;
    StringList all = {0};
    PUSH(arena, all, path_joined(arena, service->folder, SOURCE_NAME));
    PUSH(arena, all, "-o");
    PUSH(arena, all, path_joined(arena, service->folder, "config.json"));
    Image detail = service->request.items[REQUEST_DETAIL];
    if (!asks_to(service, DESCRIBE_EXPRESSIONS) && detail.length)
        PUSH(arena, all, arena_format(arena, "--function=%s", detail.bytes));
    for (int index = 0; index < count; index++)
        PUSH(arena, all, words[index]);
    const char *error = NULL;
    if (!command_line_parse(arena, &tune_command.grammar, all.count, (char *const *)all.items, &service->line, &error))
        return fail(STATUS_BAD_INPUT, arena_format(arena, "the option `tuning`: %s", error));
    complete_tune_line(arena, &service->line);
    return STATUS_DONE;
}

static Status write_source(Service *service)
{
    Arena *arena = service->arena;
    const char *source = service->request.items[REQUEST_TEXT].bytes, *error = NULL;
    if (asks_to(service, DESCRIBE_EXPRESSIONS)) {
        Expressions expressions;
        Image bindings = service->request.items[REQUEST_DETAIL];
        if ((error = expressions_read(arena, source, &expressions)))
            return fail(STATUS_BAD_INPUT, error);
        if (bindings.length != (size_t)expressions.names.count * sizeof(Binding))
            return fail(STATUS_FAILED, "the library and the program read the expressions differently");
        source = translate_expressions(arena, &expressions, (const Binding *)bindings.bytes, "expression",
                                       service->folder, &error);
    }
    if (!source)
        return fail(STATUS_BAD_INPUT, error);
    keep_roundings(arena, source, &service->line);
    service->reply[REPLY_SOURCE] = text_part(source);
    return write_file(service, service->line.operand, service->reply[REPLY_SOURCE]);
}

/* The library reads it from memory, so its paths start at the working folder; and as a key, it must not name ours. */
static void reply_with_entries(Service *service, EntryList entries)
{
    json_t *list = json_array();
    FOR_EACH (entry, entries) {
        service->reply[REPLY_HASH] = text_part(entry->hash);
        entry->source = SOURCE_NAME;
        entry->invocation = NULL;
        json_array_append_new(list, entry_to_json(service->arena, entry, "."));
    }
    json_t *root = json_pack("{s:i, s:o}", "format", CONFIG_FORMAT, "entries", list);
    service->reply[REPLY_CONFIG] = text_part(json_print(service->arena, root, JSON_COMPACT));
    json_decref(root);
}

/* It is for no sizes, and nothing has been timed. */
static EntryList entry_as_written(Arena *arena, TuneRequest request, const Program *program, const Loading *loading)
{
    int count = program->parameters.count;
    request.arguments = &(Arguments){program, NEW_ARRAY(arena, Argument, count), NEW_ARRAY(arena, long, count), NULL};
    Device cpu = cpu_device(arena);
    VariantRequest plain = request_for_device(&request, &cpu);
    TuneResult result = {.original_text = generate_reference(arena, &plain, REFERENCE_ORIGINAL)};
    PUSH(arena, result.devices, (DeviceResult){&cpu, .original_won = true});
    return entries_of(arena, &request, &result, loading);
}

static Status describe(Service *service)
{
    Arena *arena = service->arena;
    TuneSettings settings;
    Toolchain toolchain;
    const char *error = NULL;
    if (!tune_settings_read(arena, &service->line, &settings, &error) || !find_devices(arena, &settings, &error) ||
        !toolchain_find(arena, settings.compiler, service->line.flags, settings.links, &toolchain, &error))
        return fail(STATUS_BAD_INPUT, error);
    settings.import.flags = service->line.flags;
    settings.request.toolchain = &toolchain;
    const Program *program = import_program(arena, &settings.import, &error);
    if (!program || (error = program->name_clash))
        return fail(STATUS_BAD_INPUT, error);
    const Loading *loading = describe_loading(arena, program, settings.import.flags, NULL, NULL);
    if (loading->obstacle)
        return fail(STATUS_BAD_INPUT,
                    arena_format(arena, "`%s` cannot be loaded: %s", program->name, loading->obstacle));

    const bool *is_size = infer_lengths(arena, program, NULL).is_size;
    char *sizes = arena_allocate(arena, (size_t)program->declared_count + 1);
    for (int index = 0; index < program->declared_count; index++)
        sizes[index] = is_size[index] ? '1' : '0';
    service->reply[REPLY_SIZES] = text_part(sizes);
    service->reply[REPLY_STATE] = text_part(loading->has_state ? "1" : "");
    reply_with_entries(service, entry_as_written(arena, settings.request, program, loading));
    return STATUS_DONE;
}

/* A default variant may have failed on this call's numbers, or on a busy machine. That is a failure, which the library
 * does not keep on disk. */
static Status say_if_original_stays(Service *service, EntryList entries, const TuneResult *defaults)
{
    FOR_EACH (entry, entries)
        if (!entry->original_won)
            return STATUS_DONE;
    FOR_EACH (device, defaults->devices)
        if (device->trials)
            return fail(STATUS_FAILED, device->reason);
    service->reply[REPLY_MESSAGE] =
        text_part(defaults->devices.count ? defaults->devices.items[0].reason : "tuning found nothing faster");
    return STATUS_DONE;
}

static Status specialize(Service *service)
{
    Arena *arena = service->arena;
    Status status = STATUS_DONE;
    for (int part = REQUEST_ARRAYS; part + 1 < service->request.count && status == STATUS_DONE; part += 2) {
        const char *path = arena_format(arena, "%s/%d.npy", service->folder, part);
        PUSH(arena, *tune_values(&service->line, "--input"),
             arena_format(arena, "%s=%s", service->request.items[part].bytes, path));
        status = write_file(service, path, service->request.items[part + 1]);
    }
    TuneResult defaults = {0};
    if (status == STATUS_DONE)
        status = specialize_file(arena, &service->line, asks_to(service, SPECIALIZE_EXPRESSIONS), &defaults);
    if (status != STATUS_DONE)
        return status;
    EntryList entries = {0};
    const char *error = NULL;
    if (!config_load(arena, tune_values(&service->line, "-o")->items[0], &entries, &error))
        return fail(STATUS_FAILED, error);
    service->reply[REPLY_SOURCE] = text_part("");
    reply_with_entries(service, entries);
    return say_if_original_stays(service, entries, &defaults);
}

static Status serve(Service *service, int count, char *const *words)
{
    Status status = read_line(service, count, words);
    if (status != STATUS_DONE || (status = write_source(service)) != STATUS_DONE)
        return status;
    return asks_for_variant(service) ? specialize(service) : describe(service);
}

/* The end of it, without the program's name or the temporary folder's. */
static const char *what_was_said(const Service *service)
{
    char said[MESSAGE_BYTES + 1] = "";
    off_t end = lseek(STDERR_FILENO, 0, SEEK_CUR);
    ssize_t length = pread(STDERR_FILENO, said, MESSAGE_BYTES, end > MESSAGE_BYTES ? end - MESSAGE_BYTES : 0);
    while (length > 0 && said[length - 1] == '\n')
        said[--length] = '\0';
    const char *folder = arena_format(service->arena, "%s/", service->folder ? service->folder : "whet-XXXXXX");
    Text message = {.arena = service->arena};
    for (const char *at = said; *at;) {
        const char *unwanted = (at == said || at[-1] == '\n') && !strncmp(at, "whet: ", 6) ? "whet: " : folder;
        if (!strncmp(at, unwanted, strlen(unwanted)))
            at += strlen(unwanted);
        else
            text_add_raw(&message, at++, 1);
    }
    return text_string(&message);
}

Status serve_jit(Arena *arena, int count, char *const *words)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* nobody would be left to use the result */
    int replies = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    Image input;
    if (replies < 0 || nowhere < 0 || dup2(nowhere, STDOUT_FILENO) < 0 ||
        !image_read(arena, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), &input))
        return fail(STATUS_FAILED, "cannot take a request from libwhet-jit");
    close(nowhere);

    Service service = {arena, .request = parts_split(arena, input)};
    for (int part = 0; part < REPLY_PARTS; part++)
        service.reply[part] = text_part("");
    Folder folder = {0};
    const char *problem = NULL;
    Status status;
    if (service.request.count < REQUEST_ARRAYS ||
        strcmp(service.request.items[REQUEST_VERSION].bytes, WHET_VERSION) != 0) {
        status = fail(STATUS_INTERRUPTED, "it is whet " WHET_VERSION ", and libwhet-jit is of another version");
    } else if ((problem = folder_make(arena, &folder))) {
        status = fail(STATUS_FAILED, problem);
    } else {
        service.folder = folder.path;
        status = serve(&service, count, words);
    }
    folder_remove(&folder);

    service.reply[REPLY_OUTCOME] = text_part(status == STATUS_DONE        ? OUTCOME_DONE
                                             : status == STATUS_BAD_INPUT ? OUTCOME_REFUSED
                                             : status == STATUS_FAILED    ? OUTCOME_FAILED
                                                                          : OUTCOME_STOPPED);
    if (status != STATUS_DONE)
        service.reply[REPLY_MESSAGE] = text_part(what_was_said(&service));
    Image reply = parts_joined(arena, (Parts){service.reply, REPLY_PARTS});
    bool is_sent = write_fully(replies, reply.bytes, reply.length);
    close(replies);
    return is_sent ? status : STATUS_FAILED;
}
