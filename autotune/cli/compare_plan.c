/* The options are read by `whet tune`'s own table and readers, so any that it gains can be compared, and a mistake is
 * found before the first tuning. */
#include "autotune/cli/compare_plan.h"

#include "autotune/cli/command.h"
#include "autotune/cli/defaults.h"
#include "autotune/cli/equipment.h"
#include "autotune/cli/flags.h"
#include "autotune/cli/tune_options.h"
#include "autotune/record/build_flags.h"
#include "autotune/record/path.h"

#include <string.h>

/* Each name stands between spaces. */
static const char RESERVED[] = " -o --seed --json --dump --export ";
static const char OF_THE_BENCH[] =
    " --function --set --input --extent --arguments --link --allow-io --compile-commands "
    "--cc --threads --data --caches ";

static int option_named(const char *name)
{
    int index = 0;
    while (strcmp(tune_command.grammar.options[index].name, name) != 0)
        index++;
    return index;
}

/* The first option of the line that is among the names; or NULL. */
static const char *any_given(Arena *arena, const CommandLine *line, const char *names)
{
    for (int index = 0; index < line->grammar->option_count; index++) {
        const char *name = line->grammar->options[index].name;
        if (option_given(line, index) && strstr(names, arena_format(arena, " %s ", name)))
            return name;
    }
    return NULL;
}

/* Returns what is wrong, or NULL. */
static const char *read_layer(Arena *arena, const char *text, bool has_file, CommandLine *line)
{
    Grammar *grammar = arena_copy(arena, &tune_command.grammar, sizeof *grammar);
    grammar->operand = has_file ? grammar->operand : NULL;
    StringList words = {0};
    const char *error = split_words(arena, text, &words);
    if (error || !command_line_parse(arena, grammar, words.count, (char *const *)words.items, line, &error))
        return error;
    const char *reserved = line->help ? "--help" : any_given(arena, line, RESERVED);
    return reserved ? arena_format(arena, "%s is not for a comparison", reserved) : NULL;
}

/* Of values such as "n=5", those whose names are not given again. */
static StringList not_overridden(Arena *arena, StringList lower, StringList upper)
{
    StringList kept = {0};
    FOR_EACH (value, lower) {
        size_t length = strcspn(*value, "=");
        bool overridden = false;
        FOR_EACH (other, upper)
            overridden |= strcspn(*other, "=") == length && !strncmp(*value, *other, length);
        if (!overridden)
            PUSH(arena, kept, *value);
    }
    return kept;
}

/* A limit in time takes the place of one in trials that was given further down. */
static CommandLine layered(Arena *arena, CommandLine lower, const CommandLine *upper)
{
    int count = lower.grammar->option_count;
    lower.values = arena_copy(arena, lower.values, (size_t)count * sizeof *lower.values);
    if (option_given(upper, option_named("--budget")))
        lower.values[option_named("--evaluations")] = (StringList){0};
    for (int index = 0; index < count; index++) {
        if (option_given(upper, index) && !lower.grammar->options[index].repeats)
            lower.values[index] = (StringList){0};
        lower.values[index] = not_overridden(arena, lower.values[index], upper->values[index]);
        FOR_EACH (value, upper->values[index])
            PUSH(arena, lower.values[index], *value);
    }
    FOR_EACH (flag, upper->flags)
        PUSH(arena, lower.flags, *flag);
    lower.has_dashes |= upper->has_dashes;
    lower.operand = upper->operand ? upper->operand : lower.operand;
    return lower;
}

static StringList words_of(Arena *arena, const CommandLine *line)
{
    StringList words = {0};
    PUSH(arena, words, line->operand);
    for (int index = 0; index < line->grammar->option_count; index++) {
        const Option *option = &line->grammar->options[index];
        FOR_EACH (value, line->values[index])
            PUSH(arena, words, option->value ? arena_format(arena, "%s=%s", option->name, *value) : option->name);
    }
    if (line->has_dashes)
        PUSH(arena, words, "--");
    FOR_EACH (flag, line->flags)
        PUSH(arena, words, *flag);
    return words;
}

/* "blur.c h=100 w=200" */
static const char *kernel_name(Arena *arena, const Comparison *comparison, const CommandLine *line)
{
    Text name = {.arena = arena};
    text_add(&name, "%s", path_name(line->operand));
    FOR_EACH (function, line->values[option_named("--function")])
        text_add(&name, " %s", *function);
    FOR_EACH (set, line->values[option_named("--set")])
        text_add(&name, " %s", *set);
    FOR_EACH (other, comparison->kernels)
        if (!strcmp(other->name, text_string(&name)))
            text_add(&name, " #%d", comparison->kernels.count + 1);
    return text_string(&name);
}

