/* Finds every mistake in a script that shows without the function. Loops and arrays are looked up as the steps are
 * taken, since earlier steps make them. */
#include "ast/text.h"
#include "autotune/specialize/script.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char SPACES[] = " \t\v\f";

typedef struct {
    Arena *arena;
    Script *script;
    int line;
    int device_line; /* of the latest `device`, until something follows it; otherwise 0 */
    DeviceKind device;
    StringList choices; /* those named so far, for this device */
    const char *error;
} Reader;

__attribute__((format(printf, 2, 3))) static bool complain(Reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reader->error = arena_format(reader->arena, "%s:%d:1: %s", reader->script->path, reader->line,
                                 arena_vformat(reader->arena, format, arguments));
    va_end(arguments);
    return false;
}

/* A list may have spaces around its commas. */
static const char *evened(Arena *arena, const char *line)
{
    Text text = {.arena = arena};
    for (line += strspn(line, SPACES); *line; line += strspn(line, SPACES)) {
        size_t length = strcspn(line, SPACES);
        if (text.length && *line != ',' && text.data[text.length - 1] != ',')
            text_add_raw(&text, " ", 1);
        text_add_raw(&text, line, length);
        line += length;
    }
    return text_string(&text);
}

/* A carriage return and a line feed count as one. */
static StringList split_at(Arena *arena, const char *text, const char *separators)
{
    StringList parts = {0};
    for (;; text += strncmp(text, "\r\n", 2) == 0 ? 2 : 1) {
        size_t length = strcspn(text, separators);
        PUSH(arena, parts, arena_string(arena, text, length));
        if (!*(text += length))
            return parts;
    }
}

static bool read_number(const char *word, int *number)
{
    char *end = NULL;
    errno = 0;
    long value = strtol(word, &end, 10);
    *number = (int)value;
    return !errno && end != word && !*end && value >= INT_MIN && value <= INT_MAX;
}

/* Lines may come and go around a step without changing the names of its choices. */
static const char *new_choice(Reader *reader, const char *step, const char *decision)
{
    const char *name = arena_format(reader->arena, "%s.%s", step, decision);
    int namesakes = 0;
    FOR_EACH (other, reader->choices)
        namesakes += strcmp(*other, name) == 0;
    PUSH(reader->arena, reader->choices, name);
    return namesakes ? arena_format(reader->arena, "%s:%d", name, namesakes + 1) : name;
}

static bool read_operand(Reader *reader, const char *parameter, const char *word, ScriptOperand *operand)
{
    *operand = (ScriptOperand){operand_kind(parameter), .words = split_at(reader->arena, word, ",")};
    FOR_EACH (each, operand->words) {
        int value = operand->values.count;
        if (!**each)
            return complain(reader, "a value is missing in `%s`", word);
        if (operand->kind == OPERAND_NUMBER && !read_number(*each, &value))
            return complain(reader, "expected a whole number of 32 bits for `%s`, not `%s`", parameter, *each);
        for (int k = 0; k < operand->values.count; k++)
            if (operand->values.items[k] == value || strcmp(operand->words.items[k], *each) == 0)
                return complain(reader, "`%s` is given twice in `%s`", *each, word);
        PUSH(reader->arena, operand->values, value);
    }
    return true;
}

static bool complain_of_verb(Reader *reader, const char *word)
{
    Text names = {.arena = reader->arena};
    for (const Verb *verb = VERBS; verb->name; verb++)
        text_add(&names, "%s,%s", verb->name, (verb - VERBS) % 6 == 5 ? "\n    " : " ");
    return complain(reader, "unknown step `%s`; the steps are\n    %sspecialize", word, text_string(&names));
}

/* These two set `*name` to what the names of the step's choices start with. */
static bool read_pass(Reader *reader, StringList words, ScriptStep *step, const char **name)
{
    Arena *arena = reader->arena;
    if (!(step->verb = verb_named(words.items[0])))
        return complain_of_verb(reader, words.items[0]);
    StringList parameters = verb_parameters(arena, step->verb);
    if (words.count != parameters.count + 1)
        return complain(reader, "expected `%s %s`", step->verb->name, step->verb->parameters);
    *name = arena_format(arena, "%.*s.%s", (int)strcspn(words.items[1], ","), words.items[1], step->verb->name);
    for (int k = 0; k < parameters.count; k++) {
        ScriptOperand operand;
        if (!read_operand(reader, parameters.items[k], words.items[k + 1], &operand))
            return false;
        operand.choice = operand.values.count > 1 ? new_choice(reader, *name, parameters.items[k]) : NULL;
        PUSH(arena, step->operands, operand);
    }
    return true;
}

