#include "autotune/cli/subject.h"

#include "autotune/cli/command.h"
#include "autotune/cli/equipment.h"
#include "autotune/cli/flags.h"
#include "autotune/tune/exclusions.h"

#include <string.h>

StringList values_named(const CommandLine *line, const char *name)
{
    for (int option = 0; option < line->grammar->option_count; option++)
        if (!strcmp(line->grammar->options[option].name, name))
            return line->values[option];
    return (StringList){0};
}

CommandLine as_tune_line(Arena *arena, const CommandLine *line)
{
    CommandLine result = *line;
    result.grammar = &tune_command.grammar;
    result.values = NEW_ARRAY(arena, StringList, result.grammar->option_count);
    for (int option = 0; option < result.grammar->option_count; option++)
        result.values[option] = values_named(line, tune_options[option].name);
    return result;
}

bool subject_read(Arena *arena, const CommandLine *line, TuneSettings *settings, const char **error)
{
    CommandLine tune_line = as_tune_line(arena, line);
    if (!tune_settings_read(arena, &tune_line, settings, error) ||
        !compiler_flags(arena, line, settings->compile_commands, &settings->import.flags, error))
        return false;
    if (settings->size_sets.count > 1) {
        *error = "--set: only `whet tune` takes several values";
        return false;
    }
    if (!values_named(line, "--device").count)
        settings->device = "cpu";
    if (!find_devices(arena, settings, error))
        return false;
    const Program *program = import_program(arena, &settings->import, error);
    if (!program || (*error = program->name_clash))
        return false;
    settings->request.generate = generate_variant;
    settings->request.arguments = arguments_parse(arena, program, &settings->arguments, error);
    return settings->request.arguments && !(*error = check_own_passes(arena, &settings->request));
}