static const char *add_setting(Arena *arena, Comparison *comparison, const char *text, CommandLine *line)
{
    size_t length = strcspn(text, "=");
    Setting setting = {arena_string(arena, text, length), text + length + (text[length] != 0)};
    if (!length || *text == '-' || strpbrk(setting.name, " \t\n"))
        return "expected NAME=OPTIONS, such as 'unfused=--without fusion', or a name alone";
    FOR_EACH (other, comparison->settings)
        if (!strcmp(other->name, setting.name))
            return arena_format(arena, "there are two settings called %s", setting.name);
    const char *error = read_layer(arena, setting.options, false, line);
    if (error)
        return error;
    const char *unshared = line->has_dashes ? "compiler flags" : any_given(arena, line, OF_THE_BENCH);
    if (unshared)
        return arena_format(arena, "the winners race on one bench, so give %s in a --kernel or in --common", unshared);
    PUSH(arena, comparison->settings, setting);
    return NULL;
}

/* Returns what is wrong with the function or its arguments, or NULL. */
static const char *try_kernel(Arena *arena, const CommandLine *line)
{
    TuneSettings settings;
    const char *error = NULL;
    if (!tune_settings_read(arena, line, &settings, &error) ||
        !compiler_flags(arena, line, settings.compile_commands, &settings.import.flags, &error))
        return error;
    if (settings.size_sets.count > 1)
        return "give each set of sizes as a --kernel of its own";
    Toolchain toolchain;
    if (!toolchain_find(arena, settings.compiler, settings.import.flags, settings.links, &toolchain, &error))
        return error;
    if (settings.capture)
        return NULL; /* a recording may be large, and is left to the first tuning */
    const Program *program = import_program(arena, &settings.import, &error);
    const Arguments *arguments = program ? arguments_parse(arena, program, &settings.arguments, &error) : NULL;
    return arguments && defaults_read(arena, arguments, settings.defaults, &error) ? NULL : error;
}

/* Returns what is wrong with the options, or missing here for them; or NULL. */
static const char *try_setting(Arena *arena, const CommandLine *line)
{
    TuneSettings settings;
    const char *error = NULL;
    if (!tune_settings_read(arena, line, &settings, &error) || !find_devices(arena, &settings, &error) ||
        !find_meter(arena, &settings.request, &error))
        return error;
    meter_close(settings.request.meter);
    return NULL;
}

static const char *add_kernel(Arena *arena, Comparison *comparison, const char *text, CommandLine common,
                              const CommandLine *settings)
{
    CommandLine own;
    const char *error = read_layer(arena, text, true, &own);
    if (error)
        return arena_format(arena, "--kernel '%s': %s", text, error);
    CommandLine shared = layered(arena, common, &own);
    if ((error = try_kernel(arena, &shared)))
        return arena_format(arena, "--kernel '%s':\n%s", text, error);
    Kernel kernel = {kernel_name(arena, comparison, &own),
                     {.compiler = option_value(&shared, option_named("--cc"), NULL),
                      .allows_io = option_given(&shared, option_named("--allow-io"))},
                     NEW_ARRAY(arena, StringList, comparison->settings.count)};
    for (int setting = 0; setting < comparison->settings.count; setting++) {
        CommandLine whole = layered(arena, shared, &settings[setting]);
        if ((error = try_setting(arena, &whole)))
            return arena_format(arena, "%s, under %s: %s", kernel.name, comparison->settings.items[setting].name,
                                error);
        kernel.words[setting] = words_of(arena, &whole);
    }
    PUSH(arena, comparison->kernels, kernel);
    return NULL;
}

const char *compare_plan(Arena *arena, long evaluations, const char *common, StringList kernels, StringList settings,
                         Comparison *comparison)
{
    CommandLine defaults, given, *lines = NEW_ARRAY(arena, CommandLine, settings.count);
    const char *error =
        read_layer(arena, arena_format(arena, "--device cpu --evaluations %ld", evaluations), false, &defaults);
    if (error || (error = read_layer(arena, common, false, &given)))
        return arena_format(arena, "--common '%s': %s", common, error);
    for (int index = 0; index < settings.count; index++)
        if ((error = add_setting(arena, comparison, settings.items[index], &lines[index])))
            return arena_format(arena, "--setting '%s': %s", settings.items[index], error);
    FOR_EACH (kernel, kernels)
        if ((error = add_kernel(arena, comparison, *kernel, layered(arena, defaults, &given), lines)))
            return error;
    return NULL;
}
