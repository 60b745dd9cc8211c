#include "autotune/cli/verification.h"

#include "autotune/cli/results.h"
#include "autotune/cli/sentences.h"
#include "autotune/cli/subject.h"
#include "autotune/cli/wording.h"
#include "autotune/tune/devices.h"
#include "autotune/verify/sizing.h"

#include <string.h>

/* The options that a command to repeat a failure sets for itself. Each name stands between spaces. */
static const char REPLACED[] = " --budget --evaluations --choose --at --device --example --json ";

static void add_word(Text *command, const char *word)
{
    bool plain =
        *word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%")];
    text_add(command, plain ? " " : " '");
    for (; *word; word++)
        text_add(command, *word == '\'' ? "%c\\''" : "%c", *word);
    text_add(command, "%s", plain ? "" : "'");
}

static void add_options(Text *command, const Option *option, StringList values)
{
    FOR_EACH (value, values) {
        add_word(command, option->name);
        if (option->value)
            add_word(command, *value);
    }
}

static StringList failing_sizes(Arena *arena, const AuditedFunction *function)
{
    const long *integers = function->audit.counterexample->integers;
    return integers ? free_sizes(arena, function->arguments, integers) : (StringList){0};
}

static const char *command_to_repeat(Arena *arena, const AuditedFunction *function)
{
    const CommandLine *line = &function->line;
    const Counterexample *failure = function->audit.counterexample;
    Text command = {.arena = arena};
    text_add(&command, "whet verify%s", function->example ? " --example" : "");
    add_word(&command, function->example ? function->example : line->operand);
    for (int index = 0; index < line->grammar->option_count; index++)
        if (!strstr(REPLACED, arena_format(arena, " %s ", line->grammar->options[index].name)))
            add_options(&command, &line->grammar->options[index], line->values[index]);
    text_add(&command, " --device %s --evaluations 1", device_label(arena, failure->device));
    FOR_EACH (answer, failure->answers) {
        add_word(&command, "--choose");
        add_word(&command, arena_format(arena, "%s=%d", answer->name, answer->value));
    }
    add_options(&command, &(Option){.name = "--at", .value = ""}, failing_sizes(arena, function));
    if (line->has_dashes)
        add_word(&command, "--");
    FOR_EACH (flag, line->flags)
        add_word(&command, *flag);
    return text_string(&command);
}

static void add_counterexample(Text *text, const AuditedFunction *function)
{
    Arena *arena = text->arena;
    const Counterexample *failure = function->audit.counterexample;
    Text names = {.arena = arena};
    FOR_EACH (name, failure->specializers)
        text_add(&names, "%s`%s`", names.length ? " and " : "", *name);
    const char *message = names.length ? arena_format(arena, "a variant with %s %s: %s", text_string(&names),
                                                      failure_text(failure->kind), failure->message)
                                       : failure->message;
    add_safe_lines(text, arena_format(arena, "  On %s, ", device_label(arena, failure->device)), "    ", message);
    FOR_EACH (claim, failure->claims)
        add_safe_line(text, "  It rests on what ", *claim);
    if (!strcmp(failure->kind, trial_status_name(TRIAL_WRONG)) && !failure->claims.count)
        text_add(text, "  It rests on no claim, so this is a bug in whet.\n");
    add_safe_line(text, "  The choices: ",
                  failure->answers.count
                      ? arena_format(arena, "%s, and otherwise the defaults", answers_text(arena, failure->answers))
                      : "the defaults");
    text_add(text, "  To see it again:\n    %s\n", command_to_repeat(arena, function));
}

const char *audited_text(Arena *arena, const AuditedFunction *function)
{
    const Audit *audit = &function->audit;
    const char *sizes = sizes_text(arena, function->arguments);
    Text text = {.arena = arena};
    text_add(&text, "%s%s%s%s%s\n", function->arguments->program->name, function->example ? " in the example " : "",
             function->example ? function->example : "", *sizes ? ", up to " : "", sizes);
    if (audit->variants || !audit->counterexample)
        text_add(&text, "  %s passed %s\n", counted(arena, audit->variants, "variant"),
                 counted(arena, audit->checks, "check"));
    FOR_EACH (usage, audit->usage)
        if (usage->variants)
            text_add(&text, "  `%s` was in %d of them\n", usage->name, usage->variants);
        else if (!audit->counterexample)
            add_safe_lines(&text, "  ", "    ", arena_format(arena, "`%s` %s", usage->name, usage->idleness));
    FOR_EACH (note, audit->notes)
        add_safe_lines(&text, "  note: ", "    ", *note);
    if (audit->counterexample)
        add_counterexample(&text, function);
    return text_string(&text);
}

