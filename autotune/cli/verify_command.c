/* `whet verify`: checks specializers on the user's function, or else on each of the examples that they carry. */
#include "autotune/cli/command.h"
#include "autotune/cli/equipment.h"
#include "autotune/cli/flags.h"
#include "autotune/cli/interrupts.h"
#include "autotune/cli/subject.h"
#include "autotune/cli/verification.h"
#include "autotune/measure/clock.h"
#include "autotune/measure/folder.h"
#include "autotune/measure/io_guard.h"
#include "autotune/plugin/load.h"
#include "autotune/record/build_flags.h"
#include "autotune/record/file.h"
#include "autotune/specialize/table.h"
#include "autotune/tune/exclusions.h"
#include "autotune/verify/scale.h"
#include "autotune/verify/sizing.h"

#include <stdio.h>
#include <string.h>

enum { USUAL_VARIANTS = 30 };

enum { OPTION_SPECIALIZER, OPTION_EXAMPLE, OPTION_AT, OPTION_BUDGET, OPTION_EVALUATIONS, OPTION_JSON };

static const Option options[] = {
    [OPTION_SPECIALIZER] = {"--specializer", "FILE.so", "the specializers to check", true},
    [OPTION_EXAMPLE] = {"--example", "NAME", "without FILE.c, only this of their examples", false},
    [OPTION_AT] = {"--at", "NAME=VALUE", "check only at this size", true},
    [OPTION_BUDGET] = {"--budget", "TIME", "how long to take; 60s by default", false},
    [OPTION_EVALUATIONS] = {"--evaluations", "N", "how many variants of each function to check; 30 by default", false},
    [OPTION_JSON] = {"--json", NULL, "write the result as JSON, for scripts", false},
    {"--seed", "N", "for the choices, the sizes and the inputs; 0 by default", false},
    {"--only", "NAME", "use no specializers but these; also to check built-in ones", true},
    {"--without", "NAME", "leave out a pass or a specializer", true},
    {"--choose", "NAME=VALUE", "pin a choice", true},
    {"--function", "NAME", "the function, where the file has several", false},
    {"--set", "NAME=VALUE", "a scalar, or the upper scale of a size; made up by default", true},
    {"--input", "NAME=FILE.npy", "an array's contents; the others are random", true},
    {"--extent", "NAME=EXPRESSION", "an array's length, where it cannot be inferred", true},
    {"--device", "cpu|opencl[:N]|mixed|all", "where to check; cpu by default", false},
    {"--math", "relaxed|exact", "exact demands the original's bits; relaxed by default", false},
    {"--tolerance", "SHARE", "an error to allow, as a share of an array's largest value", false},
    {"--cc", "COMPILER", "the C compiler; $CC or gcc by default", false},
    COMPILE_COMMANDS_OPTION,
    {"--link", "FILE", "an object or library that the function calls into", true},
    {"--allow-io", NULL, "run the function even if it may do I/O", false},
};

/* What an example may say of itself. Each name stands between spaces. */
static const char OF_AN_EXAMPLE[] = " --function --set --extent --device --math --tolerance ";

typedef struct {
    Arena *arena;
    const CommandLine *line;
    double started;
    AuditedList functions;
    const char *error;
} Verifying;

/* The loaded specializers that may run; with none loaded, those of --only. */
static StringList targets_of(Arena *arena, const TuneRequest *request)
{
    StringList targets = {0}, names = request->loaded.count ? (StringList){0} : request->only;
    FOR_EACH (origin, request->origins)
        PUSH(arena, names, origin->name);
    FOR_EACH (name, names)
        if (specializer_is_allowed(request->only, request->without, *name) && !names_contain(targets, *name))
            PUSH(arena, targets, *name);
    return targets;
}

