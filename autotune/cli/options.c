/* Not getopt_long, which takes any unambiguous prefix: each one that worked would become a promise, broken by the next
 * option to be added. */
#include "autotune/cli/options.h"

#include "ast/text.h"

#include <string.h>

/* Returns the option's index or -1. `*attached` is the value that shares its word, or NULL. */
static int find_option(const Grammar *grammar, const char *word, const char **attached)
{
    for (int index = 0; index < grammar->option_count; index++) {
        const char *name = grammar->options[index].name;
        size_t length = strlen(name);
        if (strncmp(word, name, length) != 0)
            continue;
        const char *rest = word + length;
        if (*rest == '\0' || *rest == '=' || (name[1] != '-' && grammar->options[index].value)) {
            *attached = *rest ? rest + (*rest == '=') : NULL;
            return index;
        }
    }
    return -1;
}

/* Returns what is wrong, or NULL. Moves `*at` on to the value if that is a word of its own. */
static const char *take_option(Arena *arena, CommandLine *line, int count, char *const *words, int *at)
{
    const char *word = words[*at], *value = NULL;
    int index = find_option(line->grammar, word, &value);
    if (index < 0)
        return arena_format(arena, "unknown option %s%s", word,
                            line->grammar->takes_flags && word[1] != '-' ? "; compiler flags go after --" : "");
    const Option *option = &line->grammar->options[index];
    if (!option->value && value)
        return arena_format(arena, "%s takes no value", option->name);
    if (option->value && !value && *at + 1 < count && strncmp(words[*at + 1], "--", 2) != 0)
        value = words[++*at];
    if (option->value && (!value || !*value))
        return arena_format(arena, "%s needs a value: %s %s", option->name, option->name, option->value);
    if (line->values[index].count && !option->repeats)
        return arena_format(arena, "%s is given twice", option->name);
    PUSH(arena, line->values[index], value ? value : "");
    return NULL;
}

bool command_line_parse(Arena *arena, const Grammar *grammar, int count, char *const *words, CommandLine *line,
                        const char **error)
{
    *line = (CommandLine){.grammar = grammar, .values = NEW_ARRAY(arena, StringList, grammar->option_count)};
    *error = NULL;
    for (int at = 0; at < count && !*error && !line->help; at++) {
        const char *word = words[at];
        if (!strcmp(word, "--help") || !strcmp(word, "-h"))
            line->help = true;
        else if (!strcmp(word, "--") && grammar->takes_flags)
            for (line->has_dashes = true; at + 1 < count;)
                PUSH(arena, line->flags, words[++at]);
        else if (word[0] == '-' && word[1])
            *error = take_option(arena, line, count, words, &at);
        else if (grammar->operand && (!line->operands.count || strstr(grammar->operand, "...")))
            PUSH(arena, line->operands, word);
        else
            *error = arena_format(arena, "unexpected word `%s`", word);
    }
    line->operand = line->operands.count ? line->operands.items[0] : NULL;
    if (!*error && !line->help && grammar->operand && *grammar->operand != '[' && !line->operand)
        *error = arena_format(arena, "%s is missing", grammar->operand);
    return !*error;
}

bool option_given(const CommandLine *line, int option)
{
    return line->values[option].count > 0;
}

const char *option_value(const CommandLine *line, int option, const char *otherwise)
{
    return option_given(line, option) ? line->values[option].items[0] : otherwise;
}

const char *grammar_usage(Arena *arena, const char *command, const Grammar *grammar)
{
    return arena_format(arena, "whet %s%s%s [OPTIONS]%s", command, grammar->operand ? " " : "",
                        grammar->operand ? grammar->operand : "", grammar->takes_flags ? " [-- COMPILER FLAGS]" : "");
}

const char *grammar_help(Arena *arena, const Grammar *grammar)
{
    Text text = {.arena = arena};
    for (int index = 0; index < grammar->option_count; index++) {
        const Option *option = &grammar->options[index];
        const char *form = arena_format(arena, "%s %s", option->name, option->value ? option->value : "");
        text_add(&text, "  %-28s %s\n", form, option->help);
    }
    return text_string(&text);
}