static bool read_specialize(Reader *reader, StringList words, ScriptStep *step, const char **name)
{
    Arena *arena = reader->arena;
    int next = 1;
    if (next < words.count && !strchr(words.items[next], '='))
        step->specializer = words.items[next++];
    if (next < words.count && !strchr(words.items[next], '='))
        step->nest = words.items[next++];
    for (; next < words.count; next++) {
        const char *word = words.items[next], *equals = strrchr(word, '=');
        Answer answer = {0};
        if (!equals || equals == word || !read_number(equals + 1, &answer.value))
            return complain(reader, "expected CHOICE=NUMBER, not `%s`; a choice that is not given stays open", word);
        answer.name = arena_string(arena, word, (size_t)(equals - word));
        FOR_EACH (earlier, step->answers)
            if (strcmp(earlier->name, answer.name) == 0)
                return complain(reader, "`%s` is given twice", answer.name);
        PUSH(arena, step->answers, answer);
    }
    *name = step->specializer ? step->specializer : "specialize";
    *name = step->nest ? arena_format(arena, "%s.%s", step->nest, *name) : *name;
    return true;
}

static bool open_passage(Reader *reader, int region)
{
    FOR_EACH (passage, reader->script->passages)
        if (passage->device == reader->device && passage->region == region)
            return complain(reader, "the steps of region %d began on line %d already", region, passage->line);
    PUSH(reader->arena, reader->script->passages, (Passage){reader->device, region, reader->line, {0}});
    reader->device_line = 0;
    return true;
}

static bool read_step(Reader *reader, StringList words)
{
    Script *script = reader->script;
    bool optional = strcmp(words.items[0], "maybe") == 0;
    words = (StringList){words.items + optional, words.count - optional};
    if (!words.count)
        return complain(reader, "expected a step after `maybe`");
    if (strcmp(words.items[0], "unscripted") == 0)
        return complain(reader, "no script can take this step; remove the line to go without it");
    ScriptStep step = {.line = reader->line};
    const char *name = NULL;
    if (!(strcmp(words.items[0], "specialize") == 0 ? read_specialize : read_pass)(reader, words, &step, &name) ||
        ((!script->passages.count || reader->device_line) && !open_passage(reader, 1)))
        return false;
    step.switch_name = optional ? new_choice(reader, name, "taken") : NULL;
    PUSH(reader->arena, script->passages.items[script->passages.count - 1].steps, step);
    return true;
}

static bool read_region(Reader *reader, StringList words)
{
    int region = 0;
    if (words.count != 2 || !read_number(words.items[1], &region) || region < 1)
        return complain(reader, "expected `region NUMBER`, counted from 1");
    return open_passage(reader, region);
}

static bool close_device(Reader *reader)
{
    if (!reader->device_line)
        return true;
    reader->line = reader->device_line;
    return complain(reader, "no step follows for this device");
}

static bool read_device(Reader *reader, StringList words)
{
    Script *script = reader->script;
    const char *name = words.count == 2 ? words.items[1] : "";
    if (strcmp(name, "mixed") == 0)
        return complain(reader, "a script cannot place a function's parts on several devices");
    if (strcmp(name, "cpu") != 0 && strcmp(name, "opencl") != 0)
        return complain(reader, "expected `device cpu` or `device opencl`");
    if (script->passages.count && !script->names_devices)
        return complain(reader, "the steps above are for no device; put a `device` line before them too");
    if (!close_device(reader))
        return false;
    reader->device = strcmp(name, "cpu") == 0 ? DEVICE_CPU : DEVICE_OPENCL;
    FOR_EACH (passage, script->passages)
        if (passage->device == reader->device)
            return complain(reader, "the steps for this device began on line %d already", passage->line);
    script->names_devices = true;
    reader->device_line = reader->line;
    reader->choices = (StringList){0};
    return true;
}

Script *script_parse(Arena *arena, const char *path, const char *text, const char **error)
{
    Script *script = NEW(arena, Script);
    script->path = path;
    Reader reader = {.arena = arena, .script = script};
    StringList lines = split_at(arena, text + byte_order_mark_length(text), "\r\n");
    for (reader.line = 1; reader.line <= lines.count && !reader.error; reader.line++) {
        const char *line = lines.items[reader.line - 1];
        line = evened(arena, arena_string(arena, line, strcspn(line, "#")));
        PUSH(arena, script->lines, line);
        StringList words = split_at(arena, line, " ");
        if (*line)
            (strcmp(words.items[0], "device") == 0   ? read_device
             : strcmp(words.items[0], "region") == 0 ? read_region
                                                     : read_step)(&reader, words);
    }
    if (!reader.error && close_device(&reader) && !script->passages.count)
        reader.error = arena_format(arena, "%s: the script has no steps", path);
    *error = reader.error;
    return reader.error ? NULL : script;
}