/* Returns what is wrong, or NULL. */
static const char *prepare(Arena *arena, const CommandLine *line, TuneSettings *settings, Toolchain *toolchain)
{
    TuneRequest *request = &settings->request;
    const char *error = NULL;
    CommandLine tune_line = as_tune_line(arena, line);
    if (!tune_settings_read(arena, &tune_line, settings, &error))
        return error;
    if (!targets_of(arena, request).count)
        return request->loaded.count || request->only.count
                   ? "--only and --without leave no specializer to check"
                   : "name what to check: --specializer FILE.so, or --only NAME for a built-in specializer";
    if (settings->size_sets.count > 1)
        return "--set: give one value, the upper scale; the sizes below it are checked too";
    if (!values_named(line, "--device").count)
        settings->device = "cpu";
    if (!compiler_flags(arena, line, settings->compile_commands, &settings->import.flags, &error) ||
        !find_devices(arena, settings, &error))
        return error;
    const Program *program = import_program(arena, &settings->import, &error);
    if (!program || (error = program->name_clash) || (request->refuses_io && (error = io_in_source(arena, program))))
        return error;
    if (!(request->arguments = arguments_made_up(arena, program, settings->arguments, &error)) ||
        !toolchain_find(arena, settings->compiler, settings->import.flags, settings->links, toolchain, &error))
        return error;
    request->toolchain = toolchain;
    request->generate = generate_variant;
    request->interrupt = interrupt_flag();
    return check_own_passes(arena, request);
}

/* It gets an equal share of the budget with the `left` - 1 that follow. */
static Status verify_function(Verifying *verifying, const CommandLine *line, const char *example, int left)
{
    Arena *arena = verifying->arena;
    TuneSettings settings = {0};
    Toolchain toolchain;
    TuneRequest *request = &settings.request;
    const long *at = NULL;
    if ((verifying->error = prepare(arena, line, &settings, &toolchain)) ||
        (option_given(line, OPTION_AT) &&
         !(at = sizes_parse(arena, request->arguments, line->values[OPTION_AT], &verifying->error))))
        return STATUS_BAD_INPUT;
    if (!option_given(line, OPTION_BUDGET) && !option_given(line, OPTION_EVALUATIONS))
        request->evaluations = USUAL_VARIANTS;
    request->started = clock_seconds();
    double remaining = verifying->started + request->budget - request->started;
    if (request->budget > 0)
        request->budget = remaining > 0 ? remaining / left : 1e-9;

    fprintf(stderr, "checking variants of %s\n", request->arguments->program->name);
    AuditedFunction function = {*verifying->line, example, request->arguments,
                                audit(arena, request, targets_of(arena, request), at)};
    verifying->error = function.audit.error;
    if (function.audit.status == TUNE_BAD_INPUT || function.audit.status == TUNE_FAILED)
        return function.audit.status == TUNE_FAILED ? STATUS_FAILED : STATUS_BAD_INPUT;
    PUSH(arena, verifying->functions, function);
    if (function.audit.status == TUNE_INTERRUPTED)
        verifying->error = "interrupted";
    return verifying->error ? STATUS_INTERRUPTED : function.audit.counterexample ? STATUS_FAILED : STATUS_DONE;
}

static bool assigns_same(StringList words, const char *other)
{
    FOR_EACH (word, words)
        if (strcspn(*word, "=") == strcspn(other, "=") && !strncmp(*word, other, strcspn(other, "=")))
            return true;
    return false;
}

/* Adds the example's own options to the line, where that does not say otherwise. Returns what is wrong, or NULL. */
static const char *add_example_options(Arena *arena, const Example *example, CommandLine *line)
{
    StringList words = {0};
    CommandLine own;
    const char *error = split_words(arena, example->options, &words);
    if (error || !command_line_parse(arena, line->grammar, words.count, (char *const *)words.items, &own, &error))
        return error;
    line->values = arena_copy(arena, line->values, sizeof(StringList) * (size_t)COUNT_OF(options));
    for (int index = 0; index < COUNT_OF(options); index++) {
        StringList given = line->values[index];
        if (own.operand || own.has_dashes || own.help ||
            (option_given(&own, index) && !strstr(OF_AN_EXAMPLE, arena_format(arena, " %s ", options[index].name))))
            return arena_format(arena, "its options may only be among%s", OF_AN_EXAMPLE);
        FOR_EACH (value, own.values[index])
            if (options[index].repeats ? !assigns_same(given, *value) : !given.count)
                PUSH(arena, line->values[index], *value);
    }
    return NULL;
}