/* The functions list the same specializers. */
static StringList unchecked(Arena *arena, AuditedList functions)
{
    StringList names = {0};
    UsageList usage = functions.items[0].audit.usage;
    for (int index = 0; index < usage.count; index++) {
        int variants = 0;
        FOR_EACH (function, functions)
            variants += function->audit.usage.items[index].variants;
        if (!variants)
            PUSH(arena, names, usage.items[index].name);
    }
    bool is_pinned = values_named(&functions.items[0].line, "--choose").count > 0;
    return is_pinned && names.count < usage.count ? (StringList){0} : names;
}

static bool is_refuted(AuditedList functions)
{
    return functions.items[functions.count - 1].audit.counterexample != NULL;
}

bool verification_passed(Arena *arena, AuditedList functions)
{
    return !is_refuted(functions) && !unchecked(arena, functions).count &&
           functions.items[functions.count - 1].audit.status == TUNE_DONE;
}

const char *verification_closing(Arena *arena, AuditedList functions)
{
    if (verification_passed(arena, functions))
        return "Passed.\n";
    if (is_refuted(functions))
        return "Failed.\n";
    if (functions.items[functions.count - 1].audit.status != TUNE_DONE)
        return "";
    Text text = {.arena = arena};
    StringList names = unchecked(arena, functions);
    FOR_EACH (name, names)
        text_add(&text, "%s`%s`", text.length ? ", " : "Failed: nothing was checked of ", *name);
    text_add(&text, ". Try another function, --set or --device.\n");
    return text_string(&text);
}

static json_t *sizes_to_json(const Arguments *arguments, const long *integers)
{
    json_t *sizes = json_object();
    for (int index = 0; index < arguments->program->parameters.count; index++)
        if (arguments->values[index].is_size)
            set_member(sizes, arguments->program->parameters.items[index].name, json_integer(integers[index]));
    return sizes;
}

static void write_counterexample(Arena *arena, json_t *object, const AuditedFunction *function)
{
    const Counterexample *failure = function->audit.counterexample;
    set_text(object, "kind", failure->kind);
    set_text(object, "message", failure->message);
    set_text(object, "device", device_label(arena, failure->device));
    set_member(object, "specializers", json_from_texts(failure->specializers));
    set_member(object, "claims", json_from_texts(failure->claims));
    set_member(object, "choices", json_from_answers(failure->answers));
    if (failure->integers)
        set_member(object, "sizes", sizes_to_json(function->arguments, failure->integers));
    set_text(object, "command", command_to_repeat(arena, function));
}

static void write_function(Arena *arena, json_t *object, const AuditedFunction *function)
{
    const Audit *audit = &function->audit;
    set_text(object, "function", function->arguments->program->name);
    set_optional_text(object, "example", function->example);
    set_member(object, "sizes", sizes_to_json(function->arguments, function->arguments->integers));
    set_member(object, "variants", json_integer(audit->variants));
    set_member(object, "checks", json_integer(audit->checks));
    json_t *specializers = add_array(object, "specializers");
    FOR_EACH (usage, audit->usage) {
        json_t *item = add_object(specializers, NULL);
        set_text(item, "name", usage->name);
        set_member(item, "variants", json_integer(usage->variants));
        set_optional_text(item, "reason", audit->counterexample ? NULL : usage->idleness);
    }
    set_member(object, "notes", json_from_texts(audit->notes));
    if (audit->counterexample)
        write_counterexample(arena, add_object(object, "failure"), function);
}

const char *verification_json(Arena *arena, AuditedList functions)
{
    json_t *root = json_pack("{s:b}", "passed", verification_passed(arena, functions));
    json_t *list = add_array(root, "functions");
    FOR_EACH (function, functions)
        write_function(arena, add_object(list, NULL), function);
    const char *text = arena_format(arena, "%s\n", json_print(arena, root, JSON_INDENT(2)));
    json_decref(root);
    return text;
}
