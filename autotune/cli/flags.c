#include "autotune/cli/flags.h"

#include "ast/text.h"
#include "autotune/cli/command.h"
#include "autotune/record/compile_commands.h"

static void announce(Arena *arena, const CompileCommand *command, const char *source)
{
    Text text = {.arena = arena};
    text_add(&text, "flags from %s:%s", command->database, command->flags.count ? "" : " none");
    FOR_EACH (flag, command->flags)
        text_add(&text, " %s", *flag);
    if (command->has_rivals)
        text_add(&text,
                 "\n    it builds %s in several ways, and this is the first; for another, give its flags after --",
                 source);
    complain(text_string(&text));
}

bool compiler_flags(Arena *arena, const CommandLine *line, const char *given, StringList *flags, const char **error)
{
    CompileCommand command = {0};
    if ((given || !line->has_dashes) && !compile_command_find(arena, line->operand, given, &command, error))
        return false;
    if (command.database)
        announce(arena, &command, line->operand);
    *flags = command.flags;
    FOR_EACH (flag, line->flags)
        PUSH(arena, *flags, *flag);
    return true;
}