static Status verify_example(Verifying *verifying, const Example *example, const char *folder, int left)
{
    Arena *arena = verifying->arena;
    CommandLine line = *verifying->line;
    line.operand = arena_format(arena, "%s/%s.c", folder, example->name);
    line.has_dashes = true; /* no compile_commands.json lists it */
    Status status = STATUS_BAD_INPUT;
    if (!(verifying->error = add_example_options(arena, example, &line)))
        status = file_replace(arena, line.operand, example->source, strlen(example->source), &verifying->error)
                     ? verify_function(verifying, &line, example->name, left)
                     : STATUS_FAILED;
    if (verifying->error && status != STATUS_INTERRUPTED)
        verifying->error = arena_format(arena, "in the example %s:\n%s", example->name, verifying->error);
    return status;
}

/* Returns what is wrong, or NULL. */
static const char *find_examples(Arena *arena, const CommandLine *line, ExampleList *examples)
{
    Plugins plugins;
    const char *error = plugins_load(arena, line->values[OPTION_SPECIALIZER], &plugins);
    if (error)
        return error;
    if (!plugins.examples.count)
        return plugins.specializers.count
                   ? "there is no function to check on; name a C file, as in `whet verify kernel.c --specializer "
                     "FILE.so`,\n    or have the specializer carry one with WHET_EXAMPLE(name, \"C text\")"
                   : "name what to check, as in `whet verify kernel.c --specializer FILE.so`";
    const char *wanted = option_value(line, OPTION_EXAMPLE, NULL);
    Text names = {.arena = arena};
    FOR_EACH (example, plugins.examples) {
        text_add(&names, "%s%s", names.length ? ", " : "", example->name);
        if (!wanted || !strcmp(wanted, example->name))
            PUSH(arena, *examples, *example);
    }
    return examples->count ? NULL
                           : arena_format(arena, "--example %s: expected one of %s", wanted, text_string(&names));
}

/* Messages name an example as NAME.c, without the temporary folder. */
static const char *without_folder(Arena *arena, const char *text, const char *folder)
{
    Text kept = {.arena = arena};
    const char *prefix = folder ? arena_format(arena, "%s/", folder) : NULL;
    for (const char *at; prefix && (at = strstr(text, prefix)); text = at + strlen(prefix))
        text_add_raw(&kept, text, (size_t)(at - text));
    text_add_raw(&kept, text, strlen(text));
    return text_string(&kept);
}

static Status present(const Verifying *verifying, Status status, const char *folder)
{
    Arena *arena = verifying->arena;
    AuditedList functions = verifying->functions;
    bool has_result = functions.count && (!verifying->error || status == STATUS_INTERRUPTED);
    if (option_given(verifying->line, OPTION_JSON)) {
        fputs(has_result ? without_folder(arena, verification_json(arena, functions), folder) : "", stdout);
    } else {
        FOR_EACH (function, functions)
            fputs(without_folder(arena, audited_text(arena, function), folder), stdout);
        fputs(has_result ? verification_closing(arena, functions) : "", stdout);
    }
    fflush(stdout);
    if (verifying->error)
        return fail(status, without_folder(arena, verifying->error, folder));
    return functions.count && verification_passed(arena, functions) ? STATUS_DONE : STATUS_FAILED;
}

static Status run(Arena *arena, const CommandLine *line)
{
    Verifying verifying = {arena, line, .started = clock_seconds()};
    catch_interrupts();
    if (line->operand && option_given(line, OPTION_EXAMPLE))
        return fail(STATUS_BAD_INPUT, "--example does not go with a C file");
    if (line->operand)
        return present(&verifying, verify_function(&verifying, line, NULL, 1), NULL);

    ExampleList examples = {0};
    Folder folder;
    const char *error = find_examples(arena, line, &examples);
    if (error)
        return fail(STATUS_BAD_INPUT, error);
    if ((error = folder_make(arena, &folder)))
        return fail(STATUS_FAILED, error);
    Status status = STATUS_DONE;
    for (int index = 0; index < examples.count && status == STATUS_DONE; index++)
        status = verify_example(&verifying, &examples.items[index], folder.path, examples.count - index);
    status = present(&verifying, status, folder.path);
    folder_remove(&folder);
    return status;
}

const Command verify_command = {"verify",
                                "Checks specializers against the original, over random choices and sizes.",
                                {"[FILE.c]", options, COUNT_OF(options), true},
                                run};
